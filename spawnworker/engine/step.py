"""The engine's one way in: shards, a time and an input go in; changed shards and events come out.

A step changes the shards that it is given. If it raises, they are half changed: throw them away.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from spawnworker.definition.wording import unknown
from spawnworker.engine.agenda import CAUGHT_UP_WITHIN, Agenda
from spawnworker.engine.changes import edits, versions
from spawnworker.engine.changes.reports import known_point, take_report
from spawnworker.engine.context import ShardNeeded, StepContext
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.engine.model.state import ObjectPage, Shard, ShardHead
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import capacity, tallies
from spawnworker.errors import Invalid, Unavailable

Answer = TypeVar("Answer")
Save = tuple[int, Rulebook]  # with its time

# What taking in a save costs of a budget, besides its events.
COST_OF_A_SAVE = 50


class StillBehind(Unavailable):
    """The deadline came before the earlier work was done. What was done of it is sound."""


def new_shards(rulebook: Rulebook, name: str, options: Start, seed: int, now: int) -> list[Shard]:
    """The empty shards of an instance, for `Step.start`."""
    revision = rulebook.revision
    version = rulebook.known_version(options.version)
    world = revision.worlds[version]
    difficulty = options.difficulty or next(iter(world.difficulties), None)
    if difficulty is not None and difficulty not in world.difficulties:
        raise Invalid(f"{revision.name}: {unknown('difficulty', difficulty, world.difficulties)}")

    def head() -> ShardHead:
        return ShardHead(
            instance=name,
            shards=revision.shards,
            seed=seed,
            started_at=now,
            first_revision=revision.number,
            game_time_zone=revision.time_zone,
            difficulty=difficulty,
            time_zone=options.time_zone,
            origin=options.origin.spelled() if options.origin else None,
            facts={k: v for k, v in (world.facts or {}).items() if v is not None},
            game_rates=revision.rates,
            scenes_complete=True,
        )

    return [Shard(number, head(), 0, version, now) for number in range(revision.shards)]


class Step:
    """Some shards of one instance, at a time.

    `salt` is `SALT_LENGTH` random hex digits, which keep ids from ever being used twice.
    `failed` names the spawners that raised in an earlier try, which are put off instead.
    `past` gives an earlier revision by its number, if the shards may be behind `rulebook`.

    Saves are taken in one by one, each after the work that was due before it.
    """

    def __init__(
        self,
        rulebook: Rulebook,
        shards: Sequence[Shard],
        now: int,
        salt: str,
        failed: Mapping[int, str] | None = None,
        past: Callable[[int], Rulebook] | None = None,
    ) -> None:
        self.now = max(now, *(shard.time for shard in shards))
        self._answered = False
        self._latest = rulebook
        self._saves: Iterator[Save] = iter(())
        revisions, latest = {shard.revision for shard in shards}, rulebook.revision.number
        if past is not None and min(revisions) < latest:
            rulebook = past(max(revisions))
            # Release 0.1.0 let the shards of one instance stand at different revisions.
            missed = map(past, range(max(revisions) + (len(revisions) == 1), latest + 1))
            self._saves = ((min(each.revision.saved_at, self.now), each) for each in missed)
        self._next_save = next(self._saves, None)
        self.context = StepContext(rulebook, shards, self.now, salt)
        self.context.failed = failed or {}
        self.agenda = Agenda(self.context)

    def start(self, options: Start, *, players_lapse: bool = True) -> None:
        """Place the `initial` objects and pick up every spawner. The first runs are then due."""
        context = self.context
        if options.origin is not None:
            known_point(context, options.origin.at)
        report = Report.model_construct(
            facts=options.facts, scene_facts=options.scene_facts, players=options.players
        )
        take_report(context, report, players_lapse=players_lapse)
        for shard in context.shards.values():
            versions.place_initial(context, shard)
        context.pending.topics.clear()
        self._take((self.now, context.rulebook))

    def add_save(self, rulebook: Rulebook) -> None:
        """A save that is made now. Whatever the step does next takes it in."""
        self._latest = rulebook
        self._saves = chain(self._saves, [(self.now, rulebook)])
        self._next_save = self._next_save or next(self._saves)

    def work(self, *, before_now: bool = False, budget: int | None = None) -> bool:
        """Do the work that is due, and say whether the budget, in events and runs, covered it."""
        if not self._answered:
            self._answered = True
            self.context.clock.move_to(self.now)
            tallies.answer_wake_ups(self.context)
            self.agenda.follow_up()
        return self._work(self.now - before_now, self.now, budget)

    def act(self, action: Callable[[StepContext], Answer]) -> Answer:
        """Do the earlier work, and then apply a report, an event or a command."""
        if not self.work(before_now=True):
            raise StillBehind(f"{self.context.head.instance} is catching up on earlier work.")
        context = self.context
        context.clock.move_to(self.now)
        for shard in context.shards.values():
            shard.time = self.now
        self.agenda.despawns.clear()
        context.deadline.begin_piece()
        before = [shard.live for shard in context.shards.values()]
        answer = action(context)
        capacity.refuse_growth(context, before)
        self.agenda.follow_up()
        return answer

    def look(self, question: Callable[[StepContext], Answer]) -> Answer:
        """Ask about the present. Work that is due stays undone, and saves count as one.

        So a step that looks before it has worked is good for nothing but looking.
        """
        if self._next_save:
            self._take((self._next_save[0], self._latest))
            self._saves, self._next_save = iter(()), None
        self.context.clock.move_to(self.now)
        return question(self.context)

    def _work(self, until: int, now: int | None, budget: int | None) -> bool:
        shards = self.context.shards.values()
        horizons = [shard.horizon for shard in shards if shard.horizon is not None]
        while save := self._next_save:
            # All take it in together, as work in one shard may reach into another.
            if len(shards) < self.context.head.shards:
                raise ShardNeeded
            before = sum(len(shard.events) for shard in shards)
            last = min([save[0] - 1, *horizons])
            if not self.agenda.work(last, now, budget) or last < save[0] - 1:
                return False
            self._take(save)
            self._next_save = next(self._saves, None)
            # A run that the save has set free was due long ago, but is only as late as the save.
            prompt = now is not None and now - save[0] <= CAUGHT_UP_WITHIN
            if prompt and not self.agenda.work(last, save[0], budget):
                return False
            if budget is not None:
                budget -= COST_OF_A_SAVE + sum(len(shard.events) for shard in shards) - before
                if budget <= 0:
                    return False
            if self._next_save and self.context.deadline.passed:
                return False
        return self.agenda.work(min([until, *horizons]), now, budget)

    def _take(self, save: Save) -> None:
        time, rulebook = save
        self.agenda.despawns.clear()
        edits.take_save(self.context, rulebook, time)
        self.agenda.follow_up()

    # For shards that stay in memory, under a made-up clock.

    def pass_time(self, until: int, budget: int | None = None) -> bool:
        """Do the work before `until`, each piece on time, and make that the present.

        It says whether the budget covered it. If not, the present stays as it was.
        """
        finished = self._work(until - 1, None, budget)
        if finished:
            self.now = max(self.now, until)
        return finished

    def next_due(self) -> int | None:
        """Nothing is due before this."""
        return self.context.queue.next_due()

    def forget_the_dead(self) -> None:
        for shard in self.context.shards.values():
            for key, page in list(shard.pages.items()):
                filling = self.context.ids.is_open(shard, key)
                if isinstance(page, ObjectPage) and not filling and not page.living():
                    del shard.pages[key]
