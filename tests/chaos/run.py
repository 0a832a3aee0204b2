"""One run: start everything, let the bots play through the faults, and hand over what they saw."""

import random
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from spawnworker.local.supervisor import Supervisor
from tests.chaos import clocks, game, network
from tests.chaos.books import close_books
from tests.chaos.bots import Bots
from tests.chaos.calls import Caller
from tests.chaos.cluster import PROGRAMS, WORKERS, Cluster
from tests.chaos.faults import FAULTS
from tests.chaos.rounds import deal

PATIENCE_SECONDS = 90
_MIXED_SECONDS = 5  # for which the bots play after each step of an upgrade


class Stuck(Exception):
    """It did not recover by itself."""


@dataclass
class Plan:
    seed: int = 1
    faults: int = 0  # each kind comes once at least
    instances: int = 12
    only: str = ""  # text that the name of each kind must hold
    outage_seconds: float = 30
    stalled_seconds: float | None = None
    unfenced: bool = False
    upgrade_from: str | None = None  # the Python of an earlier release's environment


@dataclass
class Tally:
    faults: Counter = field(default_factory=Counter)
    # For each process that a fault aimed to hit in a transaction, whether it did.
    caught: list[bool] = field(default_factory=list)
    # Seconds from a round's end until every scene had spawned, and every worker had ticked.
    resumed: list[float] = field(default_factory=list)
    rejoined: list[float] = field(default_factory=list)
    failed_over: list[float] = field(default_factory=list)  # `resumed`, of the rounds with one
    upgraded: list[float] = field(default_factory=list)  # the same, after each step of an upgrade
    # Seconds from the start of a lasting freeze or cut until every scene had spawned.
    taken_over: list[float] = field(default_factory=list)


class Run:
    def __init__(self, plan, folder, say=print):
        self.plan, self._folder, self._say = plan, folder, say
        self.random, self.tally = random.Random(plan.seed), Tally()
        self.afterwards = ExitStack()  # what to do once the present round has recovered

    @contextmanager
    def started(self):
        """Everything runs, and the bots are ready."""
        plan = self.plan
        # The whole feed is counted in the end, and the clock jumps by days in a long run.
        settings = {"feed_hours": 24 * 365, "stalled_seconds": plan.stalled_seconds or ""}
        module = "tests.chaos.unfenced" if plan.unfenced else "spawnworker"
        with Supervisor() as supervisor:
            self.cluster = Cluster(
                supervisor,
                self._folder,
                worker_module=module,
                earlier=plan.upgrade_from,
                **settings,
            )
            caller = Caller(self.cluster.url, self.cluster.token, self.cluster.clock)
            self.bots = Bots(caller, plan.instances, plan.seed, plain=bool(plan.upgrade_from))
            with closing(self.cluster), closing(self.bots), closing(caller.http):
                self._await(self.cluster.web_is_down, "no answer came from")
                self.bots.set_up()
                yield

    def play(self):
        """What the bots saw is in their journal afterwards, even if it raises Stuck."""
        rounds = list(deal(self._possible_kinds(), self.plan.faults, self.random))
        if self.plan.upgrade_from:
            self._upgrade()
        with self.bots.following():
            with self.bots.playing():
                self._await_recovery()
                for faults in rounds:
                    with self.afterwards:
                        self._play_round(faults)
            # The last respawn timers run out, and every shard is worked after that.
            self._await_spawning(self.cluster.clock.now() + game.WOLF_RESPAWN_SECONDS)
            with suppress(Stuck):  # the checker tells of it
                self._await(self.bots.lingering, "")
            self.bots.journal.lingering = self.bots.lingering()
        self.bots.read_final_state()
        close_books(self.cluster, self.bots, from_the_start=not self.plan.upgrade_from)

    def await_takeover(self):
        moment, stopped = self.cluster.clock.now(), self.bots.stopped()
        silent = partial(self.bots.silent_since, moment, but=stopped)
        self.tally.taken_over.append(self._await(silent, "nobody took over"))

    def _upgrade(self):
        """As the manual says, while the bots play: migrate, restart web and a worker, then all."""
        first = ("web", self.random.choice(list(WORKERS)))
        others = [[name] for name in PROGRAMS if name not in first]
        steps = {"migrated": self.cluster.migrate_to_this_release} | {
            f"restarted {' and '.join(names)}": partial(self.cluster.restart_on_this_release, names)
            for names in (first, *self.random.sample(others, len(others)))
        }
        with self.bots.following(), self.bots.playing():
            self._await_spawning(self.cluster.clock.now() + _MIXED_SECONDS)
            for done, step in steps.items():
                step()
                resumed = self._await_spawning(self.cluster.clock.now())
                self.tally.upgraded.append(resumed)
                self._say(f"Upgrading: {done}, and spawning after {resumed:.1f} s")
                self._await_spawning(self.cluster.clock.now() + _MIXED_SECONDS)
        self.bots.plain = False
        self.bots.save(game.BOARS[0])

    def _possible_kinds(self):
        lacking = {
            "namespaces": None if network.is_permitted() else "it takes root and iproute2",
            "libfaketime": None if clocks.LIBRARY else "libfaketime is not installed",
        }
        kinds = []
        for kind in (kind for kind in FAULTS if self.plan.only in kind.name):
            if why := lacking.get(kind.needs):
                self._say(f'Left out: "{kind.name}", since {why}.')
            else:
                kinds.append(kind)
        return kinds

    def _play_round(self, faults):
        started = time.monotonic()
        with ExitStack() as lasting:
            for fault in faults:
                lasting.enter_context(fault.happening(self))
                self.tally.faults[fault.name] += 1
            time.sleep(self.random.uniform(0.2, 1))
        resumed, rejoined = self._await_recovery()
        self.bots.follow_afresh()
        self.tally.resumed.append(resumed)
        self.tally.rejoined.append(rejoined)
        if any(fault.is_failover for fault in faults):
            self.tally.failed_over.append(resumed)
        self._say(
            f"{self.tally.faults.total():5} faults; {time.monotonic() - started:4.1f} s in all, "
            f"spawning after {resumed:4.1f} s, every worker after {rejoined:4.1f} s: "
            f"{'; '.join(fault.name for fault in faults)}"
        )

    def _await_recovery(self):
        ended = time.time()
        resumed = self._await_spawning(self.cluster.clock.now())
        self._await(lambda: self.cluster.workers_silent_since(ended), "no tick was completed by")
        return resumed, time.time() - ended

    def _await_spawning(self, moment):
        return self._await(lambda: self.bots.silent_since(moment), "nothing spawned in")

    def _await(self, missing, complaint):
        """Returns how many seconds it took until nothing was missing."""
        started = time.monotonic()
        while left := missing():
            if child := self.cluster.crashed():
                raise Stuck(f"{child.name} ended by itself. {child.last_words()}")
            if time.monotonic() > started + PATIENCE_SECONDS:
                raise Stuck(f"For {PATIENCE_SECONDS} s, {complaint} {left}")
            time.sleep(0.05)
        return time.monotonic() - started
