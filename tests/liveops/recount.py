"""Statistics worked out from the feed alone, to hold the product's against."""

from collections import Counter, defaultdict
from datetime import datetime

from spawnworker.operations.statistics.counts import Question, count

FATES = {"reported": "taken", "expired": "expired"}
COLUMNS = ("spawned", "given", "taken", "expired", "despawned")


def recount(feeds, by):
    """`feeds` is pairs of an instance's name and its events, as JSON data, from its start."""
    counts, lives = Counter(), defaultdict(list)
    for instance, events in feeds:
        known = {}
        for event in events:
            time = event["time"]
            for column, thing in _counted(event, known):
                facts = thing | {"instance": instance, "hour": f"{time[:13]}:00:00.000Z"}
                key = tuple((facts | {"day": time[:10]}).get(name) for name in by)
                counts[key, column] += 1
                if column == "taken" and "spawned_at" in thing:
                    born, died = map(datetime.fromisoformat, (thing["spawned_at"], time))
                    lives[key].append((died - born).total_seconds())
    return counts, {key: sum(each) / len(each) for key, each in lives.items()}


def _counted(event, known):
    match event["kind"]:
        case "spawned":
            known[event["object"]["id"]] = dict(event["object"])
            yield "spawned", event["object"]
        case "given":
            pending = [event["object"]]
            for thing in pending:
                pending += thing.get("contents", ())
                yield "given", thing
        case "moved" if event["id"] in known:
            known[event["id"]]["place"] = event["place"]
        case "removed":
            thing = known.pop(event["id"], {}) | {"spawner": None} | event
            yield FATES.get(event["reason"], "despawned"), thing


def counted(backend, game, by, **question):
    """The product's answer, in the same form."""
    rows = count(backend, game, Question(tuple(by), **question)).rows
    keyed = {tuple(getattr(row, name) for name in by): row for row in rows}
    counts = Counter({(key, c): getattr(row, c) for key, row in keyed.items() for c in COLUMNS})
    return +counts, {key: row.mean_seconds_to_take for key, row in keyed.items() if row.taken}
