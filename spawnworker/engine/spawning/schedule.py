"""When a spawner runs next, and how long its waits last."""

from spawnworker.definition.calendar import next_cron, next_daily
from spawnworker.definition.model import Cron, Daily, FewerThan, OnceAfter, OnEvent, Span
from spawnworker.definition.times import MINUTE
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rolls import Roll, whole

# However a rate and a crowd shorten an interval.
SHORTEST_INTERVAL = 100


def first_run(context: StepContext, copy: LiveSpawner) -> int | None:
    match copy.blueprint.spawner.when:
        case OnEvent():
            return None
        case OnceAfter(delay):
            return max(context.time, context.head.started_at + delay)
        case Daily() | Cron():
            return _by_calendar(context, copy, context.time - 1)
    return context.time


def run_after(context: StepContext, copy: LiveSpawner, due: int, roll: Roll) -> int | None:
    """The run that follows one that was due then. Those that were missed are left out."""
    if copy.blueprint.interval is not None:
        interval = end_of_wait(context, copy, due, copy.blueprint.interval, roll) - due
        return next_in_step(due, max(interval, SHORTEST_INTERVAL), context.time)
    if isinstance(copy.blueprint.spawner.when, FewerThan):
        return next_in_step(due, MINUTE, context.time)
    return _by_calendar(context, copy, context.time)


def next_in_step(start: int, interval: int, after: int) -> int:
    return start + ((after - start) // interval + 1) * interval


def end_of_wait(
    context: StepContext, copy: LiveSpawner, start: int, length: Span, roll: Roll
) -> int:
    """Roll an interval or a respawn delay, and shorten it for a crowd and for a rate."""
    wait, blueprint = whole(length, roll), copy.blueprint
    crowd = blueprint.spawner.crowd
    if crowd is not None and (players := context.scene(blueprint.scene).players) > crowd.players:
        wait = min(wait, max(crowd.floor, wait * crowd.players // players))
    head = copy.shard.head
    if head.rates or head.game_rates:
        return rates.end_of_wait(rates.for_scene(head, blueprint.scene), start, wait)
    return start + wait


def _by_calendar(context: StepContext, copy: LiveSpawner, after: int) -> int | None:
    match copy.blueprint.spawner.when:
        case Daily(at):
            return next_daily(at, context.zone, after)
        case Cron(line):
            return next_cron(line, context.zone, after)
    return None
