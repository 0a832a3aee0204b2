"""Saving one spawner, its history, and rates for the whole game."""

import pytest

from spawnworker.definition import InvalidGame
from spawnworker.definition.times import MINUTE
from spawnworker.engine.model.inputs import SetRate
from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import games
from tests.operations.games.meadow import pack, told


def rate(times, length, scene=None):
    return SetRate.model_validate({"rate": times, "for": length, "scene": scene})


def history(meadow, name, **options):
    found = games.revisions(meadow.backend, meadow.name, name, **options)
    return [(each.revision, each.action, each.name, each.actor) for each in found]


def test_only_a_new_schedule_or_enabling_runs_it_again(meadow):
    coins = meadow.spawners["coins"]
    for edit, expected in (
        ({"notes": "text", "lifetime": "2h"}, 2),
        ({"when": {"every": "1d"}}, 4),
        ({"enabled": False}, 4),
        ({"enabled": True}, 6),
    ):
        meadow.put("coins", coins := coins | edit)
        assert meadow.census()["coin"] == expected, edit


def test_an_instance_that_is_behind_sees_disabling_and_enabling(meadow):
    coins = meadow.spawners["coins"]
    meadow.put("coins", coins | {"enabled": False})
    assert "schedule restarts" in meadow.put("coins", coins).changes[0].text
    assert meadow.census()["coin"] == 4


def test_a_trial_reaches_the_other_instances_without_doubling(meadow):
    meadow.start("test-1")
    flags = {"scene": "field", "rules": [{"type": "flag"}]}
    trial = flags | {"only_instances": ["test-*"]}
    assert meadow.put("flags", trial, dry_run=True).affected.instances == 1
    meadow.put("flags", trial)
    assert (meadow.census()["flag"], meadow.census("test-1")["flag"]) == (0, 1)
    meadow.put("flags", flags)
    assert (meadow.census()["flag"], meadow.census("test-1")["flag"]) == (1, 1)


def test_a_wrong_spawner_changes_nothing(meadow):
    with pytest.raises(InvalidGame, match="wolf"):
        meadow.put("wolves", {"scene": "field", "rules": [{"type": "wolff"}]})
    with pytest.raises(Invalid, match="exists already"):
        meadow.put("coins", pack(5) | {"renamed_from": "wolves"})
    with pytest.raises(NotFound, match="Did you mean 'wolves'"):
        meadow.delete("wolfes")
    assert meadow.revision.number == 1


def test_a_spawner_that_comes_back_takes_its_objects_back(meadow):
    old = meadow.ids(type="wolf")
    meadow.delete("wolves")
    assert meadow.ids(type="wolf") == old
    assert meadow.put("wolves", pack(5), if_match=0).created
    assert meadow.ids(spawner="wolves") == meadow.ids(type="wolf") == old


def test_objects_that_a_deleted_spawner_left_can_be_despawned_later(meadow):
    meadow.delete("wolves")
    assert meadow.delete("wolves", despawn=True, dry_run=True).affected.removed == 5
    meadow.delete("wolves", despawn=True)
    assert meadow.census() == {"coin": 2}
    with pytest.raises(NotFound):
        meadow.delete("wolves", despawn=True)


def test_a_preview_counts_the_timers_that_an_edit_ends(meadow):
    meadow.report(removed=list(meadow.ids(type="wolf"))[:3])
    ended = [meadow.put("wolves", pack(n), dry_run=True).affected.timers for n in (6, 4, 1)]
    assert ended == [0, 1, 3]


def test_a_spawner_that_another_waits_for_cannot_go(meadow):
    meadow.put("cubs", pack(1) | {"only_while": [{"alive": "wolves"}]})
    with pytest.raises(Conflict, match="cubs would be left"):
        meadow.delete("wolves")
    with pytest.raises(Conflict, match="cubs would be left"):
        meadow.put("pack", pack(5) | {"renamed_from": "wolves"})


def test_nor_can_one_that_a_kit_or_a_scene_waits_for(meadow):
    rules = [{"type": "flag", "only_if": [{"alive": "wolves"}]}]
    meadow.file["kits"]["trophy"] = meadow.file["world"]["scenes"]["field"]["initial"] = rules
    meadow.apply()
    with pytest.raises(Conflict, match="the kit trophy and the scene field would be left"):
        meadow.delete("wolves")


def test_history_follows_a_rename_and_a_restore_keeps_the_name(meadow):
    meadow.put("coins", meadow.spawners["coins"] | {"notes": "not of the wolves"})
    meadow.put("pack", pack(8) | {"renamed_from": "wolves"})
    meadow.put("wolves", pack(1))
    assert told(meadow.restore("pack", 1)) == [("changed", "pack")]
    assert history(meadow, "pack") == [
        (5, "changed", "pack", "ada"),
        (3, "renamed", "pack", "ada"),
        (1, "added", "wolves", "ci"),
    ]
    assert [each[0] for each in history(meadow, "pack", before=5, limit=1)] == [3]
    assert (len(meadow.ids(spawner="pack")), len(meadow.ids(spawner="wolves"))) == (5, 1)
    with pytest.raises(NotFound, match="no revision 2"):
        meadow.restore("pack", 2)


