"""The game that the bots play, and the numbers in it that the checker holds it to."""

GAME = "chaos"
SHARDS = 3
SCENES = ("north", "east", "south", "west")
IDLE_SECONDS = 5  # of every instance, which only the bots' calls keep alive

BEAT_SECONDS = 1  # each scene places one `beat` this often
COINS_IN_SCENE = 5
GEMS_IN_INSTANCE = 6  # every scene competes for these, across the shards
RELICS_PER_HOUR = 10
WOLVES, WOLF_RESPAWN_SECONDS = 4, 2
BOARS = range(2, 7)  # saves choose among these


def document(boars=BOARS[0]):
    def every(interval, scene, type, count, lifetime, **limits):
        return {
            "scene": scene,
            "when": {"every": interval},
            "rules": [{"type": type, "count": count}],
            "lifetime": lifetime,
            "limits": limits,
        }

    def keep(scene, type, number, respawn, **more):
        return {
            "scene": scene,
            "rules": [{"type": type, "keep": number, "respawn": respawn, **more}],
        }

    north, east, south, west = SCENES
    spawners = {
        "coins": every("1s", north, "coin", "1-3", "2-6s", in_scene=COINS_IN_SCENE),
        "relics": every("2s", east, "relic", 3, "5s", per_hour=RELICS_PER_HOUR),
        "wolves": keep(
            south, "wolf", WOLVES, f"{WOLF_RESPAWN_SECONDS}s", contains=[{"type": "bone"}]
        ),
        "boars": keep(west, "boar", boars, "0-2s"),
    }
    for scene in SCENES:
        spawners[f"beat-{scene}"] = every(f"{BEAT_SECONDS}s", scene, "beat", 1, "2s")
        spawners[f"gems-{scene}"] = every(
            "2s", scene, "gem", 2, "3-6s", in_instance=GEMS_IN_INSTANCE
        )
    items = {name: {} for name in ("beat", "coin", "gem", "relic", "bone", "chest")}
    return {
        "game": GAME,
        "shards": SHARDS,
        "world": {
            "types": {**items, "wolf": {"kind": "mob"}, "boar": {"kind": "mob"}},
            "scenes": {scene: {"area": {"at": [0, 0], "radius": 100}} for scene in SCENES},
        },
        "spawners": spawners,
    }
