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
KEYS_IN_INSTANCE = 5  # a cap on contents, across the shards
PACK = 2  # which comes again only when it is cleared
BOARS_FOR_AN_ALPHA = 3
# Over all instances. Each save allows more prizes, so that they are fought over again and again.
MEDALS_PER_DAY, PRIZES_PER_SAVE = 25, 4
# Copies keep one object each: of a scene, a place and a player. Guards and moths need players.
PLAYERS, CAMPS, MOTHS = ("ana", "bo"), 3, 2
COPIES = {"crow": len(SCENES), "guard": CAMPS, "pet": len(PLAYERS)}
BLOCKED = {"east": {"base": {"box": [[0, -100], [100, 100]]}}}  # the half where x is positive

_ITEMS = "beat coin gem relic bone chest crate key prize medal ribbon crow guard pet moth"


def document(boars=BOARS[0], prizes=0):
    """Without prizes, it has only what release 0.1.0 knows."""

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
    caps = {
        "keys": {"of": "key", "in_instance": KEYS_IN_INSTANCE},
        "prizes": {"of": "prize", "in_game": {"total": prizes}},
        "medals": {"of": "medal", "in_game": {"per_day": MEDALS_PER_DAY}},
    }
    scenes = {scene: {"area": {"at": [0, 0], "radius": 100}} for scene in SCENES}
    if prizes:
        camps = {f"camp{n}": {"area": {"at": [10 * n, 0]}, "tags": ["camp"]} for n in range(CAMPS)}
        scenes[south]["places"] = camps
        crate = {"type": "crate", "contains": [{"type": "key", "count": 2}]}
        spawners |= {
            "crates-north": every("2s", north, "crate", 1, "3-6s") | {"rules": [crate]},
            "crates-west": every("2s", west, "crate", 1, "3-6s") | {"rules": [crate]},
            "prizes": every("1s", east, "prize", 1, "2s"),
            "medals": every("2s", west, "medal", 1, "1s")
            | {"rules": [{"type": "medal"}, {"type": "ribbon"}]},
            "pack": every("", north, "rat", PACK, "3s")
            | {"when": {"cleared": "pack", "after": "1s"}},
            "alpha": every("", west, "alpha", 1, "2s")
            | {"when": {"kills": BOARS_FOR_AN_ALPHA, "of": "boar"}},
            "crows": keep(list(SCENES), "crow", 1, "1s"),
            "guards": keep(south, "guard", 1, "1s")
            | {
                "for_each": {"tagged": "camp"},
                "only_while": [{"player_within": 300}],
                "otherwise": "despawn",
            },
            "pets": keep(south, "pet", 1, "1s") | {"for_each": "player"},
            "moths": keep(south, "moth", MOTHS, "1s", where={"near_players": "5-30"})
            | {"despawn_beyond": 300},
        }
    items = {name: {} for name in _ITEMS.split()}
    mobs = {name: {"kind": "mob"} for name in ("wolf", "boar", "rat", "alpha")}
    return {
        "game": GAME,
        "shards": SHARDS,
        "world": {
            "types": items | mobs,
            "scenes": scenes,
        },
        "spawners": spawners,
        **({"caps": caps} if prizes else {}),
    }
