"""A world's `initial` objects: placed at the start, and changed by the difference on upgrade."""

from spawnworker.engine.context import StepContext
from spawnworker.engine.context.facts import Facts
from spawnworker.engine.model.state import ObjectPage, Shard, shard_of_scene
from spawnworker.engine.rules.blueprint import CompiledRule, root_of
from spawnworker.engine.rules.rolls import dice, whole
from spawnworker.engine.spawning import population
from spawnworker.engine.spawning.placer import Placer

# For each scene and rule, how many times the rule is placed.
Plan = dict[tuple[str, str], tuple[CompiledRule, int]]


def place_initial(context: StepContext, shard: Shard) -> None:
    _place(context, shard, {}, _plan(context, shard, context.version))


def change_world(context: StepContext, shard: Shard) -> None:
    """Move a shard to the version that the step plays."""
    before, head = context.rulebook.revision.worlds[shard.version], shard.head
    old, new = _plan(context, shard, shard.version), _plan(context, shard, context.version)
    shard.version = context.version
    dropped = [name for name in before.scenes if name not in context.world.scenes]
    head.former_scenes = tuple(dict.fromkeys([*head.former_scenes, *dropped]))
    known, facts = before.facts or {}, Facts.of_instance(shard)
    for name, value in (context.world.facts or {}).items():
        if name not in known and facts.get(name) is None:
            facts.update({name: value})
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
        population.remove(context, surplus, "edited")
    _place(context, shard, old, new)


def initial_rules(context: StepContext, version: int, scene: str) -> dict[str, CompiledRule]:
    stage = context.rulebook.stage(scene, version)
    keys = context.rulebook.revision.initial_keys.get(version, {}).get(scene)
    nodes = stage.compile(stage.terrain.scene.initial, None, keys).values()
    for node in nodes:
        # Rules of two scenes may share an id.
        node.key = f"{scene}:{node.key}"
    return {node.key: node for node in nodes}


def _plan(context: StepContext, shard: Shard, version: int) -> Plan:
    return {
        (name, key): (node, whole(node.rule.count, dice(f"{context.head.seed} {key}")))
        for name, scene in context.rulebook.revision.worlds[version].scenes.items()
        if scene.initial and shard_of_scene(name, context.head.shards) == shard.number
        for key, node in initial_rules(context, version, name).items()
    }


def _place(context: StepContext, shard: Shard, old: Plan, new: Plan) -> None:
    for (scene, key), (node, times) in new.items():
        done = old[scene, key][1] if (scene, key) in old else 0
        placer, roll = Placer(context, shard, scene), dice(f"{context.head.seed} {key} {done}")
        placer.maker.created_by = "initial"
        # Each time is numbered, so that a lower count can take back the last ones.
        for placer.maker.run in range(done, times):
            placer.apply(node, roll, 1)
