"""The status of a spawner that has copies: their totals, and how many have each reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import asdict

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model.conditions.base import earliest
from spawnworker.definition.revision import Saved
from spawnworker.engine.changes import copies
from spawnworker.engine.changes.take_up import is_enabled
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.copies import scene_in
from spawnworker.engine.model.state import Shard, SpawnerState
from spawnworker.engine.model.views import (
    Code,
    CopyView,
    Counters,
    SeatCount,
    SpawnerDetail,
    SpawnerStatus,
    Why,
)
from spawnworker.engine.queries import explain
from spawnworker.engine.spawning import limits, rosters, seats

MOST_COPIES_LISTED = 200


def live(context: StepContext, saved: Saved) -> int:
    if not saved.spawner.has_copies:
        return context.peek(saved.id).state.live
    return sum(state.live for _, own in _states(context, saved) for state in own.values())


def _states(context: StepContext, saved: Saved) -> Iterator[tuple[Shard, dict[str, SpawnerState]]]:
    """Those of its copies, by key. Each shard is read only when its turn comes."""
    for shard in rosters.shards_of(context, saved, None):
        stored = context.pages.copies_in(shard, saved.id).items()
        yield shard, {key: state for key, state in stored if state.is_copy and not state.retired}


def status(context: StepContext, saved: Saved) -> SpawnerStatus:
    """Of any spawner."""
    if not saved.spawner.has_copies:
        return explain.status(context, context.peek(saved.id))
    return _Totals(context, saved).status()


def detail(context: StepContext, saved: Saved, copy: str | None = None) -> SpawnerDetail:
    """Of any spawner, or of the copy that is named."""
    if copy is not None:
        return explain.detail(context, copies.named(context, saved, copy))
    if not saved.spawner.has_copies:
        return explain.detail(context, context.peek(saved.id))
    return _Totals(context, saved).detail()


class _Totals:
    """There may be 100,000 copies, of which most sleep or are full.

    Those are only counted, from their states, but for the first few, which may be shown.
    """

    def __init__(self, context: StepContext, saved: Saved) -> None:
        self._context, self._saved = context, saved
        self._plain = context.peek(saved.id)
        self._paused = rosters.roster(context, saved, self._plain.shard).paused
        self._enabled = is_enabled(context, saved.spawner)
        self._keeps = explain.only_keeping(saved.spawner, context.rulebook.revision.kits)
        self._running_in: set[str] = set()
        self._unwoken = 0
        for scene in context.dependencies.scenes_of(saved):
            blueprint = context.rulebook.blueprint(saved.id, context.version, scene)
            if blueprint.places is not None:
                self._unwoken += len(blueprint.stage.terrain.tagged(blueprint.places))
            if not (blueprint.missing or saved.deleted):
                self._running_in.add(scene)
        self._states: list[SpawnerState] = []
        self._sizes, self._awake_sizes = Counter[Code](), Counter[Code]()
        self._reasons: list[tuple[LiveSpawner, Code]] = []
        for shard, states in _states(context, saved):
            self._take(shard, states)
        self._reasons.sort(key=lambda each: each[0].copy or "")
        self._unwoken = max(0, self._unwoken - len(self._states))

    def _take(self, shard: Shard, states: dict[str, SpawnerState]) -> None:
        self._states += states.values()
        by_code: defaultdict[Code | None, list[str]] = defaultdict(list)
        for key, state in states.items():
            by_code[self._plain_code(key, state)].append(key)
        for code, keys in by_code.items():
            shown = keys if code is None else sorted(keys)[:MOST_COPIES_LISTED]
            for key in shown:
                copy = self._context.peek_copy(self._saved.id, key, shard)
                self._reasons.append((copy, code or explain.why(self._context, copy).code))
                self._count(self._reasons[-1][1], copy.state, 1)
            if code is not None:
                self._count(code, states[keys[0]], len(keys) - len(shown))

    def _count(self, code: Code, like: SpawnerState, number: int) -> None:
        self._sizes[code] += number
        if not like.asleep:
            self._awake_sizes[code] += number

    def status(self) -> SpawnerStatus:
        blueprint, counts = self._plain.blueprint, self._sizes.copy()
        shown = [each for each, _ in self._reasons]  # none of the others has anything coming
        counts.update({self._asleep(): self._unwoken} if self._unwoken else {})
        running = (s.state for s in shown if standby.is_scheduled(s.state) and not s.halted)
        next_run = earliest(state.next_run for state in running)
        next_respawn = earliest([each.timers[0].due for each in self._states if each.timers])
        each = (
            explain.maximum(self._plain) if len(blueprint.seats) == len(blueprint.rules) else None
        )
        return SpawnerStatus(
            name=blueprint.name,
            scene=blueprint.scene,
            types=blueprint.types,
            live=sum([state.live for state in self._states]),
            maximum=each and each * counts.total(),
            enabled=self._enabled,
            paused=self._paused,
            next_run_at=None if next_run is None else rfc3339(next_run),
            next_respawn_at=None if next_respawn is None else rfc3339(next_respawn),
            why=self._why(counts),
            copies=dict(sorted(counts.items(), key=lambda count: explain.RANK[count[0]])),
        )

    def detail(self) -> SpawnerDetail:
        context, blueprint = self._context, self._plain.blueprint
        sizes, plain = self._sizes, self._plain
        odd_first = sorted(self._reasons, key=lambda each: (each[0].state.asleep, sizes[each[1]]))
        counted = [LiveSpawner(blueprint, state, plain.shard) for state in self._states]
        this_hour, today, total = (
            sum([limits.MEASURES[name](context, each, "") for each in counted])
            for name in limits.QUOTAS
        )
        runs = sum([state.runs for state in self._states])
        return SpawnerDetail(
            **asdict(self.status()),
            conditions=[],
            limits=[],
            seats=[self._seats(key, keep) for key, keep in blueprint.seats.items()],
            timers=[],
            recent_runs=[],
            counters=Counters(this_hour=this_hour, today=today, total=total, runs=runs),
            rate=explain.rate_of(context, self._reasons[0][0] if self._reasons else plain),
            some_copies=[
                CopyView(each.label or "", each.state.live, code, not each.state.asleep)
                for each, code in odd_first[:MOST_COPIES_LISTED]
            ],
        )

    def _seats(self, key: str, keep: int) -> SeatCount:
        vacant = [seats.vacant(s, key) for s in self._states if s.timers or s.owed or s.empty]
        timed, owed, empty = map(sum, zip((0, 0, keep * self._unwoken), *vacant, strict=True))
        keep *= len(self._states) + self._unwoken
        types, live = self._plain.blueprint.rules[key].types, keep - timed - owed - empty
        return SeatCount(key, types, keep, live, timed, owed, empty)

    def _plain_code(self, key: str, state: SpawnerState) -> Code | None:
        """Whether it sleeps or is full, which is far cheaper to see than to ask `why`."""
        if state.asleep:
            is_idle = state.enabled and not (state.paused or state.error or state.due is not None)
            return "condition" if is_idle else None
        is_full = self._keeps and explain.at_rest(state) and scene_in(key) in self._running_in
        return "full" if is_full else None

    def _asleep(self) -> Code:
        return "disabled" if not self._enabled else "paused" if self._paused else "condition"

    def _why(self, counts: Counter[Code]) -> Why:
        """Trouble, if any copy has it. Else the commonest reason among those that are awake."""
        if not (self._enabled and counts) or (self._paused and set(counts) == {"paused"}):
            return self._why_none_runs()
        awake = [(each, code) for each, code in self._reasons if not each.state.asleep]
        sizes = self._awake_sizes
        if not awake:
            return Why("condition", f"All {counts.total():,} copies sleep until a player is near.")
        code = min(sizes, key=lambda c: (c not in ("missing", "error", "late"), -sizes[c], c))
        example = next(each for each, found in awake if found == code)
        why = explain.why(self._context, example)
        text = f"{sizes[code]:,} of {counts.total():,} copies, such as {example.label}: {why.text}"
        return Why(code, text, why.changes_at)

    def _why_none_runs(self) -> Why:
        spawner = self._saved.spawner
        if not self._enabled:
            return Why("disabled", explain.why_disabled(spawner))
        if self._paused:
            return Why("paused", explain.PAUSED)
        if spawner.for_each == "player":
            return Why("condition", f"No player has had a position in {spawner.scene}.")
        what = (
            f"place of {spawner.scene} is {spawner.for_each}"
            if spawner.for_each
            else f"scene matches {spawner.scene}"
        )
        return Why("no_location", f"It has no copies: no {what}.")
