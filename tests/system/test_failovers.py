"""Failovers of real replicas. The fault harness plays a whole fleet through them too."""

import os
import signal
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
import redis
from spawnworker_admin.app import create_app
from sqlalchemy import text

from spawnworker.errors import Unavailable
from spawnworker.local.embedded import start_redis
from spawnworker.local.folder import LOOPBACK, DataFolder, free_port
from spawnworker.local.programs import redis_program
from spawnworker.local.supervisor import Child, Supervisor
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.health import health
from spawnworker.settings import Settings
from spawnworker.store import redis_keys as keys
from spawnworker.store.database import ask, connect, transaction
from spawnworker.store.pulse import Pulse
from tests import failovers
from tests.failovers import MovableAddress, follow, on_port, port_of
from tests.servers import SPAWNWORKER, eventually, pgbouncer, running_servers
from tests.worker.conftest import Fleet


def test_pools_leave_a_standby_and_a_former_primary(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("spawnworker.store.watchdog.PATIENCE_SECONDS", 0.1)

    def pool(url):
        return connect(settings.model_copy(update={"database_url": url}))

    def serving_port(engine):
        with transaction(engine, snapshot=True) as connection:
            return connection.scalar(text("SELECT inet_server_port()"))

    with tempfile.TemporaryDirectory() as folder, running_servers() as servers:
        os.chmod(folder, 0o711)  # noqa: PTH101
        old, new = servers.new_database(), on_port(servers.database_url, free_port())
        primary, ports = servers.supervisor.children[0], (port_of(old), port_of(new))
        failovers.start_standby(servers.supervisor, primary, old, Path(folder, "data"), ports[1])
        with closing(MovableAddress(ports[1])) as address, pgbouncer(old, tmp_path) as pooled:
            moved_url = on_port(old, address.port)
            web = create_app(settings.model_copy(update={"database_url": moved_url})).test_client()
            assert web.get("/readyz").status_code == 503  # it leads to the standby
            address.target = ports[0]
            assert web.get("/readyz").status_code == 200
            moved, lone, behind_pooler = pool(moved_url), pool(moved_url), pool(pooled)
            several = pool(on_port(old, f"{ports[1]},{LOOPBACK}:{ports[0]}"))
            pools = (moved, lone, behind_pooler, several, hanging := pool(moved_url))
            assert {*map(serving_port, pools)} == {ports[0]}
            ask(moved, "UPDATE deployment SET attended_at = 7")

            # Promoted without warning, the replica leaves the former primary's commits hanging.
            failovers.promote(new)
            address.target = ports[1]
            with pytest.raises(Unavailable), transaction(hanging) as connection:
                connection.execute(text("UPDATE deployment SET attended_at = 8"))
            assert serving_port(hanging) == ports[1]

            address.target = ports[0]
            failovers.fence(old)
            assert web.get("/readyz").status_code == 503
            with pytest.raises(Unavailable, match="read-only"):
                serving_port(behind_pooler)
            address.target = ports[1]
            assert {*map(serving_port, (moved, several))} == {ports[1]}
            assert ask(lone, "SELECT inet_server_port(), attended_at FROM deployment") == [
                (ports[1], 7)
            ]
            assert web.get("/readyz").status_code == 200


@pytest.fixture
def two_redises(tmp_path):
    """A supervisor, whose first two children they are, and their URLs."""
    with Supervisor() as supervisor:
        old = start_redis(supervisor, DataFolder(tmp_path))
        new = on_port(old, free_port())
        failovers.start_redis_like(supervisor, supervisor.children[0], old, port_of(new))
        yield supervisor, old, new


@pytest.mark.parametrize("frozen", [False, True])
def test_connections_and_subscriptions_leave_a_former_redis(settings, two_redises, frozen):
    supervisor, old, new = two_redises
    with closing(MovableAddress(port_of(old))) as address:
        backend = Backend(settings.model_copy(update={"redis_url": on_port(old, address.port)}))
        subscription = backend.redis.pubsub()
        subscription.subscribe(backend.redis.key(keys.NEWS))
        Pulse(backend.redis).beat()
        if frozen:
            supervisor.children[0].process.send_signal(signal.SIGSTOP)
        else:
            follow(old, on_port(old, free_port()))
        assert ("can't be reached" if frozen else "read-only replica") in health(backend).trouble
        address.target = port_of(new)
        Pulse(backend.redis).beat()
        assert health(backend).beating

        def is_heard():
            with suppress(redis.ConnectionError):
                subscription.get_message()
            return redis.Redis.from_url(new).publish(backend.redis.key(keys.NEWS), "")

        eventually(is_heard)
        backend.db.dispose()


def test_spawning_goes_on_when_sentinel_replaces_a_dead_primary(own_backend, two_redises, tmp_path):
    supervisor, old, new = two_redises
    follow(old, None)
    follow(new, old)
    eventually(lambda: redis.Redis.from_url(new).info()["master_link_status"] == "up")
    password, port = redis.connection.parse_url(old)["password"], free_port()
    (tmp_path / "sentinel.conf").write_text(
        f"bind {LOOPBACK}\nport {port}\nrequirepass watch\n"
        f"sentinel monitor spawns {LOOPBACK} {port_of(old)} 1\n"
        f"sentinel auth-pass spawns {password}\n"
        "sentinel down-after-milliseconds spawns 1000\nsentinel failover-timeout spawns 5000\n"
    )
    command = [redis_program(), tmp_path / "sentinel.conf", "--sentinel"]
    sentinel = supervisor.start(Child("sentinel", command, tmp_path / "sentinel.log"))
    sentinel.wait_until(lambda: "+slave" in sentinel.log.read_text())
    places = f"{LOOPBACK}:{free_port()},{LOOPBACK}:{port}"  # the first is down
    urls = {
        "DATABASE_URL": own_backend.settings.database_url,
        "REDIS_URL": f"redis+sentinel://:{password}@{places}/spawns/2?sentinel_password=watch",
    }
    for name, *options in (["worker", "--processes=1"], ["beat"]):
        command, log = [SPAWNWORKER, name, *options], tmp_path / f"{name}.log"
        supervisor.start(Child(name, command, log, signal.SIGKILL, {"env": os.environ | urls}))
    fleet, watching = Fleet(own_backend), Backend(Settings(**urls))

    def spawns(game):
        fleet.start(game, 1)
        eventually(lambda: health(watching).trouble is None and not health(watching).overdue)

    eventually(lambda: health(watching).workers)  # nothing is due, so beat has sent no tick
    spawns("before")
    supervisor.children[0].process.kill()
    spawns("after")
    assert fleet.live() == 4
    assert redis.Redis.from_url(new).info()["role"] == "master"
    watching.db.dispose()
