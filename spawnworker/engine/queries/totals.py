"""The status of a spawner that has copies: their totals, and how many have each reason."""

from collections import Counter

from msgspec.structs import asdict

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model.conditions.base import earliest
from spawnworker.definition.revision import Saved
from spawnworker.engine.changes import copies
from spawnworker.engine.changes.take_up import is_enabled
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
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
    return sum(each.state.live for each in rosters.copies_of(context, saved))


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
    def __init__(self, context: StepContext, saved: Saved) -> None:
        self._context, self._saved = context, saved
        self._plain = context.peek(saved.id)
        self._stored = rosters.copies_of(context, saved)
        self._paused = rosters.roster(context, saved, self._plain.shard).paused
        self._enabled = is_enabled(context, saved.spawner)
        self._keeps = explain.only_keeping(saved.spawner, context.rulebook.revision.kits)
        self._reasons = [(each, self._code(each)) for each in self._stored]
        self._unwoken = 0
        for scene in context.dependencies.scenes_of(saved):
            blueprint = context.rulebook.blueprint(saved.id, context.version, scene)
            if blueprint.places is not None:
                self._unwoken += len(blueprint.stage.terrain.tagged(blueprint.places))
        self._unwoken = max(0, self._unwoken - len(self._stored))

    def status(self) -> SpawnerStatus:
        states, blueprint = [each.state for each in self._stored], self._plain.blueprint
        counts = Counter(code for _, code in self._reasons)
        counts.update({self._asleep(): self._unwoken} if self._unwoken else {})
        running = (s.state for s in self._stored if standby.is_scheduled(s.state) and not s.halted)
        next_run = earliest(state.next_run for state in running)
        next_respawn = earliest(state.timers[0].due for state in states if state.timers)
        each = (
            explain.maximum(self._plain) if len(blueprint.seats) == len(blueprint.rules) else None
        )
        return SpawnerStatus(
            name=blueprint.name,
            scene=blueprint.scene,
            types=blueprint.types,
            live=sum(state.live for state in states),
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
        sizes = Counter(code for _, code in self._reasons)
        odd_first = sorted(self._reasons, key=lambda each: (each[0].state.asleep, sizes[each[1]]))
        this_hour, today, total = (
            sum(limits.MEASURES[name](context, each, "") for each in self._stored)
            for name in limits.QUOTAS
        )
        runs = sum(each.state.runs for each in self._stored)
        return SpawnerDetail(
            **asdict(self.status()),
            conditions=[],
            limits=[],
            seats=[self._seats(key, keep) for key, keep in blueprint.seats.items()],
            timers=[],
            recent_runs=[],
            counters=Counters(this_hour=this_hour, today=today, total=total, runs=runs),
            rate=explain.rate_of(context, self._stored[0] if self._stored else self._plain),
            some_copies=[
                CopyView(each.label or "", each.state.live, code, not each.state.asleep)
                for each, code in odd_first[:MOST_COPIES_LISTED]
            ],
        )

    def _seats(self, key: str, keep: int) -> SeatCount:
        vacant = [seats.vacant(each.state, key) for each in self._stored]
        timed, owed, empty = map(sum, zip((0, 0, keep * self._unwoken), *vacant, strict=True))
        keep *= len(self._stored) + self._unwoken
        types, live = self._plain.blueprint.rules[key].types, keep - timed - owed - empty
        return SeatCount(key, types, keep, live, timed, owed, empty)

    def _code(self, copy: LiveSpawner) -> Code:
        """Most copies sleep or are full, which is far cheaper to see than to ask `why`."""
        state = copy.state
        if (
            state.asleep
            and state.enabled
            and (state.paused, state.error, state.due) == (False, None, None)
        ):
            return "condition"
        if explain.at_rest(state) and self._keeps and not copy.halted:
            return "full"
        return explain.why(self._context, copy).code

    def _asleep(self) -> Code:
        return "disabled" if not self._enabled else "paused" if self._paused else "condition"

    def _why(self, counts: Counter[Code]) -> Why:
        """Trouble, if any copy has it. Else the commonest reason among those that are awake."""
        if not (self._enabled and counts) or (self._paused and set(counts) == {"paused"}):
            return self._why_none_runs()
        awake = [(each, code) for each, code in self._reasons if not each.state.asleep]
        sizes = Counter(code for _, code in awake)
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
