"""Telling of a spawn ahead of time, if it will come as things stand.

It looks ahead with the run's own dice, and with the clock, the quotas and the spawner's own
lifetimes as they will be. What players or other spawners do after that cannot be known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model import Span
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.events import Announced
from spawnworker.engine.model.state import Timer
from spawnworker.engine.rules.blueprint import CompiledRule, root_of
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
        self._unseen: list[CompiledRule] = []
        self._mortal = [thing for thing in context.owned(spawner) if thing.expires_at is not None]
        self._moments = [t for t in (*self._timers, self._run_at, state.recheck) if t is not None]
        self._moments += {thing.expires_at or 0 for thing in self._mortal}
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
        while self._unseen:
            self._set_aside(*self._unseen.pop().at_most)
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
        for thing in gone:
            self.prospect.foresee(Counter({thing.type: -1}))
        rules = self._spawner.blueprint.rules
        freed = [root_of(thing.rule) for thing in gone if thing.seated]
        self._empty += [(rule, 0) for rule in freed if rules[rule].rule.respawn is None]
        # Timers that have yet to be rolled, and may end within the notice.
        notice = self._spawner.definition.announce or 0
        delays = [(rules[rule], rules[rule].rule.respawn) for rule in freed]
        self._unseen += [
            node for node, d in delays if d and not (isinstance(d, Span) and d.low > notice)
        ]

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
        coming = filling.would_fill(self.prospect, self._spawner, node, ticket)
        most, types = node.at_most
        if coming and most > coming.total() and self._context.dependencies.caps:
            self._set_aside(most - coming.total(), types)
        return self._counts(coming, charged=not (claim and claim.family))

    def _run_places(self) -> bool:
        if fills := any([self._fills(*seat) for seat in self._empty]):  # noqa: C419  for all
            self._empty = []
        run, context, spawner = self._state.runs + 1, self._context, self._spawner
        placing = [
            node
            for node in spawner.blueprint.rules.values()
            if node.rule.keep is None
            and self.prospect.would_place(node, runs.rule_dice(context, spawner, node, run))
        ]
        for node in placing:
            self._set_aside(*node.at_most)
        return fills or bool(placing)

    def _set_aside(self, number: int, types: list[str]) -> None:
        """Room for all that may come. What needs that room is announced once this has come."""
        self.prospect.foresee(Counter(dict.fromkeys(types, number)), number)

    def _counts(self, coming: Counter[str], *, charged: bool) -> bool:
        """Whether anything comes. If so, what follows has that much less room."""
        if coming:
            self.prospect.foresee(coming, coming.total() * charged)
        return bool(coming)
