"""The data folder: what `up` keeps from one run to the next."""

import errno
import fcntl
import json
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spawnworker.errors import Conflict, Invalid

LOOPBACK = "127.0.0.1"


def free_port(wanted: int = 0, host: str = LOOPBACK) -> int:
    """`wanted` if nothing listens there, else raises OSError. For 0, any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, wanted), family=family) as listener:
        return int(listener.getsockname()[1])


def require_free_port(port: int, host: str = LOOPBACK) -> None:
    try:
        free_port(port, host)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(f"Port {port} is already in use. Choose another with --port.") from None
        raise Invalid(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def write_private(path: Path, text: str) -> None:
    """Replaces a file in one step, readable by its owner alone from the start."""
    draft = path.with_name(f".{path.name}.new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._kept_in = self.path / "secrets.json"
        try:
            if not self.path.exists():
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.path / ".gitignore").write_text("*\n")  # it will hold passwords
            (self.path / "logs").mkdir(mode=0o700, exist_ok=True)
            (self.path / "up.lock").touch(mode=0o600)
        except OSError as error:
            raise Invalid(f"Cannot keep data in {path}: {error.strerror}.") from None

    @contextmanager
    def claimed(self) -> Iterator[int]:
        """Keeps a second `up` out. Yields a lock, to be held while any child of this one runs."""
        with (
            (self.path / "up.lock").open("a") as own,
            (self.path / "children.lock").open("a") as children,
        ):
            # The children of an `up` that was killed take a moment to stop.
            for lock, patience in ((own, 0), (children, 30)):
                deadline = time.monotonic() + patience
                while not _locked(lock.fileno()):
                    if time.monotonic() >= deadline:
                        raise Conflict(
                            f"Another `spawnworker up` is already running on {self.path}. "
                            "Stop it, or choose another folder with --data."
                        )
                    time.sleep(0.1)
            yield children.fileno()

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def recall(self, name: str) -> str | None:
        return self._kept().get(name)

    def keep(self, name: str, value: str) -> str:
        write_private(self._kept_in, json.dumps({**self._kept(), name: value}, indent=2))
        return value

    def secret(self, name: str) -> str:
        return self.recall(name) or self.keep(name, secrets.token_hex(24))

    def port(self, name: str) -> int:
        """The same port as last time, if it is free, so that saved URLs go on working."""
        try:
            port = free_port(int(self.recall(name) or 0))
        except OSError:
            port = free_port()
        self.keep(name, str(port))
        return port

    def _kept(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._kept_in.read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError) as error:
            raise Invalid(f"Cannot read {self._kept_in}: {error}") from None


def _locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
