"""PostgreSQL and Redis as children of this process: on loopback, behind generated passwords."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from spawnworker.errors import Unavailable
from spawnworker.local import programs
from spawnworker.local.folder import LOOPBACK, DataFolder, write_private
from spawnworker.local.supervisor import Child, Supervisor

_USER = "spawnworker"
_DATABASE = "postgres"  # the one that initdb makes

# Durability is left on, as PostgreSQL ships. To tune these, use ALTER SYSTEM.
_POSTGRES_TUNING = """
shared_buffers = 512MB
max_connections = 200
max_wal_size = 4GB
random_page_cost = 1.1
autovacuum_naptime = 10s
jit = off
log_checkpoints = off
"""


def start_postgres(supervisor: Supervisor, folder: DataFolder) -> str:
    """Returns the server's URL once it answers."""
    data = folder.path / "postgres"
    account = _postgres_account(data)
    password = folder.secret("postgres_password")
    version = data / "PG_VERSION"
    binaries = programs.postgres_folder(
        int(version.read_text()) if version.exists() else None, account
    )
    if not version.exists():
        _create_cluster(binaries, data, password, account)
    port = folder.port("postgres_port")
    path, options = _reaching(data, account)
    listen = ["-h", LOOPBACK, "-p", str(port), "-k", ""]
    child = Child(
        "postgres",
        [binaries / "postgres", "-D", path, *listen],
        folder.log("postgres"),
        stop_signal=signal.SIGINT,  # does not wait for clients to leave
        options=options,
    )
    url = f"postgresql://{_USER}:{password}@{LOOPBACK}:{port}/{_DATABASE}"
    supervisor.start(child).wait_until(lambda: _postgres_answers(url))
    return url


def start_redis(supervisor: Supervisor, folder: DataFolder) -> str:
    """Returns the server's URL once it answers. It saves nothing: PostgreSQL holds the truth."""
    password, port = folder.secret("redis_password"), folder.port("redis_port")
    config = folder.path / "redis.conf"
    write_private(config, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
    child = Child(
        "redis",
        [programs.redis_program(), config],
        folder.log("redis"),
        options={"cwd": folder.path, "env": {**os.environ, "LC_ALL": "C"}},
    )
    url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    supervisor.start(child).wait_until(lambda: _redis_answers(url))
    return url


def _postgres_account(data: Path) -> dict[str, Any]:
    """Popen's options for running PostgreSQL, which refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    if data.exists() and (status := data.stat()).st_uid != 0:
        return {"user": status.st_uid, "group": status.st_gid, "extra_groups": []}
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    account = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
    for path in (data, *data.rglob("*")) if data.exists() else ():  # a copy that root made
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    return account


def _reaching(data: Path, account: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A path by which that account reaches `data`, and the Popen options that go with it."""
    # PG* variables are meant for the user's own servers.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    options = {**account, "cwd": "/", "env": {**environment, "LC_ALL": "C"}}
    if not account or sys.platform != "linux":
        return str(data), options
    # An open descriptor leads past folders such as /root, and nobody's permissions are widened.
    descriptor = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
    return f"/proc/self/fd/{descriptor}", {**options, "pass_fds": [descriptor]}


def _create_cluster(binaries: Path, data: Path, password: str, account: dict[str, Any]) -> None:
    """Builds it under another name, so that an interrupted start leaves no half of one."""
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    path, options = _reaching(draft, account)
    with tempfile.NamedTemporaryFile("w") as password_file:
        print(password, file=password_file, flush=True)
        for owned in (draft, password_file.name) if account else ():
            os.chown(owned, account["user"], account["group"])
        sign_in = ["-U", _USER, "-A", "scram-sha-256", "--pwfile=/dev/stdin"]
        with Path(password_file.name).open() as given:
            result = subprocess.run(
                [binaries / "initdb", "-D", path, "-E", "UTF8", "--locale=C", *sign_in],
                stdin=given,
                capture_output=True,
                text=True,
                **options,
            )
    if result.returncode:
        cause = " ".join(result.stderr.split())
        raise Unavailable(f"Could not create a database in {data}: {cause}")
    with (draft / "postgresql.conf").open("a") as config:
        config.write(_POSTGRES_TUNING)
    draft.rename(data)


def _postgres_answers(url: str) -> bool:
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.OperationalError:
        return False
    return True


def _redis_answers(url: str) -> bool:
    try:
        with redis.Redis.from_url(url, socket_timeout=5, retry=Retry(NoBackoff(), 0)) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False
