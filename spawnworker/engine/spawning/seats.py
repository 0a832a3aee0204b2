"""The seats of `keep` rules. Each is live, timed, owed or empty, and only these move them on."""

from bisect import bisect, insort
from collections.abc import Sequence
from operator import attrgetter

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import SpawnerState, Thing, Timer
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning.schedule import end_of_wait

_DUE = attrgetter("due")


def seat_dice(
    context: StepContext, spawner: LiveSpawner, rule: str, tickets: list[int], purpose: object
) -> list[Roll]:
    key = f"{context.head.seed} {spawner.blueprint.name} {rule} {purpose} "
    return [dice(f"{key}{ticket}") for ticket in tickets]


def new_tickets(state: SpawnerState, rule: str, number: int) -> list[int]:
    last = state.losses.get(rule, 0)
    state.losses[rule] = last + number
    return list(range(last + 1, last + number + 1))


def vacate(context: StepContext, spawner: LiveSpawner, rule: str, lost: Sequence[Thing]) -> None:
    """Losses: the seats are timed if their rule respawns, and empty if not."""
    state = spawner.state
    tickets = new_tickets(state, rule, len(lost))
    delay = spawner.blueprint.rules[rule].rule.respawn
    if delay is None:
        state.empty.setdefault(rule, []).extend(tickets)
        return
    rolls = seat_dice(context, spawner, rule, tickets, "delay")
    for thing, ticket, roll in zip(lost, tickets, rolls, strict=True):
        due = end_of_wait(context, spawner, context.clock.time, delay, roll)
        start_timer(state, Timer(due, rule, ticket, thing.id))


def start_timer(state: SpawnerState, timer: Timer) -> None:
    insort(state.timers, timer, key=_DUE)


def owe(state: SpawnerState, rule: str, tickets: list[int]) -> None:
    state.owed.setdefault(rule, []).extend(tickets)


def end_timers(state: SpawnerState, until: float) -> None:
    ended = bisect(state.timers, until, key=_DUE)
    for timer in state.timers[:ended]:
        state.owed.setdefault(timer.rule, []).append(timer.ticket)
    del state.timers[:ended]


def owe_empty(state: SpawnerState) -> None:
    for rule, tickets in state.empty.items():
        owe(state, rule, tickets)
    state.empty.clear()


def cancel(state: SpawnerState) -> None:
    """Every seat that is timed or owed becomes empty."""
    end_timers(state, float("inf"))
    for rule, tickets in state.owed.items():
        state.empty.setdefault(rule, []).extend(tickets)
    state.owed.clear()


def drop(state: SpawnerState, rule: str, number: int) -> int:
    """Drop empty seats, then owed ones, then the latest timers. Returns how many more must go."""
    for seats in (state.empty, state.owed):
        tickets = seats.pop(rule, [])
        dropped = min(number, len(tickets))
        number -= dropped
        if dropped < len(tickets):
            seats[rule] = tickets[: len(tickets) - dropped]
    for timer in [timer for timer in reversed(state.timers) if timer.rule == rule][:number]:
        state.timers.remove(timer)
        number -= 1
    return number


def vacant(state: SpawnerState, rule: str) -> tuple[int, int, int]:
    """How many of a rule's seats are timed, owed and empty."""
    timed = sum(timer.rule == rule for timer in state.timers)
    return timed, len(state.owed.get(rule, ())), len(state.empty.get(rule, ()))
