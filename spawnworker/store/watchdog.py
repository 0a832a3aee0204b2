"""Frees connections that hang on a former primary.

A server that is frozen, or that waits for the very replica that has replaced it, never answers and
never hangs up. It cannot be told from a slow statement, except by asking where the URL leads now.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import psycopg
from sqlalchemy import Engine, event

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.5
# No two servers share it, and a server keeps it for as long as its connections last.
WHICH_SERVER = "extract(epoch FROM pg_postmaster_start_time())::text"


class Watchdog:
    """Watches one pool. Its thread runs only while the pool is in use."""

    def __init__(self, engine: Engine, connect_args: Mapping[str, Any]) -> None:
        self._connect_args = connect_args
        self._lock = threading.Lock()
        self._servers: dict[psycopg.Connection[Any], str] = {}
        self._in_use_since: dict[object, float] = {}
        self._is_watching = False
        event.listen(engine, "checkout", self._on_checkout)
        event.listen(engine, "checkin", self._on_checkin)
        event.listen(engine, "close", self._on_close)

    def note(self, driver: psycopg.Connection[Any], server: str) -> None:
        with self._lock:
            self._servers[driver] = server

    def _on_checkout(self, driver: object, entry: object, proxy: object) -> None:
        with self._lock:
            self._in_use_since[entry] = time.monotonic()
            was_watching, self._is_watching = self._is_watching, True
        if not was_watching:
            threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def _on_checkin(self, driver: object, entry: object) -> None:
        with self._lock:
            self._in_use_since.pop(entry, None)

    def _on_close(self, driver: psycopg.Connection[Any], entry: object) -> None:
        with self._lock:
            self._servers.pop(driver, None)

    def _watch(self) -> None:
        while True:
            time.sleep(PATIENCE_SECONDS)
            with self._lock:
                if not self._in_use_since:
                    self._is_watching = False
                    return
                longest = time.monotonic() - min(self._in_use_since.values())
            if longest > PATIENCE_SECONDS and self._servers and (primary := self._find_primary()):
                self._hang_up_on_others(primary)

    def _find_primary(self) -> str | None:
        options = {**self._connect_args, "target_session_attrs": "read-write", "connect_timeout": 2}
        with suppress(psycopg.Error), psycopg.connect(**options, autocommit=True) as fresh:
            return str(fresh.execute(f"SELECT {WHICH_SERVER}").fetchall()[0][0])
        return None

    def _hang_up_on_others(self, primary: str) -> None:
        """Unlike closing a socket, shutting it down is safe while another thread reads it."""
        with self._lock:
            for driver in [each for each, server in self._servers.items() if server != primary]:
                del self._servers[driver]
                log.warning("Left a connection to a former primary of PostgreSQL")
                with (
                    suppress(OSError, psycopg.Error),
                    socket.socket(fileno=os.dup(driver.fileno())) as own,
                ):
                    own.shutdown(socket.SHUT_RDWR)
