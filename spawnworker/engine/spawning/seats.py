"""The seats of `keep` rules. Each is live, timed, owed or empty, and only these move them on."""

from bisect import bisect, insort
from collections.abc import Container, Sequence
from operator import attrgetter
from typing import Any

from spawnworker.definition.calendar import next_cron
from spawnworker.definition.model import NextMatch
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Birth, Claim, SpawnerState, Thing, Timer
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.spawning.schedule import end_of_wait

_DUE = attrgetter("due")


def dice_key(context: StepContext, spawner: LiveSpawner, rule: str, purpose: object) -> str:
    """With a seat's ticket added, it is the key of that seat's dice."""
    return f"{context.head.seed} {spawner.title} {rule} {purpose} "


def new_tickets(state: SpawnerState, rule: str, number: int) -> list[int]:
    last = state.losses.get(rule, 0)
    state.losses[rule] = last + number
    return list(range(last + 1, last + number + 1))


def vacate(context: StepContext, spawner: LiveSpawner, rule: str, lost: Sequence[Thing]) -> None:
    """Losses: the seats are timed if their rule respawns, and empty if not."""
    state = spawner.state
    tickets = new_tickets(state, rule, len(lost))
    node = spawner.blueprint.rules[rule]
    delay = node.rule.respawn
    if delay is None:
        state.empty.setdefault(rule, []).extend(tickets)
        return
    key, now = dice_key(context, spawner, rule, "delay"), context.clock.time
    for thing, ticket in zip(lost, tickets, strict=True):
        if isinstance(delay, NextMatch):
            due = next_cron(delay.cron, context.clock.zone, now)
        else:
            due = end_of_wait(context, spawner, node.types, now, delay, dice(f"{key}{ticket}"))
        if due is None:
            state.empty.setdefault(rule, []).append(ticket)
            continue
        origin = thing.asked.get("origin") if thing.asked else None
        by_calendar = isinstance(delay, NextMatch)
        start_timer(state, Timer(due, rule, ticket, thing.id, False, origin, by_calendar))


def start_timer(state: SpawnerState, timer: Timer) -> None:
    insort(state.timers, timer, key=_DUE)


def owe(state: SpawnerState, rule: str, tickets: list[int]) -> None:
    state.owed.setdefault(rule, []).extend(tickets)


def owe_claimed(state: SpawnerState, rule: str, claim: Claim) -> None:
    (ticket,) = tickets = new_tickets(state, rule, 1)
    owe(state, rule, tickets)
    state.claims.setdefault(rule, {})[ticket] = claim


def aim_owed(state: SpawnerState, rule: str, origin: dict[str, Any]) -> None:
    """An event's circle holds for the seats that it finds owed, even if they are filled later."""
    claims = state.claims.setdefault(rule, {})
    for ticket in state.owed[rule]:
        claims.setdefault(ticket, Claim()).origin = origin


def settle_owed(state: SpawnerState, rule: str, tickets: Container[int]) -> None:
    """These seats are no longer owed."""
    owed, claims = state.owed.pop(rule, ()), state.claims.pop(rule, {})
    if left := [ticket for ticket in owed if ticket not in tickets]:
        state.owed[rule] = left
        if claims := {ticket: claims[ticket] for ticket in left if ticket in claims}:
            state.claims[rule] = claims


def end_timers(state: SpawnerState, until: float) -> None:
    ended = bisect(state.timers, until, key=_DUE)
    for timer in state.timers[:ended]:
        state.owed.setdefault(timer.rule, []).append(timer.ticket)
        claim = Claim(Birth("respawn", timer.lost), timer.origin)
        state.claims.setdefault(timer.rule, {})[timer.ticket] = claim
    del state.timers[:ended]


def owe_empty(state: SpawnerState) -> None:
    for rule, tickets in state.empty.items():
        owe(state, rule, tickets)
    state.empty.clear()


def drop(state: SpawnerState, rule: str, number: int) -> int:
    """Drop empty seats, then owed ones, then the latest timers. Returns how many more must go."""
    for seats in (state.empty, state.owed):
        tickets = seats.pop(rule, [])
        dropped = min(number, len(tickets))
        number -= dropped
        if dropped < len(tickets):
            seats[rule] = tickets[: len(tickets) - dropped]
    settle_owed(state, rule, ())  # which drops their claims
    for timer in [timer for timer in reversed(state.timers) if timer.rule == rule][:number]:
        state.timers.remove(timer)
        number -= 1
    return number


def vacant(state: SpawnerState, rule: str) -> tuple[int, int, int]:
    """How many of a rule's seats are timed, owed and empty."""
    timed = sum(timer.rule == rule for timer in state.timers)
    return timed, len(state.owed.get(rule, ())), len(state.empty.get(rule, ()))
