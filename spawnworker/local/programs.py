"""Finds PostgreSQL and Redis on PATH, or installs conda-forge's builds into a cache."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from spawnworker.errors import Unavailable
from spawnworker.settings import OLDEST_POSTGRES

_INSTALLED_POSTGRES = 18
_OLDEST_REDIS = 7


def postgres_folder(major: int | None, account: dict[str, Any]) -> Path:
    """The folder of `postgres` and `initdb`. Existing data needs the `major` that wrote it."""
    if found := shutil.which("postgres"):
        folder = Path(found).resolve().parent
        version = _major_version(folder / "postgres", account)
        suits = version == major if major else version >= OLDEST_POSTGRES
        if suits and _major_version(folder / "initdb", account) == version:
            return folder
    major = major or _INSTALLED_POSTGRES
    return installed(f"postgresql-{major}", f"postgresql={major}") / "bin"


def redis_program() -> Path:
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _major_version(Path(found), {}) >= _OLDEST_REDIS:
            return Path(found)
    return installed("redis", f"redis-server>={_OLDEST_REDIS}") / "bin" / "redis-server"


def _major_version(program: Path, account: dict[str, Any]) -> int:
    """0 if the program does not run under that account."""
    try:
        said = subprocess.check_output(
            [program, "--version"], stderr=subprocess.DEVNULL, text=True, cwd="/", **account
        )
    except (OSError, subprocess.CalledProcessError):
        return 0
    number = re.search(r"[ =](\d+)\.\d", said)
    return int(number[1]) if number else 0


def _cache() -> Path:
    if chosen := os.environ.get("SPAWNWORKER_CACHE"):
        return Path(chosen).resolve()
    if os.geteuid() == 0:  # PostgreSQL runs as another user, who cannot read root's home
        return Path("/var/cache/spawnworker")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spawnworker"


def installed(name: str, requirement: str) -> Path:
    """The folder in the cache that holds a conda-forge package."""
    prefix = _cache() / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / "installing.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                print(f"Installing {name} into {prefix} (needed once)", file=sys.stderr)
                asyncio.run(_install(requirement, prefix))
                complete.touch()
    except Exception as error:  # rattler's errors share no narrower base
        cause = str(error).partition("\n")[0]
        raise Unavailable(
            f"Could not install {name} into {prefix}: {cause}. Put it on PATH, choose another "
            "folder with SPAWNWORKER_CACHE, or name running servers in DATABASE_URL and REDIS_URL."
        ) from None
    finally:
        os.umask(umask)
    return prefix


async def _install(requirement: str, prefix: Path) -> None:
    import rattler  # large, and needed only once

    records = await rattler.solve(
        ["conda-forge"],
        [requirement],
        gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=prefix.parent / "packages", show_progress=False
    )
