"""A game's revisions as a whole, and going back to one."""

from copy import deepcopy

import pytest

from spawnworker.definition.times import MINUTE
from spawnworker.engine.model.inputs import SetRate
from spawnworker.errors import Conflict, NotFound
from spawnworker.operations import games
from spawnworker.operations.running import instances
from tests.operations.games.meadow import Meadow, pack, told


def deploy(meadow, **options):
    """A save that changes one of everything."""
    file = deepcopy(meadow.file) | {"time_zone": "Asia/Tokyo"}
    file["world"]["types"]["bear"] = {}
    file["world"]["scenes"]["field"]["initial"] = [{"type": "flag"}]
    file["kits"]["purse"][0]["count"] = 9
    file["spawners"] = {
        "pack": pack(8) | {"renamed_from": "wolves"},
        "bears": {"scene": "field", "rules": [{"type": "bear", "keep": 2}]},
    }
    meadow.apply(file, prune=True, **options)
    return file


def roll_back(meadow, number, **options):
    return games.rollback(meadow.backend, meadow.name, number, "ada", **options)


def test_a_rollback_restores_everything_and_timers_hold(meadow):
    meadow.report(removed=[meadow.ids(type="wolf").pop()])
    before = meadow.ids()
    deploy(meadow, upgrade=True)
    assert meadow.census() == {"wolf": 7, "coin": 2, "bear": 2, "flag": 1}
    preview = roll_back(meadow, 1, dry_run=True).affected
    assert (preview.removed, preview.spawned, preview.timers) == (5, 0, 1)
    roll_back(meadow, 1)
    exported = meadow.export()
    del exported["exported_from"]
    assert exported == meadow.file
    assert meadow.census() == {"wolf": 5, "coin": 2}
    assert before <= meadow.ids()
    assert roll_back(meadow, 1).changes == []


def test_caps_are_shown_previewed_and_rolled_back(meadow):
    meadow.apply(meadow.file | {"caps": {"few": {"of": "wolf", "in_scene": 6}}})
    meadow.put("wolves", pack(9))
    meadow.apply(meadow.export() | {"caps": {"few": {"of": "wolf", "in_scene": 7}}})
    (part,) = games.game_revision(meadow.backend, meadow.name, 4).differences
    assert (part.name, part.before["in_scene"], part.after["in_scene"]) == ("few", 6, 7)
    meadow.apply(meadow.export() | {"caps": {}}, prune=True)
    assert meadow.census()["wolf"] == 9
    roll_back(meadow, 3)
    meadow.report(removed=list(meadow.ids(type="wolf")))
    meadow.time += 10 * MINUTE
    assert meadow.census()["wolf"] == 6
    assert roll_back(meadow, 5, dry_run=True).affected.spawned == 3


def test_a_rollback_can_be_rolled_back(meadow):
    file = deploy(meadow)
    roll_back(meadow, 1)
    meadow.report(removed=[meadow.ids(type="wolf").pop()])
    roll_back(meadow, 2)
    assert meadow.export()["spawners"] == file["spawners"]
    assert meadow.census()["wolf"] == 7
    meadow.time += 10 * MINUTE
    assert meadow.census()["wolf"] == 8


def test_a_rollback_moves_only_the_instances_on_a_later_world(meadow):
    meadow.file["world"]["types"]["elk"] = {}
    meadow.apply()
    deploy(meadow)
    meadow.start("late")
    roll_back(meadow, 2)
    versions = [instances.describe(meadow.backend, meadow.name, n).version for n in ("one", "late")]
    assert versions == [1, 4]


def test_the_file_that_was_rolled_back_is_refused_and_a_mended_one_is_not(meadow):
    meadow.spawners["wolves"] = pack(400)
    meadow.apply()
    roll_back(meadow, 1)
    with pytest.raises(Conflict, match="wolves was rolled back by ada in revision 3"):
        meadow.apply()
    meadow.spawners["wolves"] = pack(40)
    assert told(meadow.apply()) == [("changed", "wolves")]


def test_a_world_or_kit_that_was_rolled_back_is_not_brought_back_unasked(meadow):
    file = deploy(meadow)
    roll_back(meadow, 1)
    with pytest.raises(Conflict, match=r"kits.purse was rolled back.*time_zone was.*world was"):
        meadow.apply(file)
    meadow.apply(file, force=True)


def test_each_revision_shows_its_whole_difference(meadow):
    deploy(meadow)
    games.set_rate(meadow.backend, meadow.name, SetRate(**{"rate": 2, "for": "1h"}), "gm")
    roll_back(meadow, 1)
    listed = games.game_revisions(meadow.backend, meadow.name)
    assert [(each.revision, each.actor, each.action) for each in listed] == [
        (4, "ada", "roll back to 1"),
        (3, "gm", "set rate"),
        (2, "ci", "apply"),
        (1, "ci", "apply"),
    ]
    assert games.game_revisions(meadow.backend, meadow.name, before=3, limit=1) == listed[2:3]
    found = games.game_revision(meadow.backend, meadow.name, 2).differences
    assert [(each.action, ".".join(each.path)) for each in found] == [
        ("added", "world.types.bear"),
        ("added", "world.scenes.field.initial"),
        ("added", "time_zone"),
        ("changed", "kits.purse"),
        ("added", "spawners.bears"),
        ("deleted", "spawners.coins"),
        ("renamed", "spawners.pack"),
    ]
    assert [side[0]["count"] for side in (found[3].before, found[3].after)] == [2, 9]


def test_an_old_revision_is_exported_as_it_was(meadow):
    file = deploy(meadow)
    exports = [games.export(meadow.backend, meadow.name, number) for number in (1, 2)]
    assert exports == [meadow.file, file]
    for number in (0, 3):
        with pytest.raises(NotFound, match="the latest is 2"):
            games.export(meadow.backend, meadow.name, number)


def test_restoring_a_spawner_says_when_its_kit_has_changed(meadow):
    meadow.put("coins", meadow.spawners["coins"] | {"notes": "new"})
    assert meadow.restore("coins", 1, dry_run=True).warnings == []
    file = meadow.export()
    file["kits"]["purse"][0]["count"] = 3
    meadow.apply(file)
    assert [each.code for each in meadow.restore("coins", 1).warnings] == ["kit_changed"]


def test_a_file_is_applied_under_another_name(meadow):
    staging = Meadow(meadow.backend, f"{meadow.name}-staging")
    staging.apply(meadow.file, renaming=True)
    assert staging.export() == staging.file
