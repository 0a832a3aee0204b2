"""Adding what was imported to a game that exists, so that a pack can come a file at a time."""

from spawnworker.definition import Document
from spawnworker.errors import Invalid
from spawnworker.formats.names import Names, suffixed

_SETTINGS = ("time_zone", "shards")


def add_to_game(game: Document, imported: Document) -> Document:
    """A file that leaves the game's world whole, and holds the imported kits and spawners.

    What the game says of a type, a scene or its clock stands. A spawner replaces one of its name
    from the same source file, and gets another name if that one came from elsewhere.
    """
    old, new = game.get("world") or {}, imported["world"]
    spawners = game.get("spawners") or {}
    world = new | old
    for key in ("types", "scenes"):
        world[key] = _filled_in(old.get(key) or {}, new.get(key) or {})
    if new.get("facts"):
        world["facts"] = new["facts"] | (old.get("facts") or {})
    sources = sources_of(imported)
    shared = {each["scene"] for each in spawners.values() if each.get("source") not in sources}
    for name, scene in (new.get("scenes") or {}).items():
        if places := scene.get("places"):
            had = world["scenes"][name].get("places") or {}
            if name in shared:
                _require_same_places(name, had, places)
            world["scenes"][name]["places"] = had | places
    settings = {key: game[key] for key in _SETTINGS if key in game}
    return imported | settings | {"world": world, "spawners": _named_apart(spawners, imported)}


def sources_of(document: Document) -> set[str]:
    return {each["source"] for each in document["spawners"].values() if "source" in each}


def _filled_in(old: Document, new: Document) -> Document:
    return old | {name: each | (old.get(name) or {}) for name, each in new.items()}


def _require_same_places(scene: str, had: Document, places: Document) -> None:
    for name, place in places.items():
        if had.get(name, place) != place:
            raise Invalid(
                f"The scene {scene} has another place {name} already, and spawners from elsewhere. "
                "Rename the file, so that it becomes a scene of its own."
            )


def _named_apart(spawners: Document, imported: Document) -> Document:
    named = {}
    for wanted, spawner in imported["spawners"].items():
        name, further = wanted, Names()
        while name in named or (
            name in spawners and spawners[name].get("source") != spawner.get("source")
        ):
            name = further.claim(suffixed(wanted, spawner["scene"]))
        named[name] = spawner
    return named
