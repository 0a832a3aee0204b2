"""Making a spawner's seats and objects fit its edited rules."""

from collections import defaultdict
from collections.abc import Iterator

from spawnworker.definition.model.areas import digest_of
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Thing
from spawnworker.engine.rules.blueprint import Blueprint, CompiledRule, root_of
from spawnworker.engine.spawning import population, seats
from spawnworker.engine.spawning.returns import recall


def reseat(context: StepContext, spawner: LiveSpawner) -> None:
    """Make each rule's seats add up to its `keep` again."""
    state, blueprint = spawner.state, spawner.blueprint
    if not state.runs:
        # Tickets below zero leave the numbers of the losses to the losses.
        state.empty = {key: list(range(-keep, 0)) for key, keep in blueprint.seats.items() if keep}
        state.owed.clear()
        state.claims.clear()
        return
    holders: defaultdict[str, list[Thing]] = defaultdict(list)
    for thing in context.owned(spawner):
        key = root_of(thing.rule)
        # A rule that turns from `count` to `keep` seats the objects that it has.
        if key in blueprint.seats and not thing.loose:
            thing.seated = True
        elif key in blueprint.rules:
            thing.seated = False
        if thing.seated:
            holders[key].append(thing)
    vacancies = [*state.empty, *state.owed, *(timer.rule for timer in state.timers)]
    for key in dict.fromkeys([*blueprint.seats, *holders, *vacancies]):
        surplus = len(holders[key]) + sum(seats.vacant(state, key)) - blueprint.seats.get(key, 0)
        if surplus < 0:
            seats.owe(state, key, seats.new_tickets(state, key, -surplus))
        elif objects := seats.drop(state, key, surplus):
            newest = holders[key][-objects:]
            for thing in newest:
                thing.seated = False
            population.remove(context, newest, "edited")
    state.losses = {key: state.losses[key] for key in blueprint.seats if key in state.losses}


def outdated_rules(before: Blueprint, after: Blueprint) -> set[str]:
    """Those whose seated objects would no longer be placed there, or at all.

    A rule that keeps its id keeps its objects, whatever else changes.
    """
    outdated: set[str] = set()
    for key in after.seats.keys() & before.rules.keys():
        old, new = before.rules[key], after.rules[key]
        if old.rule.id is None or old.rule.id != new.rule.id:
            wanted = {outcome for _, outcome in _outcomes(new)}
            outdated.update(path for path, outcome in _outcomes(old) if outcome not in wanted)
    return outdated


def replace_outdated(context: StepContext, spawner: LiveSpawner, rules: set[str]) -> None:
    if rules:
        things = context.owned(spawner)
        recall(context, spawner, [t for t in things if t.seated and t.rule in rules], "edited")


def _outcomes(node: CompiledRule) -> Iterator[tuple[str, tuple[str, str, str]]]:
    """The key of each `type` rule at or below this one, with what it places and where."""
    if node.type is not None:
        yield node.key, (node.type, node.stage.scene, digest_of(node.where))
    for part in node.parts:
        yield from _outcomes(part)
