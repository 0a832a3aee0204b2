"""What another process, such as a worker, makes of saves."""

import random

import pytest

from spawnworker.operations import games
from spawnworker.operations.backend import Backend
from spawnworker.store import catalog
from spawnworker.store import games as cached
from spawnworker.store.database import transaction
from spawnworker.store.games import GameCache, NewerFormat
from tests.operations.games.meadow import Meadow, pack


def read(cache, meadow):
    with transaction(meadow.backend.db) as connection:
        return cache.find(connection, meadow.name)[1]


def essence(revision):
    return (
        revision.number,
        revision.game,
        revision.spawners,
        revision.outline,
        dict(revision.worlds),
    )


def test_a_save_of_one_spawner_parses_that_one_alone(meadow, monkeypatch):
    cache = GameCache()
    before = read(cache, meadow).game
    meadow.put("wolves", pack(6))
    parsed, parse = [], cached.parse_spawner
    monkeypatch.setattr(cached, "parse_spawner", lambda each: parsed.append(each) or parse(each))
    after = read(cache, meadow).game
    assert parsed == [pack(6)]
    assert after.world is before.world
    assert after.kits is before.kits


def test_catching_up_gives_what_a_fresh_read_does(meadow):
    rolls, cache = random.Random(1), GameCache()
    for step in range(30):
        name, file = rolls.choice("abc"), meadow.export()
        if step % 5 == 0:
            file["world"]["types"][f"type-{step}"] = {}
            file["kits"]["purse"][0]["count"] = step
            meadow.apply(file)
        elif name not in file["spawners"]:
            meadow.put(name, pack(step))
        elif rolls.random() < 0.5:
            meadow.delete(name)
        else:
            meadow.put(f"{name}-{step}", pack(1) | {"renamed_from": name})
        if rolls.random() < 0.4:
            fresh = essence(read(GameCache(), meadow))
            assert essence(read(cache, meadow)) == essence(meadow.revision) == fresh


def test_a_snapshot_from_before_a_save_leaves_the_cache_alone(meadow):
    cache = GameCache()
    with transaction(meadow.backend.db, snapshot=True) as connection:
        _, old = cache.find(connection, meadow.name)
        meadow.put("wolves", pack(6))
        new = read(cache, meadow)
        assert cache.find(connection, meadow.name)[1] is old
    assert read(cache, meadow) is new


@pytest.mark.parametrize("saves_since", [0, 1, 2, 3])
def test_nothing_cached_outlives_a_database_restore(servers, own_backend, saves_since):
    lost = Meadow(own_backend, "meadow")
    lost.apply()
    own_backend.db.dispose()
    backup = servers.new_database(own_backend.settings.database_url.rpartition("/")[2])
    lost.put("ghosts", pack(1))
    lost.file["world"]["types"]["ghost"] = {}
    lost.apply()
    restored = Meadow(
        Backend(own_backend.settings.model_copy(update={"database_url": backup})), "meadow"
    )
    for number in range(saves_since):
        restored.file["world"]["types"][f"type-{number}"] = {}
        restored.apply()
    assert essence(read(own_backend.games, restored)) == essence(restored.revision)
    restored.backend.db.dispose()
    servers.drop_database(backup)


def test_games_not_in_use_make_room(meadow, monkeypatch):
    monkeypatch.setattr(cached, "IN_USE_SECONDS", 0)
    cache, (game_id, _) = GameCache(budget=1), games.current(meadow.backend, meadow.name)
    assert read(cache, meadow).number == 1
    assert game_id not in cache


def test_a_game_saved_by_a_newer_release_is_not_read(meadow, monkeypatch):
    monkeypatch.setattr(catalog, "FORMAT", catalog.FORMAT - 1)
    with pytest.raises(NewerFormat, match="Upgrade"):
        read(GameCache(), meadow)
