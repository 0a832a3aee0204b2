#!/usr/bin/env bash
# A game server's whole life, with curl and jq. Needs SPAWNWORKER_URL and SPAWNWORKER_TOKEN.
set -euo pipefail
cd "$(dirname "$0")"

game="$SPAWNWORKER_URL/api/v1/games/meadow"
instance="$game/instances/curl"

api() {
  curl --silent --show-error --fail-with-body --retry 5 \
    --header "Authorization: Bearer $SPAWNWORKER_TOKEN" \
    --header "Content-Type: application/json" "$@"
}

echo "1. Save the game. The body is the file as it is, YAML or JSON."
api --request PUT --data-binary @meadow.yaml "$game" | jq --compact-output '{game, revision}'

echo "2. Start an instance. The answer comes when its first objects are in place."
api --request PUT --data '{}' "$instance" | jq --compact-output '{name, live}'

echo "3. Take a snapshot: the live objects, and a cursor into the feed."
snapshot=$(api "$instance/objects")
jq --compact-output '.objects[] | {id, type, at}' <<<"$snapshot"
cursor=$(jq --raw-output .cursor <<<"$snapshot")

echo "4. Report a catch. Sent twice with one key, it counts once and gets the same answer."
report=$(jq '{removed: [.objects[0].id], by: "the fox"}' <<<"$snapshot")
key="catch-$(jq --raw-output '.objects[0].id' <<<"$snapshot")"
for _ in 1 2; do
  api --header "Idempotency-Key: $key" --data "$report" "$instance/reports" | jq --compact-output .
done

echo "5. Follow the feed until the rabbit is back. Each answer holds the next cursor."
while true; do
  feed=$(api --get --data-urlencode "cursor=$cursor" --data wait=25 "$instance/feed")
  cursor=$(jq --raw-output .cursor <<<"$feed")
  jq --raw-output '.events[] | "\(.kind) \(.id // .object.id)"' <<<"$feed"
  if jq --exit-status 'any(.events[]; .kind == "spawned")' <<<"$feed" >/dev/null; then break; fi
done

echo "6. Ask why no more rabbits come."
api "$instance/spawners/rabbits" | jq --compact-output '.why | {code, text}'

echo "7. Stop the instance, which deletes its objects."
api --request DELETE "$instance"
