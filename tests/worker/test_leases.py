import pytest

from spawnworker.store.redis_keys import connect_redis
from spawnworker.worker.leases import Leases
from tests.servers import eventually


@pytest.fixture
def redis(settings):
    with connect_redis(settings) as client:
        client.flushdb()
        yield client


def test_the_first_free_shards_are_taken_in_order(redis):
    assert Leases(redis).take([5, 3, 9, 1], most=2)[:2] == ([5, 3], 2)
    assert Leases(redis).take([5, 3, 9, 1, 2**62], most=5)[:2] == ([9, 1, 2**62], 0)


def test_only_its_owner_frees_a_lease(redis):
    owner, other = Leases(redis, life=60_000), Leases(redis)
    owner.take([1, 2], most=2)
    assert sorted(other.release([1, 2])) == [1, 2]
    assert owner.release([1]) == [2]
    assert other.take([1, 2], most=2).shards == [1]


def test_a_lease_lapses_and_its_old_owner_cannot_free_the_next(redis):
    frozen, other = Leases(redis, life=20), Leases(redis, life=60_000)
    assert frozen.take([1], most=1).shards == [1]
    eventually(lambda: other.take([1], most=1).shards)
    assert frozen.release([1]) == [1]


def test_leases_go_on_after_redis_is_emptied(redis):
    leases = Leases(redis)
    leases.take([1], most=1)
    redis.flushall()
    redis.script_flush()
    assert leases.release([1]) == []
    assert leases.take([1], most=1).shards == [1]
