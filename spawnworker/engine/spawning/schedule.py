"""What a spawner's schedule can ask, and how long its waits last."""

from spawnworker.definition.model import Span
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import SpawnerState
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rolls import Roll, dice, whole
from spawnworker.engine.spawning.conditions import AroundScene, Occasion


class AroundSpawner(AroundScene):
    """The `SpawnerSurroundings` of a spawner."""

    __slots__ = ()
    spawner: LiveSpawner

    def __init__(
        self, context: StepContext, spawner: LiveSpawner, occasion: Occasion | None = None
    ) -> None:
        super().__init__(context, spawner.blueprint.scene, occasion, spawner)

    @property
    def name(self) -> str:
        return self.spawner.blueprint.name

    @property
    def progress(self) -> SpawnerState:
        return self.spawner.state

    def can_run(self) -> bool:
        return not self.spawner.halted

    def is_waiting(self) -> bool:
        return self.spawner.state.waiting

    def rolled(self, span: Span) -> int:
        return whole(span, self._dice())

    def wait_from(self, start: int, span: Span) -> int:
        spawner = self.spawner
        return end_of_wait(
            self.context, spawner, spawner.blueprint.types, start, span, self._dice()
        )

    def own_kind(self) -> int:
        return sum(map(self.objects, self.spawner.blueprint.types))

    def interval_from(self, start: int, roll: Roll) -> int:
        interval, types = self.spawner.blueprint.interval, self.spawner.blueprint.types
        assert interval is not None
        return end_of_wait(self.context, self.spawner, types, start, interval, roll) - start

    def _dice(self) -> Roll:
        return dice(
            f"{self.context.head.seed} {self.spawner.title} before {self.spawner.state.runs}"
        )


def first_run(context: StepContext, spawner: LiveSpawner) -> int | None:
    return spawner.definition.when.first_run(AroundSpawner(context, spawner))


def run_after(around: AroundSpawner, due: int) -> int | None:
    """The next run, once the one that was due then has been done or used up."""
    head, spawner = around.context.head, around.spawner
    roll = dice(f"{head.seed} {spawner.title} @{due - head.started_at}")
    return spawner.definition.when.run_after(around, due, roll)


def end_of_wait(
    context: StepContext,
    spawner: LiveSpawner,
    types: list[str],
    start: int,
    length: Span,
    roll: Roll,
) -> int:
    """Roll an interval or a respawn delay, and shorten it for a crowd and for a rate."""
    wait, scene, crowd = whole(length, roll), spawner.blueprint.scene, spawner.definition.crowd
    if crowd is not None and (players := context.pages.scene(scene).player_count) > crowd.players:
        wait = min(wait, max(crowd.floor, wait * crowd.players // players))
    head = spawner.shard.head
    if head.rates or head.game_rates:
        return rates.end_of_wait(rates.for_scene(head, scene, types), start, wait)
    return start + wait
