"""A world's `initial` objects: placed at the start, and changed by the difference on upgrade."""

from spawnworker.engine import population
from spawnworker.engine.batch import Batch
from spawnworker.engine.blueprint import Node, root_of
from spawnworker.engine.rolls import dice, whole
from spawnworker.engine.state import ObjectPage, Shard, shard_of_scene
from spawnworker.engine.turn import Turn

# For each scene and rule, how many times the rule is placed.
Plan = dict[tuple[str, str], tuple[Node, int]]


def place_initial(turn: Turn, shard: Shard) -> None:
    _place(turn, shard, {}, _plan(turn, shard, turn.version))


def change_world(turn: Turn, shard: Shard) -> None:
    """Move a shard to the version that the turn plays."""
    before, head = turn.rulebook.revision.worlds[shard.version], shard.head
    old, new = _plan(turn, shard, shard.version), _plan(turn, shard, turn.version)
    shard.version = turn.version
    dropped = [name for name in before.scenes if name not in turn.world.scenes]
    head.former_scenes = tuple(dict.fromkeys([*head.former_scenes, *dropped]))
    known = before.facts or {}
    for name, value in (turn.world.facts or {}).items():
        if name not in known and value is not None:
            head.facts.setdefault(name, value)
    remaining = {key: new[scene, key][1] if (scene, key) in new else 0 for scene, key in old}
    if any(remaining[key] < times for (_, key), (_, times) in old.items()):
        shard.read_all("o")
        pages = [page for page in shard.pages.values() if isinstance(page, ObjectPage)]
        surplus = [
            thing
            for page in pages
            for thing in page.things
            if thing.created_by == "initial"
            and thing.run >= remaining.get(root_of(thing.rule), thing.run + 1)
        ]
        surplus.sort(key=lambda thing: (thing.scene, thing.rule, thing.run))
        population.remove(turn, surplus, "edited")
    _place(turn, shard, old, new)


def initial_rules(turn: Turn, version: int, scene: str) -> dict[str, Node]:
    stage = turn.rulebook.stage(scene, version)
    nodes = stage.compile(stage.terrain.scene.initial).values()
    for node in nodes:
        # Rules of two scenes may share an id.
        node.key = f"{scene}:{node.key}"
    return {node.key: node for node in nodes}


def _plan(turn: Turn, shard: Shard, version: int) -> Plan:
    return {
        (name, key): (node, whole(node.rule.count, dice(f"{turn.head.seed} {key}")))
        for name, scene in turn.rulebook.revision.worlds[version].scenes.items()
        if scene.initial and shard_of_scene(name, turn.head.shards) == shard.number
        for key, node in initial_rules(turn, version, name).items()
    }


def _place(turn: Turn, shard: Shard, old: Plan, new: Plan) -> None:
    for (scene, key), (node, times) in new.items():
        done = old[scene, key][1] if (scene, key) in old else 0
        batch, roll = Batch(turn, shard, scene), dice(f"{turn.head.seed} {key} {done}")
        batch.created_by = "initial"
        # Each time is numbered, so that a lower count can take back the last ones.
        for batch.run in range(done, times):
            batch.apply(node, roll, 1)
