"""Logs an outage when it begins and when it ends, rather than ten times a second."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kombu.exceptions import OperationalError

from spawnworker.errors import Unavailable
from spawnworker.store.redis_keys import reaching_redis

log = logging.getLogger(__name__)


class Outages:
    def __init__(self, what: str = "Ticks") -> None:
        self._what = what
        self._ongoing = False

    @contextmanager
    def endured(self) -> Iterator[None]:
        """Leaves the block if a server is out of reach."""
        try:
            with reaching_redis():
                yield
        except (Unavailable, OperationalError) as error:
            if not self._ongoing:
                log.warning("%s are failing: %s", self._what, error)
            self._ongoing = True
        else:
            if self._ongoing:
                log.info("%s are going through again", self._what)
            self._ongoing = False
