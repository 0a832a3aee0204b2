"""One instance in memory. It has the calls of the API, and a clock that its caller moves."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from spawnworker.definition import Checked
from spawnworker.definition.model import Game
from spawnworker.definition.revision import Saved, revise
from spawnworker.engine.commands.base import Command
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Event
from spawnworker.engine.model.inputs import Start
from spawnworker.engine.model.state import SALT_LENGTH
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning.failures import SpawnerFailed
from spawnworker.engine.step import Step, new_shards
from spawnworker.errors import SpawnworkerError
from spawnworker.simulator.census import Census

Answer = TypeVar("Answer")
Listener = Callable[[Sequence[Event]], object]

EVENTS_AT_A_TIME = 2_000


def rulebook_of(checked: Checked, earlier: Rulebook | None = None) -> Rulebook:
    """The game as if this file were applied, pruning and upgrading."""
    previous = earlier.revision if earlier else None
    revision, _ = revise(previous, checked.valid(), checked.document, prune=True, upgrade=True)
    return Rulebook(revision, earlier)


class Simulation:
    """Its first runs are due at `start`, and so happen once time passes. Player counts last."""

    def __init__(
        self,
        rulebook: Rulebook,
        name: str,
        options: Start,
        start: int,
        listener: Listener | None = None,
        census: Census | None = None,
    ) -> None:
        self.census = census or Census()
        self.events_so_far = 0
        self._listener = listener
        self._tidy_at = EVENTS_AT_A_TIME
        self._events: list[Event] = []
        shards = new_shards(rulebook, name, options, options.seed or 0, start)
        for shard in shards:
            shard.events = self._events  # one feed, in the order in which things happened
        self._step = Step(rulebook, shards, start, "0" * SALT_LENGTH)
        self._step.start(options, players_lapse=False)
        self._publish()

    @property
    def now(self) -> int:
        return self._step.now

    @property
    def game(self) -> Game:
        return self._rulebook.revision.game

    @property
    def runs_so_far(self) -> int:
        return self._step.agenda.outcomes.total()

    def next_due(self) -> int | None:
        return self._step.next_due()

    def pass_time(self, until: int) -> None:
        """Do the work up to, not including, that moment."""
        try:
            while not self._step.pass_time(until, EVENTS_AT_A_TIME):
                self._publish()
        except SpawnerFailed as failure:
            raise SpawnworkerError(f"The spawner {failure.spawner} failed: {failure}") from failure
        self._publish()

    def ask_spawners(self, question: Callable[[StepContext, Saved], Answer]) -> list[Answer]:
        """Each spawner's answer, in order of their names, at the last moment that has passed."""
        context = self._step.context
        context.clock.move_to(max(self.now - 1, *(shard.time for shard in context.shards.values())))
        return [question(context, saved) for saved in self._rulebook.spawners]

    def perform(self, command: Command[Answer]) -> Answer:
        result = self._step.act(command.apply)
        self._publish()
        return result

    def apply(self, checked: Checked) -> None:
        before = self._rulebook.revision.named
        rulebook = rulebook_of(checked, self._rulebook)
        self._step.add_save(rulebook)
        self._step.work(before_now=True)
        self._publish()
        after = {name: rulebook.revision.spawners[saved.id] for name, saved in before.items()}
        names = {name: None if saved.deleted else saved.name for name, saved in after.items()}
        self.census.rename({old: new for old, new in names.items() if old != new})

    @property
    def _rulebook(self) -> Rulebook:
        return self._step.context.rulebook

    def _publish(self) -> None:
        for shard in self._step.context.shards.values():
            shard.ledger.clear()
        if not self._events:
            return
        self.census.follow(self._events)
        if self._listener:
            self._listener(self._events)
        self.events_so_far += len(self._events)
        self._events.clear()
        if self.events_so_far >= self._tidy_at:
            self._step.forget_the_dead()
            # Tidying looks at every live object, so a large world does it less often.
            self._tidy_at = self.events_so_far + EVENTS_AT_A_TIME + len(self.census.objects)
