"""Connections that follow Redis's primary through a failover. Celery's are of this kind too."""

import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any
from weakref import WeakSet

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import MasterDownError, NoPermissionError, OutOfMemoryError, ReadOnlyError
from redis.retry import Retry

from spawnworker.errors import Invalid
from spawnworker.settings import split_sentinel_url

log = logging.getLogger(__name__)

TIMEOUTS = {"socket_timeout": 1, "socket_connect_timeout": 1}
# The one retry replaces a connection that died in the pool.
RETRY_ONCE = Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,))

_all_connections: "WeakSet[_ToPrimary]" = WeakSet()


class ReadOnlyRedis(redis.ConnectionError):
    """The server is a replica. Connecting again may reach the new primary."""


class _ToPrimary(redis.Connection):
    # With Sentinel, it is asked for the address before each connect.
    find_primary: Callable[[], tuple[str, int]] | None = None

    def _connect(self) -> socket.socket:
        if self.find_primary:
            self.host, self.port = self.find_primary()
        _all_connections.add(self)
        return super()._connect()  # type: ignore[no-untyped-call,no-any-return]

    def read_response(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().read_response(*arguments, **options)
        except (ReadOnlyError, MasterDownError):
            self._hang_up_all()
            self.disconnect()  # type: ignore[no-untyped-call]
            raise ReadOnlyRedis("It is a read-only replica. Name the primary.") from None
        except redis.TimeoutError:
            if self._sock is None:  # it gave up on an answer, and was not just waiting for news
                self._hang_up_all()
            raise
        except (NoPermissionError, OutOfMemoryError) as error:
            _warn_once(str(error).partition(" script:")[0])
            raise

    def _hang_up_all(self) -> None:
        """A subscription asks nothing, so it would stay on the former primary and hear nothing.

        Unlike closing a socket, shutting it down is safe while another thread reads it.
        """
        for other in list(_all_connections):
            if (other.pid, other.host, other.port) == (os.getpid(), self.host, self.port):
                with suppress(OSError):
                    if own := other._sock:
                        own.shutdown(socket.SHUT_RDWR)


class _ToPrimaryOverTls(_ToPrimary, redis.SSLConnection):
    pass


@cache
def _warn_once(refusal: str) -> None:
    """Callers go on without Redis where they can, which would hide a refusal that lasts."""
    log.warning("Redis refuses what Spawnworker needs. Run `spawnworker doctor`. %s", refusal)


@cache
def connection_options(url: str) -> dict[str, Any]:
    """What the URL says, as the arguments of a redis-py pool."""
    watched = split_sentinel_url(url)
    try:
        options: dict[str, Any] = parse_url(watched.plain_url if watched else url)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise Invalid(f"REDIS_URL: {error}") from None
    over_tls = options.pop("connection_class", None) is redis.SSLConnection
    if options.get("ssl_cert_reqs") == "none":
        options["ssl_check_hostname"] = False
    kind: type[_ToPrimary] = _ToPrimaryOverTls if over_tls else _ToPrimary
    if watched:
        sign_in = {part: options.pop(f"sentinel_{part}", None) for part in ("username", "password")}
        tls = {name: value for name, value in options.items() if name.startswith("ssl_")}
        sentinel = redis.Sentinel(
            watched.sentinels,
            sentinel_kwargs={**TIMEOUTS, **sign_in, **tls, "ssl": over_tls, "retry": RETRY_ONCE},
        )
        ask = staticmethod(partial(sentinel.discover_master, watched.service))
        kind = type("ThroughSentinel", (kind,), {"find_primary": ask})
    return {**options, "connection_class": kind}
