"""Placing an object again when the game has rejected its position."""

from spawnworker.definition import parse_rule
from spawnworker.engine.changes.versions import initial_rules
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Rejections, Thing
from spawnworker.engine.rules.blueprint import CompiledRule, find_rule
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.spawning import population, returns, spots
from spawnworker.engine.spawning.placer import Placer

MOST_REJECTIONS = 5


def reject(context: StepContext, thing: Thing, by: str | None) -> None:
    spawner = None if thing.spawner is None else context.spawner(thing.whose)
    node = _rule_of(context, thing, spawner)
    gives_up = thing.rejections >= MOST_REJECTIONS
    if node is not None:
        _note(context, thing, spawner, gives_up)
    if node is None or gives_up:
        population.remove(context, [thing], "rejected", by)
        return
    claim = returns.claim_on(context, thing, node, "rejection")
    assert claim.family
    claim.family[0].rejections += 1
    thing.seated = False
    population.remove(context, [thing], "rejected", by, comes_back=True)
    shard = context.pages.shard_of(thing.id)
    shard.head.rejections += 1
    # A spawner's own count keeps its rolls from depending on another's rejections.
    whose = f"{spawner.title} {spawner.state.rejections}" if spawner else shard.head.rejections
    roll = dice(f"{context.head.seed} rejection {shard.number} {whose}")
    placer = Placer(context, shard, thing.scene, spawner)
    placed = not (spawner and spawner.halted) and returns.put_back(placer, node, claim, roll)
    if spawner is not None and not placed:
        returns.await_return(spawner, claim)
        context.wake(spawner)


def _note(context: StepContext, thing: Thing, spawner: LiveSpawner | None, lost: bool) -> None:
    """So that other spots are tried first, and `why` can tell of it."""
    now = context.clock.time
    if (site := thing.place or thing.spot) is not None:
        spots.note_rejection(context, thing.scene, site)
    if spawner is not None:
        known = spawner.state.rejections
        if known is None or known.latest < now - spots.REJECTIONS_LAST:
            known = Rejections(0, 0, now)
        spawner.state.rejections = Rejections(known.positions + 1, known.lost + lost, now)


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
