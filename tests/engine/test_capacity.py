"""The most objects that an instance holds."""

import pytest

from spawnworker.definition import check_document, limits
from spawnworker.errors import TooLarge
from tests.engine.harness import game_file, play

CRATES = {
    "scene": "park",
    "rules": [{"type": "chest", "contains": [{"type": "coin", "count": 9999}]}],
}


def errors(number, spawner=CRATES):
    file = game_file() | {"spawners": {f"s{index}": spawner for index in range(number)}}
    return [each.text for each in check_document(file).errors]


def test_a_game_that_cannot_fit_is_refused():
    assert errors(50) == []
    (text,) = errors(5000)
    assert "50,000,000 objects" in text and "at most 500,000" in text


@pytest.mark.parametrize(
    "spawner",
    [
        CRATES | {"enabled": False},
        CRATES | {"when": {"event": "bell"}},
        CRATES | {"rules": [{"type": "coin", "count": 10_000}]},
    ],
)
def test_what_would_not_be_placed_does_not_count(spawner):
    assert errors(100, spawner) == []


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(limits, "MOST_IN_INSTANCE", 20)


@pytest.mark.parametrize("shards", [1, 2])
def test_spawners_wait_in_a_full_instance_and_go_on_when_there_is_room(small, shards):
    game = play(
        """
        coins: {when: {every: 1m}, rules: [{type: coin, count: 7}]}
        wolves: {when: {once_after: 10m}, rules: [{type: wolf, keep: 3}]}
        """,
        f"shards: {shards}",
    )
    game.wait("15m")
    assert game.census() == {"coin": 20}
    assert "instance is full" in game.why("wolves")[1]
    game.pause("coins")
    game.kill("coin", 2)
    game.wait("1m")
    assert game.census() == {"coin": 18, "wolf": 2}


@pytest.mark.parametrize("shards", [1, 2])
@pytest.mark.parametrize(
    "grow", [lambda g: g.add("gem", 12), lambda g: g.load(type="gem", scene="park", count=12)]
)
def test_an_input_that_would_overfill_an_instance_is_refused(small, shards, grow):
    game = play("s: {scene: town, rules: [{type: coin, count: 9}]}", f"shards: {shards}")
    with pytest.raises(TooLarge, match="at most 20 objects"):
        grow(game)
