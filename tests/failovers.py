"""Replicas of the real servers, and an address that can be moved from one server to another."""

import os
import selectors
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

from spawnworker.local.folder import LOOPBACK
from spawnworker.local.supervisor import Child
from tests.servers import eventually


class MovableAddress:
    """Forwards new connections to the port `target`. As with DNS, open ones stay where they are."""

    def __init__(self, target, *other_hosts):
        self.target = target
        self.client_ports = {}  # by the port that the server sees
        first = socket.create_server((LOOPBACK, 0))
        self.port = first.getsockname()[1]
        self._listeners = [first, *(socket.create_server((h, self.port)) for h in other_hosts)]
        self._open = True
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._open = False

    def _accept(self):
        with selectors.DefaultSelector() as selector:
            for listener in self._listeners:
                selector.register(listener, selectors.EVENT_READ)
            while self._open:
                for ready, _ in selector.select(0.2):
                    client, _ = ready.fileobj.accept()
                    threading.Thread(target=self._forward, args=[client], daemon=True).start()
        for listener in self._listeners:
            listener.close()

    def _forward(self, client):
        with (
            client,
            suppress(OSError),
            socket.create_connection((LOOPBACK, self.target)) as server,
            selectors.DefaultSelector() as selector,
        ):
            self.client_ports[server.getsockname()[1]] = client.getpeername()[1]
            for source, sink in ((client, server), (server, client)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(source, selectors.EVENT_READ, sink)
            while self._open:
                for ready, _ in selector.select(1):
                    if not (data := ready.fileobj.recv(65536)):
                        return
                    ready.data.sendall(data)


def port_of(url):
    return urlsplit(url).port


def on_port(url, port):
    return url.replace(f":{port_of(url)}/", f":{port}/")


def sql(url, *statements):
    """The first value of the last statement, if it has one."""
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return next(iter(cursor.fetchone() or ()), None) if cursor.description else None


def start_standby(supervisor, primary, url, data, port):
    """A synchronous streaming replica of the child `primary`. Its user must reach `data`."""
    options = {name: value for name, value in primary.options.items() if name != "pass_fds"}
    data.mkdir(mode=0o700)
    os.chown(data, options.get("user", -1), options.get("group", -1))
    copying = ["-D", data, "-d", url, "-R", "-c", "fast", "--no-sync", "--no-manifest"]
    program = Path(primary.command[0]).with_name("pg_basebackup")
    subprocess.run([program, *copying], check=True, capture_output=True, **options)
    with (data / "postgresql.auto.conf").open("a") as settings:
        print("fsync = off", file=settings)  # only while it starts, which flushes every file
    command = [*primary.command]
    for option, value in (("-D", data), ("-p", str(port))):
        command[command.index(option) + 1] = value
    log = primary.log.with_name(f"postgres-{port}.log")
    standby = supervisor.start(Child(primary.name, command, log, signal.SIGQUIT, options))
    standby.wait_until(lambda: sql(url, "SELECT state = 'streaming' FROM pg_stat_replication"))
    sql(on_port(url, port), "ALTER SYSTEM RESET fsync", "SELECT pg_reload_conf()")
    sql(url, "ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()")
    standby.wait_until(lambda: sql(url, "SELECT sync_state = 'sync' FROM pg_stat_replication"))
    # Commits begin to wait for it once the checkpointer has read the setting.
    written = sql(url, "CHECKPOINT", "SELECT pg_current_wal_flush_lsn()")
    standby.wait_until(
        lambda: sql(url, f"SELECT flush_lsn >= '{written}' FROM pg_stat_replication")
    )
    return standby


def fence(url):
    """Makes a primary read-only, and ends its open transactions. Idle connections stay open."""
    sql(url, "ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
    eventually(lambda: sql(url, "SHOW default_transaction_read_only") == "on")
    sql(
        url,
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
        "WHERE xact_start IS NOT NULL AND application_name = 'spawnworker'",
    )


def promote(url):
    def asked():
        with suppress(psycopg.OperationalError):
            return sql(url, "SELECT pg_promote()")

    eventually(asked)


def start_redis_like(supervisor, primary, url, port):
    """Another server with the settings of the child `primary`. It leads until told to follow."""
    command = [*primary.command, "--port", str(port), "--dbfilename", f"{port}.rdb"]
    log = primary.log.with_name(f"redis-{port}.log")
    other = supervisor.start(Child(primary.name, command, log, options=primary.options))
    other.wait_until(lambda: redis_answers(on_port(url, port)))
    return other


def follow(url, primary_url):
    """Makes a Redis the replica of another, or with None a primary. Its clients stay connected."""
    with redis.Redis.from_url(url) as server:
        server.config_set("masterauth", urlsplit(url).password)
        server.config_set("repl-diskless-sync-delay", 0)
        server.replicaof(*((LOOPBACK, port_of(primary_url)) if primary_url else ("NO", "ONE")))


def redis_answers(url):
    with (
        suppress(redis.RedisError),
        redis.Redis.from_url(url, socket_timeout=5, retry=None) as server,
    ):
        return server.ping()
