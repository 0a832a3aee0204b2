"""The engine's one way in: shards, a time and an input go in; changed shards and events come out.

A step changes the shards that it is given. If it raises, they are half changed: throw them away.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from spawnworker.definition.wording import unknown
from spawnworker.engine.agenda import Agenda
from spawnworker.engine.changes import edits, versions
from spawnworker.engine.changes.reports import known_point, take_report
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.engine.model.state import ObjectPage, Shard, ShardHead
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.errors import Invalid

Answer = TypeVar("Answer")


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
        )

    return [Shard(number, head(), 0, version, now) for number in range(revision.shards)]


class Step:
    """Some shards of one instance, at a time.

    `salt` is `SALT_LENGTH` random hex digits, which keep ids from ever being used twice.
    `failed` names the spawners that raised in an earlier try, which are put off instead.
    """

    def __init__(
        self,
        rulebook: Rulebook,
        shards: Sequence[Shard],
        now: int,
        salt: str,
        failed: Mapping[int, str] | None = None,
    ) -> None:
        self.now = max(now, *(shard.time for shard in shards))
        self.context = StepContext(rulebook, shards, self.now, salt)
        self.agenda = Agenda(self.context, failed or {})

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
        self.catch_up()

    def catch_up(self, rulebook: Rulebook | None = None) -> None:
        """Take in the saves that the shards have not seen. It comes before anything else."""
        rulebook = rulebook or self.context.rulebook
        if any(shard.revision < rulebook.revision.number for shard in self.context.shards.values()):
            self.act(lambda context: edits.catch_up(context, rulebook))

    def work(self, *, before_now: bool = False, budget: int | None = None) -> bool:
        """Do the work that is due, and say whether the budget, in events and runs, covered it."""
        horizons = [s.horizon for s in self.context.shards.values() if s.horizon is not None]
        return self.agenda.work(min([self.now - before_now, *horizons]), self.now, budget)

    def act(self, action: Callable[[StepContext], Answer]) -> Answer:
        """Apply a report, an event or a command now. Do the earlier work first."""
        context = self.context
        context.clock.move_to(self.now)
        for shard in context.shards.values():
            shard.time = self.now
        self.agenda.despawns.clear()
        answer = action(context)
        self.agenda.follow_up()
        return answer

    def look(self, question: Callable[[StepContext], Answer]) -> Answer:
        """Ask about the present, changing nothing."""
        self.context.clock.move_to(self.now)
        return question(self.context)

    # For shards that stay in memory, under a made-up clock.

    def pass_time(self, until: int) -> None:
        """Do the work before `until`, each piece on time, and make that the present."""
        self.agenda.work(until - 1, None)
        self.now = max(self.now, until)

    def next_due(self) -> int | None:
        """Nothing is due before this."""
        return self.context.queue.next_due()

    def forget_the_dead(self) -> None:
        for shard in self.context.shards.values():
            for key, page in list(shard.pages.items()):
                filling = self.context.ids.is_open(shard, key)
                if isinstance(page, ObjectPage) and not filling and not page.living():
                    del shard.pages[key]
