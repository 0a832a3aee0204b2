"""The seats of `keep` rules. Each is live, timed, owed or empty, and only these move them on."""

from bisect import insort

from spawnworker.engine.rolls import Roll, dice
from spawnworker.engine.schedule import end_of_wait
from spawnworker.engine.state import SpawnerState, Timer
from spawnworker.engine.turn import Copy, Turn


def seat_dice(turn: Turn, copy: Copy, rule: str, tickets: list[int], purpose: object) -> list[Roll]:
    key = f"{turn.head.seed} {copy.blueprint.name} {rule} {purpose} "
    return [dice(f"{key}{ticket}") for ticket in tickets]


def new_ticket(state: SpawnerState, rule: str) -> int:
    state.losses[rule] = ticket = state.losses.get(rule, 0) + 1
    return ticket


def vacate(turn: Turn, copy: Copy, rule: str) -> None:
    """A loss: the seat is timed if its rule respawns, and empty if not."""
    state = copy.state
    ticket = new_ticket(state, rule)
    delay = copy.blueprint.rules[rule].rule.respawn
    if delay is None:
        state.empty.setdefault(rule, []).append(ticket)
    else:
        (roll,) = seat_dice(turn, copy, rule, [ticket], "delay")
        start_timer(state, Timer(end_of_wait(turn, copy, turn.time, delay, roll), rule, ticket))


def start_timer(state: SpawnerState, timer: Timer) -> None:
    insort(state.timers, timer, key=lambda each: each.due)


def owe(state: SpawnerState, rule: str, *tickets: int) -> None:
    if tickets:
        state.owed.setdefault(rule, []).extend(tickets)


def end_timers(state: SpawnerState, until: float) -> None:
    while state.timers and state.timers[0].due <= until:
        timer = state.timers.pop(0)
        owe(state, timer.rule, timer.ticket)


def owe_empty(state: SpawnerState) -> None:
    for rule, tickets in state.empty.items():
        owe(state, rule, *tickets)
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
