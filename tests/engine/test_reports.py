import pytest

from spawnworker.errors import Conflict, Invalid, TooLarge
from tests.engine.harness import play

CHEST = "s: {rules: [{type: chest, contains: [{type: coin}]}]}"


def test_a_report_applies_in_a_fixed_order_whatever_the_order_of_its_keys():
    game = play("s: {rules: [{type: wolf}]}")
    (wolf,) = game.live()
    game.events.clear()
    receipt = game.report(
        removed=["g-1", wolf.id],
        rejected=[wolf.id],
        moved=[{"id": "g-1", "at": [1, 1]}],
        updated=[{"id": "g-1", "props": {"hp": 3}}],
        added=[{"id": "g-1", "type": "bat", "scene": "park"}],
    )
    assert [(event.kind, event.reason) for event in game.events] == [
        ("spawned", None),
        ("updated", None),
        ("moved", None),
        ("removed", "rejected"),
        ("spawned", None),
        ("removed", "reported"),
    ]
    assert receipt == {"removed": ["g-1"], "gone": [wolf.id]}


def test_a_report_s_players_count_for_the_deaths_in_it():
    game = play("s: {crowd: {players: 1, floor: 1s}, rules: [{type: bat, keep: 1, respawn: 1m}]}")
    game.report(removed=list(game.objects), players={"park": 2})
    assert game.timers("s") == [30_000]


@pytest.mark.parametrize("shards", [1, 2])
def test_dead_and_unknown_ids_are_listed_and_fail_nothing(shards):
    game = play("s: {rules: [{type: coin, count: 2}]}", f"shards: {shards}")
    dead, live = game.objects
    assert game.report(removed=[dead, dead]) == {"removed": [dead], "gone": []}
    odd = ["", "g-9", "ü", "-1", "1" * 17, "f" * 40, live + "0", live[:-1], f" {live}"]
    receipt = game.report(
        updated=[{"id": "u", "props": {}}],
        moved=[{"id": "m"}],
        rejected=["r"],
        removed=[dead, *odd, live],
    )
    assert receipt == {"removed": [live], "gone": ["u", "m", "r", dead, *odd]}


@pytest.mark.parametrize("order", [1, -1])
def test_a_parent_and_its_contents_may_be_reported_together(order):
    game = play(CHEST)
    ids = list(game.objects)[::order]
    assert game.report(removed=ids).removed == ids
    assert len(game.removals()) == 2


def test_an_added_object_is_the_game_s_own():
    game = play()
    game.report(added=[{"id": "g-a", "type": "gem", "scene": "castle", "place": "vault"}])
    (gem,) = game.live()
    assert (gem.id, gem.created_by, gem.spawner, gem.place) == ("g-a", "game", None, "vault")
    with pytest.raises(Conflict, match="g-a"):
        game.report(added=[{"id": "g-a", "type": "coin", "scene": "park"}])


@pytest.mark.parametrize("shards", [1, 2])
def test_contents_follow_their_parent_to_another_scene(shards):
    game = play(CHEST, f"shards: {shards}")
    chest, coin = game.live()
    game.report(moved=[{"id": chest.id, "scene": "town", "at": [1, 2]}])
    assert (chest.at, coin.scene, coin.parent) == ([1, 2], "town", chest.id)
    scenes = game.describe().scenes
    assert (scenes.park.objects, scenes.town.objects) == ({}, {"chest": 1})


def test_a_move_into_a_parent_that_is_gone_leaves_the_object_where_it_is():
    game = play("s: {rules: [{type: coin}]}")
    assert game.report(moved=[{"id": game.live()[0].id, "parent": "g-lost"}]).gone == ["g-lost"]
    assert game.feed("moved") == []


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (lambda chest, coin: {"moved": [{"id": chest, "parent": coin}]}, "inside itself"),
        (lambda chest, coin: {"moved": [{"id": chest, "parent": chest}]}, "inside itself"),
        (lambda chest, coin: {"moved": [{"id": coin, "scene": "prak"}]}, "did you mean 'park'"),
        (lambda chest, coin: {"moved": [{"id": coin, "place": "gate"}]}, "unknown place"),
        (lambda *_: {"added": [{"id": "g-1", "type": "cion", "scene": "park"}]}, "unknown type"),
        (lambda *_: {"players": {"prak": 1}}, "unknown scene"),
        (lambda *_: {"scene_facts": {"prak": {"a": 1}}}, "unknown scene"),
    ],
)
def test_a_report_that_makes_no_sense_is_refused(report, cause):
    game = play(CHEST)
    with pytest.raises(Invalid, match=cause):
        game.report(**report(*game.objects))


def test_a_report_has_at_most_ten_thousand_entries():
    game = play()
    assert len(game.report(removed=[str(n) for n in range(10_000)]).gone) == 10_000
    with pytest.raises(TooLarge):
        game.report(removed=["x"] * 5_001, rejected=["y"] * 5_000)


def test_counts_and_facts_that_a_report_does_not_name_stay():
    game = play(facts={"a": 1, "b": 2, "c": 3}, players={"park": 4, "town": 5})
    game.report(facts={"a": None, "b": "x"}, players={"town": 0}, scene_facts={"park": {"d": 1}})
    game.report(scene_facts={"park": {"e": 2}})
    view = game.describe()
    assert view.facts == {"b": "x", "c": 3}
    assert (view.scenes.park.players, view.scenes.town.players) == (4, 0)
    assert view.scenes.park.facts == {"d": 1, "e": 2}


def test_an_update_changes_the_props_of_one_object_alone():
    game = play("s: {when: {every: 1m}, rules: [{type: wolf, count: 2, props: {hp: 9, rage: 1}}]}")
    first, second = game.objects
    game.report(updated=[{"id": first, "props": {"hp": 2, "rage": None}}])
    game.report(updated=[{"id": second, "props": {}}])
    game.wait("1m")
    assert [each.props for each in game.live()] == [{"hp": 2}] + [{"hp": 9, "rage": 1}] * 3


def test_facts_cannot_grow_without_bound():
    game = play()
    game.report(facts={"saga": "a" * 600_000})
    with pytest.raises(TooLarge, match="1 MB"):
        game.report(facts={"sequel": "a" * 600_000})
