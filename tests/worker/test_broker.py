"""What beat and the workers assume of Celery, kombu and redis-py."""

import socket
from contextlib import suppress

import pytest
from kombu.exceptions import OperationalError

from spawnworker.errors import Unavailable
from spawnworker.store import redis_keys as keys
from spawnworker.store.redis_keys import connect_redis, require_redis
from spawnworker.worker.app import TICK, create_app, send


def naming(settings, url):
    return settings.model_copy(update={"redis_url": url})


def send_tick(settings):
    send(create_app(settings), TICK, keys.COMMON_QUEUE)


@pytest.mark.parametrize(
    "spelling",
    [
        "redis://:{password}@{place}/3",
        "redis://:{password}@{place}?db=4",
        "redis://{place}/5?password={password}&health_check_interval=9",
        "redis://o%40d:p%40ss%2F%25%3A@{place}/6",
    ],
)
def test_celery_reaches_the_same_database_as_our_own_client(settings, spelling):
    """Or beat would never see a tick waiting, and they would pile up."""
    with connect_redis(settings) as redis:
        redis.execute_command("ACL", "SETUSER", "o@d", "on", ">p@ss/%:", "~*", "+@all")
        server = redis.get_connection_kwargs()
    url = spelling.format(password=server["password"], place=f"{server['host']}:{server['port']}")
    send_tick(naming(settings, url))
    with connect_redis(naming(settings, url)) as redis:
        assert redis.llen(keys.COMMON_QUEUE) == 1
        assert all(key.decode().startswith(keys.PREFIX) for key in redis.scan_iter())
        redis.flushdb()


def test_an_ipv6_address_reaches_kombu_whole(settings):
    broker = create_app(naming(settings, "redis://[::1]:7000/2")).connection_for_write()
    connection = broker.transport.Channel.connection_class()
    assert (connection.host, connection.port, connection.db) == ("::1", 7000, 2)


def test_another_applications_broker_is_not_used(settings, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    assert create_app(settings).connection_for_write().transport.driver_type == "redis"


@pytest.mark.parametrize("call", [require_redis, send_tick])
def test_a_redis_that_never_answers_is_tried_once(settings, call):
    """By their defaults, the libraries would try for many seconds."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}/0?socket_timeout=0.1"
        with pytest.raises((Unavailable, OperationalError)):
            call(naming(settings, url))
        silent.setblocking(False)
        tries = 0
        with suppress(BlockingIOError):
            while True:
                silent.accept()[0].close()
                tries += 1
    assert tries == 1
