"""No save silently undoes another."""

import pytest

from spawnworker.errors import Conflict
from spawnworker.operations import games
from spawnworker.operations.games import saving
from tests.operations.games.meadow import Meadow, pack, told
from tests.operations.threads import together

EDITS = {
    "edited": lambda game: game.put("wolves", pack(9)),
    "deleted": lambda game: game.delete("wolves"),
    "renamed to pack": lambda game: game.put("pack", pack(5) | {"renamed_from": "wolves"}),
}


def results_or_conflicts(*calls):
    return together(calls, returning=Conflict)


@pytest.mark.parametrize("story", EDITS)
def test_a_file_is_refused_over_an_edit_unless_forced(meadow, story):
    EDITS[story](meadow)
    meadow.spawners["coins"]["lifetime"] = "2h"
    for dry_run in (True, False):
        with pytest.raises(Conflict, match=f"wolves was {story} by ada in revision 2"):
            meadow.apply(dry_run=dry_run)
    assert meadow.revision.number == 2
    meadow.apply(force=True)
    assert meadow.export()["spawners"]["wolves"] == pack(5)
    meadow.spawners["wolves"] = pack(6)
    assert told(meadow.apply()) == [("changed", "wolves")]


@pytest.mark.parametrize("story", EDITS)
def test_an_export_catches_up_and_the_old_file_is_still_refused(meadow, story):
    EDITS[story](meadow)
    exported = meadow.export()
    assert meadow.apply(exported).changes == []
    with pytest.raises(Conflict):
        meadow.apply()
    exported["spawners"]["wolves"] = pack(3)
    assert [change.name for change in meadow.apply(exported).changes] == ["wolves"]


def test_a_file_cannot_take_over_a_spawner_made_elsewhere(meadow):
    meadow.put("strays", pack(1))
    assert meadow.apply().changes == []
    meadow.spawners["strays"] = pack(2)
    with pytest.raises(Conflict, match="strays was created"):
        meadow.apply()


def test_a_rename_in_the_file_does_not_get_round_an_edit(meadow):
    meadow.put("wolves", pack(9))
    meadow.spawners["pack"] = meadow.spawners.pop("wolves") | {"renamed_from": "wolves"}
    with pytest.raises(Conflict, match="wolves was edited"):
        meadow.apply()


def test_an_edit_that_was_taken_back_stands_in_no_way(meadow):
    meadow.put("wolves", pack(9))
    meadow.restore("wolves", 1)
    meadow.spawners["wolves"] = pack(6)
    assert told(meadow.apply()) == [("changed", "wolves")]


def test_a_save_from_an_old_revision_is_refused(meadow):
    meadow.put("wolves", pack(6), if_match=1)
    meadow.put("coins", meadow.spawners["coins"] | {"notes": "others do not matter"}, if_match=1)
    for stale in (
        lambda: meadow.put("wolves", pack(7), if_match=1),
        lambda: meadow.put("wolves", pack(7), if_match=0),
        lambda: meadow.put("gone", pack(7), if_match=1),
        lambda: meadow.delete("wolves", if_match=1),
        lambda: meadow.restore("wolves", 1, if_match=1),
    ):
        with pytest.raises(games.Changed):
            stale()
    assert meadow.census()["wolf"] == 6


def test_of_saves_from_one_revision_exactly_one_wins(meadow):
    results = results_or_conflicts(
        *(lambda n=n: meadow.put("wolves", pack(n), if_match=1) for n in range(6, 10))
    )
    (winner,) = [result for result in results if not isinstance(result, games.Changed)]
    assert meadow.export()["spawners"]["wolves"] == winner.spawner.definition


def test_saves_of_different_spawners_all_stand(meadow):
    results = results_or_conflicts(
        *(lambda n=n: meadow.put(f"pack-{n}", pack(1)) for n in range(4))
    )
    assert sorted(result.revision for result in results) == [2, 3, 4, 5]
    assert meadow.census()["wolf"] == 9


def test_a_game_created_four_times_at_once_is_created_once(backend, game_name):
    results = results_or_conflicts(*[Meadow(backend, game_name).apply] * 4)
    assert sorted((each.revision, each.created) for each in results) == [
        *[(1, False)] * 3,
        (1, True),
    ]


def test_an_edit_between_planning_and_locking_is_not_undone(meadow, monkeypatch):
    lock = saving.catalog.lock

    def edit_first(*arguments):
        monkeypatch.setattr(saving.catalog, "lock", lock)
        meadow.put("wolves", pack(9))
        return lock(*arguments)

    monkeypatch.setattr(saving.catalog, "lock", edit_first)
    meadow.spawners["wolves"] = pack(6)
    with pytest.raises(Conflict, match="wolves was edited"):
        meadow.apply()


@pytest.mark.parametrize("story", EDITS)
def test_an_edited_export_applies_again_and_again_and_the_old_file_does_not(meadow, story):
    EDITS[story](meadow)
    exported = meadow.export()
    name = "pack" if "pack" in story else "wolves"
    for size in (3, 4):
        exported["spawners"][name] = pack(size)
        meadow.apply(exported)
        assert meadow.census()["wolf"] == size
        if size == 3:
            with pytest.raises(Conflict):
                meadow.apply()


def test_an_export_is_refused_only_over_what_was_edited_since(meadow):
    meadow.put("wolves", pack(9))
    exported = meadow.export()
    exported["spawners"]["wolves"] = pack(3)
    meadow.put("strays", pack(1))
    meadow.apply(exported, dry_run=True)
    meadow.put("wolves", pack(8))
    with pytest.raises(Conflict, match="wolves was edited by ada in revision 4"):
        meadow.apply(exported)


@pytest.mark.parametrize("stamp", ["r2-00000000", "r99-00000000", "r" + "9" * 30, "2"])
def test_an_export_of_another_game_gets_round_no_edit(meadow, stamp):
    meadow.put("wolves", pack(9))
    with pytest.raises(Conflict):
        meadow.apply(meadow.file | {"exported_from": stamp})


def test_an_apply_that_made_its_game_gets_its_first_answer_again(backend, game_name):
    game, request = Meadow(backend, game_name), {"key": "once", "fingerprint": b"x", "if_match": 0}
    assert game.apply(**request) == game.apply(**request)
