"""A small world to try spawners in."""

from pathlib import Path

from spawnworker.definition import check_document, read_document

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.yaml"))

BASE = """
game: test
world:
  difficulties: [easy, hard]
  facts: {storm: false}
  types:
    coin: {}
    wolf: {kind: mob}
    parcel: {payload: true}
    statue: {pickable: false, destroyable: false}
    poster: {needs_approval: true}
  scenes:
    park:
      area: {at: [0, 0], radius: 50}
      places: {well: {area: {at: [1, 1]}}, lawn: {area: {at: [9, 9], radius: 4}}}
    keep:
      repopulate_every: 5m
      places: {moat: {flags: [water]}, chapel: {flags: [no_roam]}}
      paths: {wet: [moat]}
    dot: {area: {at: [3, 3]}}
    bare: {}
    void: {universe: true}
"""


def yaml(text):
    return read_document(text.encode(), "test.yaml")


def merged(base, extra):
    if not (isinstance(base, dict) and isinstance(extra, dict)):
        return extra
    return base | {key: merged(base.get(key), value) for key, value in extra.items()}


def document(spawner="", rest="{}"):
    """The base game with a spawner `s`, whose keys default to one coin in the park."""
    written = {"scene": "park", "rules": [{"type": "coin"}]} | yaml(f"{{{spawner}}}")
    return merged(yaml(BASE) | {"spawners": {"s": written}}, yaml(rest))


def check(spawner="", rest="{}"):
    return check_document(document(spawner, rest))


def spawner(keys):
    return check(keys).valid().spawners["s"]


def only_error(checked):
    assert checked.game is None
    (error,) = checked.errors
    return str(error)
