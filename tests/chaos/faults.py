"""Every kind of fault. Each begins, yields while it lasts, and ends.

The faults of a round begin in the order in which they stand here, and end in the reverse. So
those that need working servers come before those that take the servers away.
"""

import math
import signal
import time
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

from tests import failovers
from tests.chaos import backups, game
from tests.chaos.catching import freeze_in_transaction, ports_of
from tests.chaos.cluster import PROGRAMS, WORKERS, send
from tests.chaos.journal import Span
from tests.servers import eventually

NEAR, FAR = WORKERS
HOUR = 3600


class Fault(NamedTuple):
    name: str
    weight: float
    targets: set[str]  # no two faults of a round share one
    needs: str | None  # "namespaces" or "libfaketime"
    happening: Callable

    @property
    def is_failover(self):
        return "promote" in self.name


FAULTS = []


def fault(name, weight, *targets, needs=None):
    def add(function):
        FAULTS.append(Fault(name, weight, {*targets}, needs, contextmanager(function)))
        return function

    return add


def _catch(run, name, *, children_only=False, for_good=False):
    processes = run.cluster.processes(name)
    if children_only:  # those that do the work, and that the others start again
        processes = [each for each in processes[1:] if not each.children()]
    held_up = for_good or run.random.random() < 0.6
    run.tally.caught.append(freeze_in_transaction(run.cluster, processes, held_up=held_up))
    return processes


@fault("stop an instance, and revive it", 3, "backup")
def stop_and_revive(run):
    name = run.random.choice(sorted(run.bots.journal.instances))
    run.bots.stop(name)
    yield
    run.bots.revive_soon(name)


@fault("abandon an instance that has an idle timeout", 3, "lobby")
def abandon(run):
    run.bots.abandon_an_instance()
    yield


@fault("freeze a worker until its shards are taken over", 0.5, NEAR, "takeover")
def freeze_for_good(run):
    frozen = _catch(run, NEAR, for_good=True)
    run.await_takeover()
    yield
    send(frozen, signal.SIGCONT)


@fault("cut a host off until its shards are taken over", 0.5, FAR, "takeover", needs="namespaces")
def cut_off_for_good(run):
    frozen = _catch(run, FAR, for_good=True)
    with run.cluster.far_host.cut_off():
        send(frozen, signal.SIGCONT)
        run.await_takeover()
        yield


@fault("freeze a worker", 5, NEAR)
def freeze_worker(run):
    frozen = _catch(run, NEAR)
    yield
    send(frozen, signal.SIGCONT)


@fault("kill a worker", 2, NEAR)
def kill_worker(run):
    _catch(run, NEAR)
    run.cluster.kill(NEAR)
    yield
    run.cluster.start(NEAR)


@fault("stop a worker with SIGTERM", 1, NEAR)
def stop_worker(run):
    run.cluster.stop(NEAR)
    yield
    run.cluster.start(NEAR)


@fault("kill a worker's only process, and its courier", 4, FAR)
def kill_process(run):
    send(_catch(run, FAR, children_only=True), signal.SIGKILL)
    yield


@fault("cut a host off", 4, FAR, needs="namespaces")
def cut_off(run):
    frozen = _catch(run, FAR)
    with run.cluster.far_host.cut_off():
        send(frozen, signal.SIGCONT)
        yield


@fault("step the clock of a worker and of beat", 6, "clock", needs="libfaketime")
def skew(run):
    """It stays wrong until the next step."""
    run.cluster.far_clock.set(run.random.choice([-1, 1]) * run.random.choice([3, 600, 30 * HOUR]))
    yield


@fault("run a second beat", 2, "second beat")
def two_beats(run):
    run.cluster.start("second beat")
    eventually(lambda: ports_of(*run.cluster.processes("second beat")))
    yield
    run.cluster.kill("second beat")


@fault("kill beat", 3, "beat")
def kill_beat(run):
    run.cluster.kill("beat")
    yield
    run.cluster.start("beat")


@fault("empty Redis", 8, "redis data")
def empty_redis(run):
    run.cluster.redis.flushall()
    run.cluster.redis.script_flush()
    yield


