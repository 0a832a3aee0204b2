"""Starts programs, restarts those that die, and leaves none behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from spawnworker.errors import Unavailable
from spawnworker.local import janitor

_STARTUP_SECONDS = 120  # long enough for PostgreSQL to recover from a crash
_RESTART_SECONDS = 1
LARGEST_LOG = 10_000_000
_OLDER_LOGS = 3


@dataclass
class Child:
    """A program that runs in a process group of its own."""

    name: str
    command: Sequence[str | Path]
    log: Path
    stop_signal: signal.Signals = signal.SIGTERM
    options: dict[str, Any] = field(default_factory=dict)  # for Popen
    process: subprocess.Popen[bytes] = field(init=False)
    started_at: float = field(init=False)

    def start(self) -> None:
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self.options,
            )
        self.started_at = time.monotonic()

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while not ready():
            if self.has_ended() or time.monotonic() > deadline:
                raise Unavailable(f"{self.name} did not start. {self.last_words()}")
            time.sleep(0.05)

    def rotate_log(self) -> None:
        """Copies and empties a large log, since the program keeps its file open."""
        with suppress(OSError):  # a full disk or a deleted log must not stop the supervisor
            if self.log.stat().st_size > LARGEST_LOG:
                older = [Path(f"{self.log}.{number}") for number in range(1, _OLDER_LOGS + 1)]
                for newer, target in reversed(list(pairwise(older))):
                    if newer.exists():
                        newer.replace(target)
                with self.log.open("r+b") as log, older[0].open("wb") as copy:
                    shutil.copyfileobj(log, copy)
                    log.truncate(0)

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return f"{self.log} ends with: {' '.join(lines[-3:])}"


class Supervisor:
    """A context manager. Children stop in the reverse of the order in which they started."""

    def __init__(self, *, held_until_clean: Sequence[int] = ()) -> None:
        """The descriptors `held_until_clean` stay open, even after a SIGKILL, until all is over."""
        self.children: list[Child] = []
        self._held = held_until_clean
        self._janitor = self._start_janitor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children[::-1]:
            self.stop(child)
        self._janitor.communicate()

    def start(self, child: Child) -> Child:
        child.start()
        self.children.append(child)
        self._tell_janitor()
        return child

    def stop(self, child: Child) -> None:
        if child.has_ended():
            janitor.signal_group(child.process.pid, signal.SIGKILL)
        else:
            janitor.stop_group(
                child.process.pid, child.stop_signal, child.has_ended, janitor.PATIENCE_SECONDS
            )
        child.process.wait()
        self.children.remove(child)
        self._tell_janitor()

    def revive(self) -> Iterator[Child]:
        """Restarts the children that have died, and yields each."""
        if self._janitor.poll() is not None:
            self._janitor = self._start_janitor()
            self._tell_janitor()
        for child in self.children:
            if child.has_ended() and time.monotonic() > child.started_at + _RESTART_SECONDS:
                janitor.signal_group(child.process.pid, signal.SIGKILL)  # its own children
                child.start()
                self._tell_janitor()
                yield child

    def _start_janitor(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", janitor.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=self._held,
        )

    def _tell_janitor(self) -> None:
        assert self._janitor.stdin
        running = [(child.process.pid, child.stop_signal) for child in self.children]
        with suppress(BrokenPipeError):  # `revive` will start another
            os.write(self._janitor.stdin.fileno(), json.dumps(running).encode() + b"\n")
