"""Applying a whole file to a running game."""

import pytest

from spawnworker.definition import InvalidGame, check_document, load, write_yaml
from spawnworker.definition.times import HOUR
from spawnworker.errors import Invalid, NotFound
from spawnworker.operations import games
from spawnworker.operations.running import instances
from spawnworker.operations.running.preview import Affected
from tests.definition.games import EXAMPLES
from tests.operations.games.meadow import Meadow, pack, told


def test_applying_the_same_file_ten_times_changes_nothing(meadow):
    objects, log = meadow.ids(), games.audit(meadow.backend, meadow.name)
    for _ in range(10):
        applied = meadow.apply(prune=True, upgrade=True)
        assert (applied.revision, applied.changes, applied.created) == (1, [], False)
    assert meadow.ids() == objects
    assert games.audit(meadow.backend, meadow.name) == log


def test_another_spelling_or_order_is_no_change(meadow):
    meadow.spawners["coins"] |= {"lifetime": "60 minutes", "when": "start", "enabled": True}
    meadow.file["spawners"] = dict(reversed(meadow.spawners.items()))
    assert meadow.apply().changes == []


def test_true_is_not_one_in_props(meadow):
    for value in (1, True):
        meadow.spawners["wolves"]["rules"][0]["props"] = {"angry": value}
        assert told(meadow.apply()) == [("changed", "wolves")]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_export_is_the_file_and_applies_as_no_change(backend, game_name, path):
    document = load(path.read_bytes(), path.name).document | {"game": game_name}
    assert games.apply(backend, game_name, check_document(document), "ci").created
    exported = games.export(backend, game_name)
    assert write_yaml(exported) == write_yaml(document)
    again = load(write_yaml(exported).encode(), "export.yaml")
    assert games.apply(backend, game_name, again, "ci", prune=True).changes == []


def test_a_dry_run_counts_objects_and_keeps_nothing(meadow):
    meadow.start("two")
    meadow.spawners["wolves"] = pack(2)
    meadow.spawners["flags"] = {"scene": "field", "rules": [{"type": "flag"}]}
    tried = meadow.apply(dry_run=True)
    assert (tried.dry_run, tried.affected) == (True, Affected(instances=2, removed=6, spawned=2))
    assert (meadow.revision.number, meadow.census()) == (1, {"wolf": 5, "coin": 2})
    assert meadow.apply().changes == tried.changes
    assert meadow.census() == meadow.census("two") == {"wolf": 2, "coin": 2, "flag": 1}


def test_a_dry_run_creates_no_game(backend, game_name):
    assert Meadow(backend, game_name).apply(dry_run=True).created
    with pytest.raises(NotFound):
        games.current(backend, game_name)


def test_a_spawner_left_out_stays_unless_pruned(meadow):
    del meadow.spawners["coins"], meadow.file["kits"]
    assert meadow.apply().changes == []
    assert told(meadow.apply(prune=True)) == [("deleted", "coins"), ("deleted", "purse")]
    assert meadow.census()["coin"] == 2
    meadow.time += 2 * HOUR
    assert meadow.census()["coin"] == 2, "they no longer expire"


def test_pruning_can_despawn(meadow):
    del meadow.spawners["wolves"]
    with pytest.raises(Invalid, match="needs prune"):
        meadow.apply(despawn=True)
    meadow.apply(prune=True, despawn=True)
    assert meadow.census() == {"coin": 2}


def test_a_file_cannot_break_what_it_leaves_out(meadow):
    del meadow.spawners["wolves"], meadow.file["world"]["types"]["wolf"]
    with pytest.raises(InvalidGame, match=r"spawners\.wolves.*unless you prune"):
        meadow.apply()
    assert meadow.revision.number == 1


def test_a_file_for_another_game_is_refused(meadow):
    with pytest.raises(Invalid, match="is for the game 'other'"):
        meadow.apply(meadow.file | {"game": "other"})


def test_a_rename_carries_objects_and_is_done_once(meadow):
    wolves = meadow.ids(spawner="wolves")
    meadow.spawners["pack"] = meadow.spawners.pop("wolves") | {"renamed_from": "wolves"}
    assert told(meadow.apply(prune=True)) == [("renamed", "pack")]
    meadow.spawners["wolves"] = pack(1)
    assert told(meadow.apply()) == [("added", "wolves")]
    assert meadow.apply().changes == []
    assert meadow.ids(spawner="pack") == wolves
    assert meadow.census()["wolf"] == 6


def test_two_spawners_can_swap_names(meadow):
    wolves, spawners = meadow.ids(spawner="wolves"), meadow.spawners
    meadow.file["spawners"] = {
        "coins": spawners["wolves"] | {"renamed_from": "wolves"},
        "wolves": spawners["coins"] | {"renamed_from": "coins"},
    }
    meadow.apply()
    assert meadow.apply().changes == []
    assert meadow.ids(spawner="coins") == wolves


def test_one_spawner_cannot_become_two(meadow):
    heir = meadow.spawners.pop("wolves") | {"renamed_from": "wolves"}
    meadow.spawners |= {"a": heir, "b": heir}
    with pytest.raises(Invalid, match="renamed from"):
        meadow.apply()


def test_a_kit_changes_its_users_and_restarts_none(meadow):
    meadow.file["kits"]["purse"][0]["count"] = 7
    assert told(meadow.apply()) == [("changed", "purse"), ("changed", "coins")]
    meadow.start("two")
    assert (meadow.census()["coin"], meadow.census("two")["coin"]) == (2, 7)


def test_instances_keep_their_world_until_they_are_upgraded(meadow):
    world = meadow.file["world"]
    world["types"]["bear"] = {}
    world["scenes"]["field"]["initial"] = [{"type": "flag"}]
    meadow.spawners["bears"] = {"scene": "field", "rules": [{"type": "bear", "keep": 1}]}
    applied = meadow.apply()
    assert applied.version == 2
    assert [(w.code, w.spawner) for w in applied.warnings] == [("missing_in_version", "bears")]
    meadow.start("two")
    upgraded = {"wolf": 5, "coin": 2, "flag": 1, "bear": 1}
    assert (meadow.census(), meadow.census("two")) == ({"wolf": 5, "coin": 2}, upgraded)
    assert meadow.why("bears").code == "missing"

    applied = meadow.apply(upgrade=True)
    assert (told(applied), applied.warnings) == ([("upgraded", meadow.name)], [])
    assert meadow.apply(upgrade=True).changes == [], "also before the instance has caught up"
    assert meadow.census() == meadow.census("two") == upgraded
    assert instances.describe(meadow.backend, meadow.name, "one").version == 2


def test_one_spawner_is_warned_of_an_old_world_too(meadow):
    meadow.file["world"]["types"]["bear"] = {}
    meadow.apply()
    bears = {"scene": "field", "rules": [{"type": "bear"}]}
    assert [w.code for w in meadow.put("bears", bears).warnings] == ["missing_in_version"]
    instances.stop(meadow.backend, meadow.name, "one", "test")
    assert meadow.put("bears", bears).warnings == []
