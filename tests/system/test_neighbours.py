"""A spawner that takes too long is put off, and other games never know."""

import pytest

from tests.servers import eventually

# Each rule's second object finds no room, and each of its tries is tested against every hole.
HOLES = [{"at": [1000 + number, 0], "radius": 1} for number in range(1000)]
SLOW = {
    "where": {"at": [0, 0], "radius": 5, "except": HOLES},
    "rules": [{"type": "herb", "count": 2, "spacing": 50 + number} for number in range(400)],
}
QUICK = {"rules": [{"type": "herb"}]}


@pytest.fixture
def start(stack, game_name):
    started = []

    def start(suffix, **spawners):
        name = f"{game_name}-{suffix}"
        world = {"types": {"herb": {}}, "scenes": {"s": {"area": {"at": [0, 0], "radius": 5}}}}
        spawners = {key: {"scene": "s"} | each for key, each in spawners.items()}
        document = {"game": name, "world": world, "spawners": spawners}
        stack.api.put(f"/games/{name}", json=document).raise_for_status()
        started.append(f"/games/{name}/instances/one")
        stack.api.put(started[-1], json={}).raise_for_status()
        return started[-1]

    yield start
    for instance in started:
        stack.api.delete(instance)


@pytest.mark.parametrize("when", [{"once_after": "1s"}, {"event": "rain"}], ids=["worker", "web"])
def test_a_slow_spawner_is_put_off_with_an_error_that_says_so(stack, start, when):
    neighbour = start("near", herbs=QUICK | {"when": {"every": "1s"}})
    own = start("slow", slow=SLOW | {"when": when}, thrifty=QUICK | {"when": when})
    stack.api.post(f"{own}/events", json={"name": "rain"}).raise_for_status()

    def spawner(instance, name):
        return stack.api.get(f"{instance}/spawners/{name}").raise_for_status().json()

    eventually(lambda: "It took longer than" in spawner(own, "slow")["why"]["text"], 120)
    assert (spawner(own, "slow")["live"], spawner(own, "thrifty")["live"]) == (0, 1)
    so_far = spawner(neighbour, "herbs")["live"]
    eventually(lambda: spawner(neighbour, "herbs")["live"] > so_far)
