"""What a spawner is standing by for. Only these moves change that.

Four things go their own ways:

    its run      SCHEDULED --wait_for_conditions--> WAITING --schedule--> SCHEDULED
                 SCHEDULED --rest-----------------> RESTING --schedule--> SCHEDULED
    its objects  PRESENT ----withdraw-------------> WITHDRAWN --restore--> PRESENT
    owed seats   FREE -------hold-----------------> HELD -----release----> FREE
    players      AWAKE ------sleep----------------> ASLEEP ---sleep------> AWAKE

Off the first state of each, it sleeps until a topic wakes it or its `recheck` time comes. Then
it looks at what holds it back, and `has_looked`.
"""

from spawnworker.engine.model.state import SpawnerState
from spawnworker.engine.model.views import Code


def is_scheduled(state: SpawnerState) -> bool:
    """Whether its next run, if it has one, comes at its time."""
    return not (state.waiting or state.resting)


def is_held_back(state: SpawnerState) -> bool:
    return (
        bool(state.owed or state.returns) or state.waiting or state.resting or is_withdrawn(state)
    )


def is_withdrawn(state: SpawnerState) -> bool:
    """Shard format 1 says `emptied`, as it made every seat empty and kept nothing to bring back."""
    return state.withdrawn or state.emptied


def schedule(state: SpawnerState, due: int | None) -> None:
    state.next_run, state.waiting, state.resting = due, False, False


def wait_for_conditions(state: SpawnerState, changes_at: int | None) -> None:
    """Its run is due, and its conditions do not hold."""
    state.waiting = True
    look_again_by(state, changes_at)


def rest(state: SpawnerState) -> None:
    """Its schedule has nothing to do, and looking at each run would find nothing new."""
    state.resting = True


def withdraw(state: SpawnerState) -> None:
    """`otherwise: despawn` has taken its objects away."""
    state.withdrawn = True


def restore(state: SpawnerState) -> None:
    state.withdrawn = state.emptied = False


def hold(state: SpawnerState, code: Code, text: str) -> None:
    """This stopped its last try at its owed seats, or at bringing objects back."""
    state.held = code, text


def release(state: SpawnerState) -> None:
    state.held, state.stalls = None, 0


def sleep(state: SpawnerState, asleep: bool) -> None:
    """Asleep, it hears no topic and has no run. Only a player who comes near wakes it."""
    state.asleep = asleep


def look_again_at(state: SpawnerState, time: int) -> None:
    state.recheck = time


def look_again_by(state: SpawnerState, time: int | None) -> None:
    if time is not None and (state.recheck is None or time < state.recheck):
        state.recheck = time


def has_looked(state: SpawnerState) -> None:
    state.recheck = None
