"""A game of one scene, whose places come from a file."""

import json

from spawnworker.assembly import load_upload
from tests.formats.packs import SAMPLES

MAPS = SAMPLES / "maps"


def loaded(name, data, *, geo=False, more=None):
    world = {"coordinates": "geo" if geo else "flat", "scenes": {"s": {"places_from": name}}}
    files = {"game.yaml": json.dumps({"game": "g", "world": world}), name: data, **(more or {})}
    return load_upload({k: v.encode() if isinstance(v, str) else v for k, v in files.items()})


def places(*arguments, **options):
    checked = loaded(*arguments, **options)
    checked.valid()
    return checked.document["world"]["scenes"]["s"]["places"]


def error(*arguments, **options):
    (only,) = loaded(*arguments, **options).errors
    return str(only)


def remarks(*arguments, **options):
    return "\n".join(map(str, loaded(*arguments, **options).remarks))
