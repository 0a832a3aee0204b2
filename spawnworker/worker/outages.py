"""Logs an outage when it begins and when it ends, rather than ten times a second."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kombu.exceptions import OperationalError

from spawnworker.errors import Unavailable
from spawnworker.store.redis_keys import reaching_redis

log = logging.getLogger(__name__)


class Outages:
    def __init__(self) -> None:
        self._ongoing = False

    @contextmanager
    def endured(self) -> Iterator[None]:
        """Leaves the block if a server is out of reach."""
        try:
            with reaching_redis():
                yield
        except (Unavailable, OperationalError) as error:
            if not self._ongoing:
                log.warning("Ticks are failing: %s", error)
            self._ongoing = True
        else:
            if self._ongoing:
                log.info("Ticks are going through again")
            self._ongoing = False