@fault("kill and restart Redis", 2.5, "redis")
def kill_redis(run):
    run.cluster.kill("redis")
    run.bots.visit_lobby()
    yield
    run.cluster.start("redis")


@fault("kill Redis while a tick is being handed over", 0.8, FAR, "redis")
def fail_acknowledgement(run):
    frozen = run.cluster.processes(FAR)[1:]
    send(frozen, signal.SIGSTOP)
    time.sleep(0.5)  # workers take ticks in turn, so its next one comes
    run.cluster.kill("redis")
    send(frozen, signal.SIGCONT)
    yield
    run.cluster.start("redis")


@fault("promote Redis's replica, with connections left open", 2.5, "redis")
def fail_redis_over(run):
    yield
    run.cluster.promote_redis_replica()


@fault("freeze Redis", 1.5, "redis")
def freeze_redis(run):
    frozen = run.cluster.processes("redis")
    send(frozen, signal.SIGSTOP)
    run.bots.visit_lobby()
    yield
    send(frozen, signal.SIGCONT)


@fault("restore an older backup", 1.2, "backup")
def restore(run):
    undone, now = run.bots.journal.undone, run.cluster.clock.now
    undone.append(Span(now(), math.inf))
    backup = backups.back_up(run.cluster)
    yield
    backups.restore(run.cluster, backup)
    undone[-1] = undone[-1]._replace(end=now())


@fault("save an edit", 8, "game")
def save(run):
    run.bots.save(run.random.choice(game.BOARS))
    yield


@fault("kill web", 2, "web")
def kill_web(run):
    _catch(run, "web", children_only=True)
    run.cluster.kill("web")
    yield
    run.cluster.start("web")


@fault("freeze web", 2, "web")
def freeze_web(run):
    frozen = _catch(run, "web", children_only=True)
    yield
    send(frozen, signal.SIGCONT)


@fault("freeze web for longer than the idle timeout", 0.4, "web")
def freeze_web_for_long(run):
    frozen = run.cluster.processes("web")
    send(frozen, signal.SIGSTOP)
    thaw_at = time.monotonic() + game.IDLE_SECONDS + 1.5
    yield
    time.sleep(max(0, thaw_at - time.monotonic()))
    send(frozen, signal.SIGCONT)


@fault("crash PostgreSQL, and promote its replica", 1.2, "postgres")
def fail_over_after_crash(run):
    run.cluster.start_standby()
    run.cluster.kill("postgres")
    yield
    run.cluster.promote_standby()


@fault("promote PostgreSQL's replica, with connections left open", 1.2, "postgres")
def fail_over_with_fence(run):
    run.cluster.start_standby()
    yield
    failovers.fence(run.cluster.primary_url)
    run.cluster.promote_standby()


@fault("freeze PostgreSQL, and promote its replica", 0.5, "postgres")
def fail_over_after_freeze(run):
    """The former primary stays frozen, with its connections open, until the round is judged."""
    run.cluster.start_standby()
    frozen = run.cluster.processes("postgres")
    send(frozen, signal.SIGSTOP)
    run.afterwards.callback(send, frozen, signal.SIGCONT)
    yield
    run.cluster.promote_standby()
    run.afterwards.callback(run.cluster.kill, "standby")


@fault("crash and restart PostgreSQL", 2.5, "postgres")
def crash_postgres(run):
    run.cluster.kill("postgres")
    yield
    run.cluster.start("postgres")


@fault("keep PostgreSQL and Redis down for long", 0.06, "postgres", "redis")
def stay_down(run):
    run.cluster.stop("postgres", "redis")
    time.sleep(run.plan.outage_seconds)
    yield
    run.cluster.start("postgres", "redis")


_EVERYTHING = ("postgres", "redis", *PROGRAMS)


@fault("kill everything, and start it 6 hours later", 0.8, *_EVERYTHING, needs="libfaketime")
def power_cut(run):
    """The hours pass on the database's clock."""
    run.cluster.kill(*_EVERYTHING)
    yield
    run.cluster.clock.set(run.cluster.clock.ahead + 6 * HOUR)
    run.cluster.start(*_EVERYTHING)
