"""The game files that the benchmarks play."""

# The standard workload, which the peer plays too. The limit is checked, but never reached.
INSTANCES, SPAWNERS, OBJECTS_PER_RUN = 1_000, 20, 3
SCENES, TYPES, LIMIT = 2, 5, 100
OBJECTS = SPAWNERS * OBJECTS_PER_RUN

BOX = {"box": [[0, 0], [1000, 1000]]}


def game(name, *, spawners=SPAWNERS, scenes=SCENES, types=TYPES, area=BOX, rule=None, **spawner):
    """The standard game, with these keys laid over each spawner's, and this rule for its own."""
    usual = {"when": {"every": "1h"}, "lifetime": "1d", "limits": {"in_scene": LIMIT}}
    keys = {key: value for key, value in (usual | spawner).items() if value is not None}
    rule = rule or {"count": OBJECTS_PER_RUN}
    typed = "kit" in rule or "pick" in rule
    return {
        "game": name,
        "world": {
            "types": {f"t{number}": {} for number in range(types)},
            "scenes": {f"s{number}": {"area": area} for number in range(scenes)},
        },
        "spawners": {
            f"p{number}": {
                "scene": f"s{number % scenes}",
                "rules": [rule if typed else {"type": f"t{number % types}", **rule}],
                **keys,
            }
            for number in range(spawners)
        },
    }


def population(name, *, keep=OBJECTS_PER_RUN, respawn="1s", rule=None, **keys):
    """Objects that stay until they are reported dead, and then come back."""
    rule = {"keep": keep, "respawn": respawn, **(rule or {})}
    return game(name, rule=rule, **{"when": "start", "lifetime": None, **keys})


def npcs(name, count):
    """A world like an imported one: blocks of ten NPCs in a territory, twenty blocks to a scene."""
    blocks, types = range(count // 10), [str(20_000 + number) for number in range(TYPES)]
    territory = {"polygon": [[0, 0], [900, 100], [1000, 1000], [100, 800]], "z": [-50, 50]}
    rule = {"keep": 10, "respawn": "1h", "where": territory}
    return {
        "game": name,
        "world": {
            "types": {type: {"kind": "mob"} for type in types},
            "scenes": {f"s{block // 20}": {} for block in blocks},
        },
        "spawners": {
            f"p{block}": {
                "scene": f"s{block // 20}",
                "rules": [{"type": types[block % TYPES], **rule}],
            }
            for block in blocks
        },
    }


def scattered(name):
    """Each spawner runs every two seconds on average, at moments of its own."""
    return game(name, when={"every": "1s-3s"}, limits={"in_scene": 10_000})


# Live play, which its peer plays too.
LIVE_INSTANCES, MOBS, RESPAWN_SECONDS = 200, 200, (2, 4)
RESPAWN = "{}s-{}s".format(*RESPAWN_SECONDS)


def hunting_ground(name, *, respawn=RESPAWN, scenes=SCENES, shards=1):
    """Camps of ten mobs, each of which comes back a while after its death."""
    camps = MOBS // 10
    file = population(name, keep=10, respawn=respawn, spawners=camps, scenes=scenes, limits=None)
    for type in file["world"]["types"].values():
        type["kind"] = "mob"
    return file | {"shards": shards}
