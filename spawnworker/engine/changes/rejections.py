"""Placing an object again when the game has rejected its position."""

from msgspec import structs

from spawnworker.definition import parse_rule
from spawnworker.engine.changes.versions import initial_rules
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Thing
from spawnworker.engine.rules.blueprint import CompiledRule, find_rule, root_of
from spawnworker.engine.rules.placement import Position
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.spawning import limits, population, seats
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.placer import Placer

MOST_REJECTIONS = 5


def reject(context: StepContext, thing: Thing, by: str | None) -> None:
    spawner = None if thing.spawner is None else context.spawner(thing.spawner)
    node = _rule_of(context, thing, spawner) if thing.rejections < MOST_REJECTIONS else None
    if node is None:
        population.remove(context, [thing], "rejected", by)
        return
    family = [structs.replace(each) for each in (thing, *population.contents(context, thing))]
    seated, thing.seated = thing.seated, False
    population.remove(context, [thing], "rejected", by)
    shard = context.pages.shard_of(thing.id)
    shard.head.rejections += 1
    roll = dice(f"{context.head.seed} rejection {shard.number} {shard.head.rejections}")
    occasion = Occasion(origin=(thing.asked or {}).get("origin"))
    locate = Placer(context, shard, thing.scene, spawner, occasion).locator(node)
    position = locate(roll) if locate and not (spawner and spawner.halted) else None
    if position is not None:
        _place_again(context, spawner, family, position)
    elif spawner is not None:
        limits.refund(context, spawner.state, thing.spawned_at)
        if seated:
            key = root_of(thing.rule)
            seats.owe(spawner.state, key, seats.new_tickets(spawner.state, key, 1))
            context.wake(spawner)


def _rule_of(
    context: StepContext, thing: Thing, spawner: LiveSpawner | None
) -> CompiledRule | None:
    """The rule that chose its position, unless the game or an edit has had a hand in it since."""
    if thing.rule is None or thing.has_moved:
        return None
    if spawner is not None:
        rules = spawner.blueprint.rules if spawner.blueprint.scene == thing.scene else {}
    elif thing.created_by == "initial":
        rules = initial_rules(context, context.version, thing.scene)
    elif thing.asked is not None and "rule" in thing.asked:
        stage = context.rulebook.stage(thing.scene, context.version)
        rules = stage.compile([parse_rule(thing.asked["rule"])])
    else:
        return None
    node = find_rule(rules, thing.rule)
    return node if node and node.type and not (node.missing or node.for_player) else None


def _place_again(
    context: StepContext, spawner: LiveSpawner | None, family: list[Thing], position: Position
) -> None:
    top = family[0]
    shard = context.pages.shard_of(top.id)
    (_, top.place, roams, spot), top.at, top.z_range = position
    if not top.loose:
        top.roams, top.spot = roams, spot
    top.rejections += 1
    successors: dict[str | None, Thing] = {}
    for thing in family:
        parent = successors.get(thing.parent)
        successors[thing.id] = thing
        thing.children, thing.spawned_at = None, context.clock.time
        if parent is not None:
            thing.parent, thing.spawner = parent.id, top.spawner
            thing.packed, thing.seated = True, False
        spec = context.world.types.get(thing.type)
        population.enter(context, shard, spawner, [thing], spec.on_spawn if spec else ())
        if parent is not None:
            population.attach(context, thing, parent)
