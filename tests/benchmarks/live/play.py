"""Kills mobs at random moments, however far behind the service is, and measures what follows."""

import asyncio
import gc
import random
import time
from collections import Counter
from dataclasses import dataclass

from tests.benchmarks.games import RESPAWN_SECONDS
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.measuring import cpu_seconds, p99

LONGEST_DELAY = 0.2  # seconds, at p99, from a death until its game server has the event
_WARM_UP = RESPAWN_SECONDS[1]  # after which respawns come as fast as deaths
_HOPELESS = 1.0  # seconds of delay at which a rate is given up, or of a respawn's lateness
_PATIENCE = 120


@dataclass(frozen=True)
class Spell:
    """Some seconds of play at one rate."""

    rate: float
    deaths: int
    cpu: Counter  # seconds, by program of the service
    own_cpu: float  # of the game servers
    p99: float

    @property
    def cores(self):
        return self.cpu.total() / self.deaths * self.rate


class Hunt:
    def __init__(self, service, servers):
        self._service, self._servers = service, servers
        self._ledgers = [ledger for ledger, _ in servers]
        self._random = random.Random(0)

    async def spell(self, rate, seconds, *, may_give_up=False):
        """None if it was given up, because the service fell far behind."""
        await self._until(lambda: self._behind_by() < LONGEST_DELAY / 2)
        if await self._kill(rate, _WARM_UP, may_give_up) is None:
            return None
        before, own = await self._cpu(), time.process_time()
        started = time.monotonic()
        if (deaths := await self._kill(rate, seconds, may_give_up)) is None:
            return None
        own, cpu = time.process_time() - own, await self._cpu() - before
        await self._until(lambda: not any(each.waiting_since() for each in self._ledgers))
        delays = [delay for each in self._ledgers for at, delay in each.delays if at >= started]
        require(len(delays), deaths, "deaths that were delivered")
        return Spell(deaths / seconds, deaths, cpu, own, p99(delays))

    async def whole_cost(self, rate, seconds):
        """A spell whose CPU time includes its share of the work that the service puts off."""
        spell = await self.spell(rate, seconds)
        if put_off := await asyncio.to_thread(self._service.catch_up):
            spell.cpu["statistics"] = put_off * seconds / (seconds + _WARM_UP)
        return spell

    async def highest_rate(self, guess, seconds):
        """The fastest spell that kept its p99, found to about a tenth of its rate."""
        best, passed, failed, rate = None, None, None, guess
        while not (passed and failed and failed / passed < 1.15):
            spell = await self.spell(rate, seconds, may_give_up=True)
            if spell and spell.p99 > LONGEST_DELAY and spell.cores < 1:  # a stall, and no limit
                spell = await self.spell(rate, seconds, may_give_up=True)
            if spell and spell.p99 <= LONGEST_DELAY:
                best, passed = spell, rate
            else:
                failed = rate
            if passed and failed:
                rate = (passed * failed) ** 0.5
            else:
                rate = rate * 1.6 if passed else rate / 1.6
            require(rate >= 5, True, "some rate keeps the p99")
        return best

    async def settle(self):
        await self._until(lambda: all(each.settled for each in self._ledgers))

    async def _kill(self, rate, seconds, may_give_up):
        """Returns the number of deaths. Each counts from when it was due, even if sent late."""
        started = looked = time.monotonic()
        at, deaths = started, 0
        while (at := at + self._random.expovariate(rate)) < started + seconds:
            if at > (now := time.monotonic()) or deaths % 50 == 0:
                await asyncio.sleep(at - now)
            ledger, report = self._random.choice(self._servers)
            if id := ledger.kill(at):
                report(id)
                deaths += 1
            if may_give_up and now > looked + _HOPELESS / 2:
                looked = now
                if self._behind_by() > _HOPELESS:
                    return None
        await asyncio.sleep(started + seconds - time.monotonic())
        return deaths

    async def _cpu(self):
        return await asyncio.to_thread(cpu_seconds, self._service.programs)  # or events would wait

    def _behind_by(self):
        now = time.monotonic()
        return max(
            max(now - (each.waiting_since() or now), each.respawn_overdue_by(now))
            for each in self._ledgers
        )

    async def _until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            require(time.monotonic() < deadline, True, "every receipt, event and respawn came")
            await asyncio.sleep(0.05)


def play(service, connect, measure):
    """The result of `await measure(hunt)`. It counts only if every instance is whole afterwards."""

    async def session():
        async with asyncio.TaskGroup() as tasks, connect(service, tasks) as servers:
            gc.freeze()  # one process stands for 200, and a collection would stop them all
            hunt = Hunt(service, servers)
            result = await measure(hunt)
            await hunt.settle()
        return result, [ledger for ledger, _ in servers]

    with service.ticking():
        result, ledgers = asyncio.run(session())
    service.catch_up()  # or it would fall into the next trial
    snapshots = service.snapshots()
    for ledger in ledgers:
        ledger.check_against(snapshots[ledger.instance])
    return result
