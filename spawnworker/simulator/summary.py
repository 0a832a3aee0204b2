"""How a simulation stands, by spawner and by type."""

from msgspec import Struct

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Saved
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.views import Why
from spawnworker.engine.queries import totals
from spawnworker.engine.spawning import rosters
from spawnworker.simulator.census import Tally
from spawnworker.simulator.simulation import Simulation


class SpawnerSummary(Struct):
    """It counts top-level objects, over all of its copies."""

    name: str
    scene: str
    runs: int
    spawned: int
    live: int
    why: Why


class TypeSummary(Struct):
    """It counts contents too, and objects that no spawner placed."""

    type: str
    spawned: int
    given: int
    taken: int
    expired: int
    despawned: int
    live: int
    peak: int


class Summary(Struct):
    start: str
    end: str
    seed: int
    events: int
    spawners: list[SpawnerSummary]
    types: list[TypeSummary]


def summarise(simulation: Simulation, start: int, seed: int) -> Summary:
    tallies = simulation.census.types
    return Summary(
        start=rfc3339(start),
        end=rfc3339(simulation.now),
        seed=seed,
        events=simulation.events_so_far,
        spawners=simulation.ask_spawners(_of_spawner),
        types=[_of_type(type, tallies[type]) for type in sorted(tallies)],
    )


def _of_spawner(context: StepContext, saved: Saved) -> SpawnerSummary:
    has_copies = saved.spawner.has_copies
    copies = rosters.copies_of(context, saved) if has_copies else [context.peek(saved.id)]
    runs, spawned = sum(c.state.runs for c in copies), sum(c.state.total for c in copies)
    status = totals.status(context, saved)
    return SpawnerSummary(saved.name, saved.spawner.scene, runs, spawned, status.live, status.why)


def _of_type(type: str, tally: Tally) -> TypeSummary:
    taken, expired = tally.removed["reported"], tally.removed["expired"]
    despawned = tally.removed.total() - taken - expired
    return TypeSummary(
        type, tally.spawned, tally.given, taken, expired, despawned, len(tally.live), tally.peak
    )
