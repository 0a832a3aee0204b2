"""Telling of a spawn ahead of time, if it will come as things stand.

It looks ahead with the run's own dice, and with the clock, the quotas and the spawner's own
lifetimes as they will be. What players or other spawners do after that cannot be known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush

from spawnworker.definition.calendar import rfc3339
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.events import Announced
from spawnworker.engine.model.state import Timer
from spawnworker.engine.rules.blueprint import root_of
from spawnworker.engine.spawning import filling, returns, runs, waits
from spawnworker.engine.spawning.prospect import Prospect


def announce(context: StepContext, spawner: LiveSpawner) -> None:
    """Announce what comes within its notice, and note when the next thing will."""
    state, notice, clock = spawner.state, spawner.definition.announce, context.clock
    state.announce_at = None
    if notice is None or spawner.halted:
        return
    now, stamp, blueprint = clock.time, clock.stamp, spawner.blueprint
    outlook = _Outlook(context, spawner)
    while (time := outlook.next_moment(after=clock.time)) is not None:
        if time > now + notice:
            state.announce_at = time - notice
            break
        clock.move_to(time)
        for _ in outlook.news():
            event = Announced(
                stamp, blueprint.name, blueprint.scene, rfc3339(time), spawner.label, spawner.player
            )
            spawner.shard.events.append(event)
    clock.move_to(now)
    waits.sign_up(context, spawner, outlook.prospect.hindrances)


class _Outlook:
    """Goes through the moments at which the spawner has something to do."""

    def __init__(self, context: StepContext, spawner: LiveSpawner) -> None:
        self._context, self._spawner = context, spawner
        self._state = state = spawner.state
        self.prospect = Prospect(context, spawner.blueprint.scene, spawner)
        self._timers: defaultdict[int, list[Timer]] = defaultdict(list)
        for timer in state.timers:
            self._timers[timer.due].append(timer)
        is_timed = standby.is_scheduled(state) and not spawner.definition.when.may_rest
        self._run_at = state.next_run if is_timed else None
        # What is held back by then: its run, its seats, and its objects that are away.
        self._run_waits = state.waiting
        self._owed = [(rule, ticket) for rule, tickets in state.owed.items() for ticket in tickets]
        self._returns = list(state.returns)
        self._empty = [(rule, t) for rule, tickets in state.empty.items() for t in tickets]
        self._mortal = [thing for thing in context.owned(spawner) if thing.expires_at is not None]
        self._moments = [t for t in (*self._timers, self._run_at, state.recheck) if t is not None]
        heapify(self._moments)

    def next_moment(self, after: int) -> int | None:
        while self._moments:
            if (time := heappop(self._moments)) > after:
                return time
        return None

    def news(self) -> Iterator[None]:
        """One for each announcement that the clock's moment calls for, and has not had."""
        state, time = self._state, self._context.clock.time
        timers, is_run = self._timers.get(time, []), time == self._run_at
        self._let_expire(time)
        if finding := runs.unmet(self._context, self._spawner):
            self._owed += [(timer.rule, timer.ticket) for timer in timers]
            self._run_waits |= is_run and self._spawner.blueprint.otherwise != "skip"
            self._look_at([finding.changes_at])
            return
        opens = self._fill_held_back()
        for timer in timers:
            if not self._fills(timer.rule, timer.ticket):
                self._owed.append((timer.rule, timer.ticket))
            elif not timer.announced:
                timer.announced = True
                yield None
        if is_run or self._run_waits:
            self._run_waits, opens = False, self._run_places() or opens
        if opens and time not in (state.announced_run, state.announced_opening):
            if is_run:
                state.announced_run = time
                yield None
            elif (state.announced_opening or 0) <= self._spawner.shard.time:
                state.announced_opening = time
                yield None
        if self._owed:
            self._look_at(hindrance.ends_at for hindrance in self.prospect.hindrances)

    def _look_at(self, times: Iterable[int | None]) -> None:
        for time in set(times):
            if time is not None:
                heappush(self._moments, time)

    def _let_expire(self, time: int) -> None:
        gone = [thing for thing in self._mortal if (thing.expires_at or 0) <= time]
        self._mortal = [thing for thing in self._mortal if (thing.expires_at or 0) > time]
        self.prospect.foresee(
            Counter({type: -n for type, n in Counter(t.type for t in gone).items()})
        )
        rules = self._spawner.blueprint.rules
        freed = [root_of(thing.rule) for thing in gone if thing.seated]
        self._empty += [(rule, 0) for rule in freed if rules[rule].rule.respawn is None]

    def _fill_held_back(self) -> bool:
        before, time = len(self._owed) + len(self._returns), self._context.clock.time
        self._owed = [seat for seat in self._owed if not self._fills(*seat)]
        self._returns = [
            claim
            for claim in self._returns
            if (claim.expires_at or time + 1) <= time
            or not (node := returns.rule_for(self._spawner, claim))
            or not self._counts(filling.would_return(self.prospect, node, claim), charged=False)
        ]
        return len(self._owed) + len(self._returns) < before

    def _fills(self, rule: str, ticket: int) -> bool:
        claim, time = self._state.claims.get(rule, {}).get(ticket), self._context.clock.time
        if claim and claim.expires_at is not None and claim.expires_at <= time:
            return False
        node = self._spawner.blueprint.rules[rule]
        type = filling.would_fill(self.prospect, self._spawner, node, ticket)
        return self._counts(type, charged=not (claim and claim.family))

    def _run_places(self) -> bool:
        if any([self._fills(*seat) for seat in self._empty]):  # noqa: C419  each takes up room
            self._empty = []
            return True
        run = self._state.runs + 1
        return any(
            self.prospect.would_place(node, runs.rule_dice(self._context, self._spawner, node, run))
            for node in self._spawner.blueprint.rules.values()
            if node.rule.keep is None
        )

    def _counts(self, type: str | None, *, charged: bool) -> bool:
        """Whether an object comes. If so, those after it have that much less room."""
        if type is not None:
            self.prospect.foresee(Counter([type]), charged)
        return type is not None
