"""A table's entry that does not come up while one of its objects lives, or soon after."""

from collections.abc import Iterator

from spawnworker.definition.model import Span
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import SpawnerState, Thing
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import dice, whole
from spawnworker.engine.spawning.hindrance import Hindrance


def start(context: StepContext, spawner: LiveSpawner, lost: Thing) -> None:
    """Those of the entries that the object came from."""
    state, now = spawner.state, context.clock.time
    state.cooldowns = {key: end for key, end in state.cooldowns.items() if end > now}
    for key, length in (lost.cooldowns or {}).items():
        moment = now - context.head.started_at
        roll = dice(f"{context.head.seed} {spawner.title} {key} cooldown {moment}")
        state.cooldowns[key] = max(state.cooldowns.get(key, 0), now + whole(Span(*length), roll))


def in_the_way(context: StepContext, spawner: LiveSpawner, entry: CompiledRule) -> Hindrance | None:
    titles = " or ".join(map(context.world.type_title, entry.types[:3]))
    if any(entry.key in (thing.cooldowns or ()) for thing in _living(context, spawner)):
        return Hindrance("limit", f"{titles} is not drawn while one lives (cooldown).")
    if (end := spawner.state.cooldowns.get(entry.key, 0)) > context.clock.time:
        return Hindrance("limit", f"{titles} is not drawn so soon after the last (cooldown).", end)
    return None


def away(state: SpawnerState) -> Iterator[Thing]:
    """The objects that are to come back, and their contents."""
    seated = (claim for claims in state.claims.values() for claim in claims.values())
    return (thing for claim in (*state.returns, *seated) for thing in claim.family or ())


def _living(context: StepContext, spawner: LiveSpawner) -> Iterator[Thing]:
    yield from away(spawner.state)
    for thing in context.owned(spawner):
        yield thing
        if thing.children:
            yield from (each for each in context.contents(thing) if each.spawner == spawner.id)