def test_a_deleted_spawner_can_be_restored(meadow):
    meadow.delete("wolves", despawn=True)
    assert meadow.census()["wolf"] == 0
    meadow.restore("wolves", 1)
    assert meadow.census()["wolf"] == 5
    assert [each[1] for each in history(meadow, "wolves")] == ["added", "deleted", "added"]


def test_a_restore_sent_again_does_not_undo_a_later_save(meadow):
    meadow.put("wolves", pack(6))
    request = {"key": "once", "fingerprint": b"same", "if_match": 2}
    first = meadow.restore("wolves", 1, **request)
    meadow.put("wolves", pack(7))
    assert meadow.restore("wolves", 1, **request) == first
    assert meadow.census()["wolf"] == 7


def test_the_audit_log_says_who_changed_what(meadow):
    meadow.put("wolves", pack(6))
    entry = games.audit(meadow.backend, meadow.name, limit=1)[0]
    assert (entry.actor, entry.action, entry.subject) == ("ada", "save spawner", "wolves")
    assert entry.detail == {
        "revision": 2,
        "changes": ["changed spawner wolves: rules"],
        "spawners": ["wolves"],
    }


def test_spawners_are_found_by_type_through_kits(meadow):
    found = games.find_spawners(meadow.backend, meadow.name, type="coin", scene="field")
    assert [each.name for each in found] == ["coins"]


def test_a_rate_shortens_running_timers_for_its_time_and_outlasts_saves(meadow):
    meadow.report(removed=[meadow.ids(type="wolf").pop()])
    games.set_rate(meadow.backend, meadow.name, rate(4, "2m"), "ada")
    assert meadow.apply().changes == []
    meadow.put("flags", {"scene": "field", "rules": [{"type": "flag"}]})
    assert [each.rate for each in games.rates(meadow.backend, meadow.name)] == [4]
    meadow.report()
    meadow.time += 4 * MINUTE - 1  # two minutes count as eight, and two of the ten remain
    assert meadow.census()["wolf"] == 4
    meadow.time += 1
    assert meadow.census()["wolf"] == 5
    assert games.rates(meadow.backend, meadow.name) == []


def test_all_rates_are_cleared_in_one_revision(meadow):
    backend, name = meadow.backend, meadow.name
    for scene in (None, "field"):
        games.set_rate(backend, name, rate(2, "1h", scene), "ada")
    games.clear_rate(backend, name, "ada")
    assert games.rates(backend, name) == []
    assert meadow.revision.number == 4


def test_a_rate_is_cleared_by_scene(meadow):
    backend, name = meadow.backend, meadow.name
    for scene in (None, "field"):
        games.set_rate(backend, name, rate(2, "1h", scene), "ada")
    for _ in range(2):
        games.clear_rate(backend, name, "ada", scene="field")
    assert [each.scene for each in games.rates(backend, name)] == [None]
    assert meadow.revision.number == 4
    with pytest.raises(Invalid, match="field"):
        games.set_rate(backend, name, rate(2, "1h", "feild"), "ada")


def test_a_spawner_renamed_to_a_deleted_one_s_name_has_its_own_history(meadow):
    meadow.delete("coins")
    meadow.put("coins", pack(5) | {"renamed_from": "wolves"})
    assert history(meadow, "coins") == [
        (3, "renamed", "coins", "ada"),
        (1, "added", "wolves", "ci"),
    ]
    assert meadow.restore("coins", 1).changes == []


def test_an_old_name_leads_to_the_present_one(meadow):
    meadow.put("pack", pack(5) | {"renamed_from": "wolves"})
    meadow.put("horde", pack(5) | {"renamed_from": "pack"})
    with pytest.raises(NotFound, match="renamed to horde"):
        games.get_spawner(meadow.backend, meadow.name, "wolves")
    meadow.delete("horde")
    assert games.renamed_to(meadow.backend, meadow.name, "wolves") is None


def test_an_apply_is_audited_whole(meadow):
    meadow.spawners |= {f"pack-{number}": pack(1) for number in range(300)}
    meadow.apply()
    assert len(games.audit(meadow.backend, meadow.name, limit=1)[0].detail["changes"]) == 300


def test_a_spawner_that_would_overfill_an_instance_is_refused(meadow):
    big = {
        "scene": "field",
        "rules": [{"type": "flag", "contains": [{"type": "coin", "count": 9998}]}],
    }
    meadow.spawners |= {f"big-{number}": big for number in range(50)}
    meadow.apply()
    with pytest.raises(InvalidGame, match="at most 500,000"):
        meadow.put("one-more", big)
