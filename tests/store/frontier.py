"""The sample's own game. It fills the tables and kinds of page that the examples leave empty."""

import io
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random
from unittest.mock import patch

from PIL import Image

from spawnworker.engine.spawning import runs
from spawnworker.operations.games import pictures
from spawnworker.operations.running.due_work import due, work
from spawnworker.operations.upkeep.bookkeeping import read_ledgers, settle
from spawnworker.operations.webhooks import delivering
from spawnworker.store import stopped
from spawnworker.store.database import transaction
from spawnworker.store.idleness import attend
from tests.definition.games import yaml

GAME = "/games/frontier"
INSTANCE = f"{GAME}/instances/test-1"
CAMP = f"{INSTANCE}/spawners/camps?copy=north"
OWN_PET = f"{INSTANCE}/spawners/pets?copy=ann"
# Asked beside those that every game is.
QUESTIONS = (
    CAMP,
    OWN_PET,
    f"{INSTANCE}/objects?player=bob",
    f"{INSTANCE}/objects?scene=wilds&near=0,0&radius=50",
    f"{GAME}/revisions",
    f"{GAME}/stats?from=2027-12-05T00:00:00Z&until=2027-12-06T00:00:00Z&by=type,place,day",
    f"{GAME}/stats?from=2027-12-05T00:00:00Z&until=2027-12-06T00:00:00Z&by=instance",
    f"{GAME}/webhooks/1/deliveries",
    "/games/ice-station/stopped",
)

DOCUMENT = yaml("""
game: frontier
shards: 4
world:
  types: {bandit: {kind: mob, tags: hostile}, pet: {kind: mob}, ore: , ticket: , hut: }
  scenes:
    wilds:
      area: {box: [[-5000, -5000], [5000, 5000]]}
      places:
        north: {tags: camp, area: {at: [0, 3000], radius: 10}}
        south: {tags: camp, area: {at: [0, -3000], radius: 10}}
        never-seen: {tags: camp, area: {at: [4000, 0], radius: 10}}
caps:
  hostile: {of: {tagged: hostile}, in_instance: 10}
  tickets: {of: ticket, in_game: {total: 3}}
spawners:
  camps:
    scene: wilds
    for_each: {tagged: camp}
    only_while: [{player_within: 100}]
    otherwise: despawn
    rules: [{type: bandit, keep: 2, respawn: 5h}]
  pets:
    scene: wilds
    for_each: player
    rules: [{type: pet, keep: 1, respawn: 5h, where: {near_players: 1-5}}]
  veins: {scene: wilds, rules: [{type: ore, keep: 300, where: {spots: {tagged: vein}}}]}
  raffle:
    scene: wilds
    when: {every: 1h}
    rules: [{count: 2, pick: [{type: ticket}]}]
  huts: {scene: wilds, rules: [{type: hut, keep: 1, respawn: 10m, where: {at: [900, 900]}}]}
  flaky: {scene: wilds, when: {once_after: 4m}, rules: [{type: ore, where: {at: [1, 1]}}]}
""")
DOCUMENT["world"]["scenes"]["wilds"]["places"] |= {
    f"vein-{n}": {"tags": "vein", "area": {"at": [n, 7]}} for n in range(300)
}


def play(player):
    """Takes five minutes of the sample's time. Returns the instance's first snapshot."""
    call, backend = player.call, player.backend
    call(f"PUT {GAME}", DOCUMENT)
    call(f"PUT {INSTANCE}", {"seed": 1})
    first = call(f"GET {INSTANCE}/objects")

    def report(**parts):
        call(f"POST {INSTANCE}/reports", parts)

    def ids(type, **keys):
        found = call(f"GET {INSTANCE}/objects?type={type}")["objects"]
        return [each["id"] for each in found if keys.items() <= each.items()]

    def stand(**places):
        report(positions=[{"id": id, "scene": "wilds", "at": at} for id, at in places.items()])
        player.wait(1)

    # An instance that is forgotten, but whose rows are not yet deleted.
    call(f"PUT {GAME}/instances/forgotten", {})
    call(f"DELETE {GAME}/instances/forgotten")
    with transaction(backend.db) as connection:
        stopped.forget_older(connection, -60_000, 10)

    with _receiver() as url:
        call(f"POST {GAME}/webhooks", {"url": url, "on": ["removed"]})
        stand(ann=[0, 3000], bob=[0, -3000])
        report(
            removed=ids("bandit", place="north")[:1] + ids("pet", owner="ann") + ids("hut"),
            updated=[
                {"id": id, "props": {"runes": Random(number).randbytes(100).hex()}}
                for number, id in enumerate(ids("ore")[:40])
            ],
            blocked={"wilds": {"base": {"at": [900, 900], "radius": 30}}},
            facts={f"quest-{n}": n for n in range(200)},
        )
        stand(bob=[0, 0])  # The south camp falls asleep, and its bandits wait to come back.
        settle(backend)
        for webhook, lease in delivering.lease_due(backend):
            delivering.deliver(backend, webhook, lease)
    player.wait(1)
    player.now += 2 * 60_000
    _fail_once(backend)

    # Work that is under way: events that are not sent yet, and counts that are not folded.
    report(removed=ids("ore")[-1:])
    read_ledgers(backend)
    image = io.BytesIO()
    Image.new("RGB", (8, 8), "green").save(image, "PNG")
    pictures.put(backend, "frontier", "wilds", *pictures.prepare(image.getvalue()), "ada")
    attend(backend.db)
    return first


def assert_held(player):
    """Some hours after the sample, while the timers of five hours still run."""
    assert [player.call(f"GET {copy}")["live"] for copy in (CAMP, OWN_PET)] == [1, 0]


def assert_played_on(player):
    """After those timers."""
    assert [player.call(f"GET {copy}")["live"] for copy in (CAMP, OWN_PET)] == [2, 1]
    player.call(
        f"POST {INSTANCE}/reports",
        {"positions": [{"id": "bob", "scene": "wilds", "at": [0, -3000]}]},
    )
    player.wait(1)
    names = ("camps", "veins", "raffle", "huts", "flaky")
    live = {name: player.call(f"GET {INSTANCE}/spawners/{name}")["live"] for name in names}
    assert live == {"camps": 4, "veins": 299, "raffle": 3, "huts": 0, "flaky": 1}


def _fail_once(backend):
    perform = runs.perform

    def failing(context, spawner, *rest):
        if spawner.blueprint.name == "flaky":
            raise RuntimeError("This is on purpose, for the sample's table of failures.")
        return perform(context, spawner, *rest)

    with patch.object(runs, "perform", failing):
        while shards := due(backend, 100):
            work(backend, [shard.id for shard in shards])


@contextmanager
def _receiver():
    class Taking(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Taking) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
