"""What every part of a step works with: the game, the shards in hand and the moment."""

from collections.abc import Iterable, Mapping, Sequence
from zoneinfo import ZoneInfo

from spawnworker.definition.model.topics import Topic
from spawnworker.definition.revision import Saved
from spawnworker.engine.context.clock import Clock
from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.context.ids import Ids
from spawnworker.engine.context.live_spawner import LiveSpawner
from spawnworker.engine.context.pages import Pages, ShardNeeded
from spawnworker.engine.context.pending import Pending
from spawnworker.engine.context.players import Players
from spawnworker.engine.context.work_queue import WorkQueue
from spawnworker.engine.model import copies, standby
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.model.counts import CountsInMemory, SharedCounts
from spawnworker.engine.model.state import ScenePage, Shard, SpawnerState, Thing, spawner_key
from spawnworker.engine.rules.regions import home_of_copy
from spawnworker.engine.rules.rulebook import Rulebook, home

__all__ = ["LiveSpawner", "ShardNeeded", "StepContext"]


class StepContext:
    def __init__(self, rulebook: Rulebook, shards: Sequence[Shard], now: int, salt: str) -> None:
        self.clock = Clock(now)
        self.pages = Pages(shards)
        self.queue = WorkQueue()
        self.ids = Ids(salt, self.queue)
        self.pending = Pending()
        self.deadline = Deadline()
        self.players = Players()
        self.shared: SharedCounts = CountsInMemory()
        # The spawners that raised in an earlier try of this step, with their errors.
        self.failed: Mapping[int, str] = {}
        self.shards = self.pages.shards
        self.head = shards[0].head
        if len(shards) == self.head.shards > 1:
            self.pages.hand_in_loose_counts()
        self.play(rulebook, shards[0].version)

    def play(self, rulebook: Rulebook, version: int) -> None:
        """Go on under that revision of the game, and that version of its world."""
        self.rulebook = rulebook
        self.version = version
        self.dependencies = rulebook.dependencies(version)
        self.world = rulebook.revision.worlds[version]
        self.clock.zone = ZoneInfo(self.head.time_zone or rulebook.revision.time_zone)
        self._spawners: dict[Ref, LiveSpawner] = {}
        self._every_scene: list[ScenePage] | None = None

    def wake(self, what: Topic | LiveSpawner, times: int = 1) -> None:
        """Have a spawner, or those that wait for a topic, look again at what holds them back."""
        if isinstance(what, LiveSpawner):
            standby.look_again_by(what.state, self.clock.time)
            self.pending.spawners[what.ref] = what
        else:
            self.pending.topics[what] = self.pending.topics.get(what, 0) + times

    def wake_all(self, waiting: list[Ref]) -> None:
        """Wake those on a waiting list, and empty it."""
        while waiting:
            self.wake(self.peek(waiting.pop()))

    def spawner(self, ref: Ref) -> LiveSpawner:
        """A spawner that may be changed. Its next work is worked out afterwards."""
        spawner = self.pending.spawners[ref] = self.peek(ref)
        return spawner

    def spawners(self, chosen: Sequence[Saved]) -> list[LiveSpawner]:
        """As `spawner`, with their pages read together, in the order in which they run."""
        in_order = self.dependencies.in_order(chosen)
        return [self.spawner(spawner.id) for spawner in self.peek_all(in_order)]

    def peek(self, ref: Ref) -> LiveSpawner:
        """A spawner whose schedule, seats and timers are left as they are."""
        spawner = self._spawners.get(ref)
        if spawner is None:
            if not isinstance(ref, int):
                return self.peek_copy(*ref, self.shards[self.home(ref)])
            blueprint = self.rulebook.blueprint(ref, self.version)
            shard = self.shards[home(blueprint.saved, self.head)]
            states = self.pages.spawner_page(shard, ref).spawners
            state = states.get(ref) or states.setdefault(ref, SpawnerState())
            spawner = self._spawners[ref] = LiveSpawner(blueprint, state, shard)
        return spawner

    def peek_copy(self, spawner_id: int, key: str, shard: Shard) -> LiveSpawner:
        """In that shard, which a change of world may be about to move it out of."""
        spawner = self._spawners.get((spawner_id, key))
        if spawner is None or spawner.shard is not shard:
            states = self.pages.copy_page(shard, spawner_id, key).copies
            state = states.get(key) or states.setdefault(key, SpawnerState())
            blueprint = self.rulebook.blueprint(spawner_id, self.version, copies.scene_in(key))
            spawner = self._spawners[spawner_id, key] = LiveSpawner(blueprint, state, shard, key)
        return spawner

    def replace_state(self, ref: Ref, state: SpawnerState) -> LiveSpawner:
        """Keep this state at the home of that spawner or copy."""
        shard = self.shards[self.home(ref)]
        if isinstance(ref, int):
            self.pages.spawner_page(shard, ref).spawners[ref] = state
        else:
            self.pages.copy_page(shard, *ref).copies[ref[1]] = state
        self._spawners.pop(ref, None)
        return self.spawner(ref)

    def peek_all(self, chosen: Sequence[Saved]) -> list[LiveSpawner]:
        self.pages.read((home(saved, self.head), spawner_key(saved.id)) for saved in chosen)
        return [self.peek(saved.id) for saved in chosen]

    def home(self, ref: Ref) -> int:
        if isinstance(ref, int):
            return home(self.rulebook.revision.spawners[ref], self.head)
        return home_of_copy(self.world, ref[1], self.head.shards)

    def read_spawners(self, refs: Iterable[Ref]) -> None:
        """Read the pages of these together."""
        self.pages.read(
            (self.home(ref), spawner_key(ref) if isinstance(ref, int) else copies.page_key(*ref))
            for ref in refs
        )

    def all_shards(self) -> list[Shard]:
        if len(self.shards) < self.head.shards:
            raise ShardNeeded
        return list(self.shards.values())

    def owned(self, spawner: LiveSpawner) -> list[Thing]:
        """A spawner's own objects, oldest first, their contents aside."""
        return self.pages.owned(spawner)

    def contents(self, thing: Thing) -> list[Thing]:
        """Everything inside an object, parents first."""
        found: list[Thing] = []
        ids = self.pending.children(thing)
        while ids:
            level = self.pages.find(ids).values()
            found += level
            ids = [id for child in level for id in self.pending.children(child)]
        return found

    def every_scene(self) -> list[ScenePage]:
        if self._every_scene is None:
            self._every_scene = self.pages.scenes([*self.world.scenes, *self.head.former_scenes])
        return self._every_scene

    def fence(self, *relatives: str | None) -> None:
        """If these objects lie in different shards, keep the events so far before those to come."""
        if len({self.pages.shard_of(id).number for id in relatives if id is not None}) > 1:
            for shard in self.shards.values():
                shard.fences.append(len(shard.events))
