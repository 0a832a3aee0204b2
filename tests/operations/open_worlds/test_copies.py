"""One spawner with a copy for each scene, place or player."""

from collections import Counter

import pytest

from spawnworker.engine.commands.spawners import DespawnObjects, RunSpawners, SetPaused, just
from spawnworker.errors import Invalid, NotFound
from tests.engine.harness import ms

CAMPS = "camps: {for_each: {tagged: camp}, rules: [{type: wolf, keep: 2, respawn: 10m}]}"
SLEEPING = CAMPS.replace("rules", "only_while: [{player_within: 100}], otherwise: despawn, rules")
FORESTS = "wolves: {scene: 'forest-*', rules: [{type: wolf, keep: 2, respawn: 10m}]}"
OWN = """
own: {for_each: player, where: {near_players: 5-20}, rules: [{type: gem, keep: 1, respawn: 1h}]}
"""


def by(game, key, type=None):
    return Counter(each[key] for each in game.live(type))


def test_each_place_has_its_own_seats_and_timers(island):
    game = island(CAMPS)
    assert by(game, "place") == {"north": 2, "east": 2, "south": 2}
    game.kill(place="east", number=1)
    status = game.detail("camps")
    assert (status.live, status.maximum, status.copies) == (5, 6, {"respawning": 1, "full": 2})
    assert game.why("camps", "east") == (
        "respawning",
        "1 of 2 respawning, the first in 10m.",
        ms("10m"),
    )
    assert game.describe().scenes.park.objects == {"wolf": 5}
    game.wait("10m")
    assert by(game, "place")["east"] == 2


def test_each_scene_has_its_own_rolls(island):
    game = island(FORESTS)
    assert by(game, "scene") == {"forest-1": 2, "forest-2": 2}
    assert len({tuple(each.at) for each in game.live()}) == 4
    assert game.detail("wolves", "forest-2").live == 2


def test_a_new_world_adds_and_removes_copies_and_leaves_the_rest_alone(island):
    game = island(CAMPS)
    stays = game.live(place="south")
    park = game.document["world"]["scenes"]["park"]
    places = park["places"] | {"west": {"tags": "camp", "area": {"at": [50, 4000]}}}
    places["east"] = {"tags": "camp", "area": {"at": [5000, 100]}}
    del places["north"]
    scenes = game.document["world"]["scenes"] | {"park": park | {"places": places}}
    game.apply(game.document | {"world": game.document["world"] | {"scenes": scenes}})
    game.upgrade()
    assert by(game, "place") == {"west": 2, "east": 2, "south": 2}
    assert game.live(place="south") == stays
    assert [each.at for each in game.live(place="east")] == [[5000, 100]] * 2
    game.kill(place="south")
    game.upgrade(1)
    assert by(game, "place") == {"north": 2, "east": 2}
    assert game.describe().scenes.park.objects == {"wolf": 4}


def test_a_spawner_that_gains_and_loses_scenes_keeps_its_timers(island):
    game = island(FORESTS.replace("'forest-*'", "forest-1"))
    game.kill(number=1)
    game.edit("wolves: {scene: [forest-1, forest-2]}")
    assert by(game, "scene") == {"forest-1": 1, "forest-2": 2}
    game.edit("wolves: {scene: forest-1}")
    assert by(game, "scene") == {"forest-1": 1}
    game.wait("10m")
    assert by(game, "scene") == {"forest-1": 2}


def test_edits_and_deletions_reach_every_copy(island):
    game = island(CAMPS)
    game.edit("camps: {rules: [{type: wolf, keep: 3, respawn: 10m}]}")
    assert game.count() == 9
    document = game.document
    game.edit("camps: null", prune=True)
    game.kill(place="east")
    game.apply(document)
    assert "east" not in by(game, "place")
    game.wait("10m")
    assert game.count() == 9


def test_copies_sleep_until_a_player_is_near_and_stay_awake_a_little_farther(island):
    game = island(SLEEPING)
    assert (game.count(), game.next_due()) == (0, None)
    assert game.detail("camps").copies == {"condition": 3}
    for x, wolves in [(1121, 0), (1120, 2), (1145, 2), (1146, 0), (1130, 0)]:
        game.stand(ann=[x, 1000])
        assert by(game, "place") == Counter(south=wolves)
    assert game.next_due() is None


@pytest.mark.parametrize("trick", ["step out", "log out", "second account"])
def test_no_trick_brings_a_kill_back_sooner(island, trick):
    game = island(SLEEPING)
    game.stand(ann=[1000, 1000])
    game.kill(number=1)
    if trick == "step out":
        game.stand(ann=[5000, 5000])
    else:
        game.report(left=["ann"])
    assert game.count() == 0
    game.wait("1m")
    game.stand(**{"bob" if trick == "second account" else "ann": [1000, 1000]})
    assert game.count() == 1
    game.wait("9m")
    assert game.count() == 2


def test_a_camp_stays_awake_while_any_player_is_near(island):
    game = island(SLEEPING)
    game.stand(ann=[1000, 1000], bob=[1000, 1050])
    first = game.live()
    game.report(left=["ann"])
    assert game.live() == first


def test_a_reference_means_the_copy_at_the_same_place(island):
    game = island(f"""
{CAMPS}
chest: {{for_each: {{tagged: camp}}, when: {{cleared: camps}}, rules: [{{type: gem}}]}}
bats: {{for_each: {{tagged: camp}}, only_while: [alive: camps], otherwise: despawn,
  where: {{around: camps, radius: 1-2}}, rules: [{{type: bat, keep: 1}}]}}
feast: {{when: {{cleared: camps}}, rules: [{{type: coin}}]}}
""")
    assert game.count("bat") == 3
    game.kill("wolf", place="east")
    assert by(game, "place", "gem") == {"east": 1}
    assert [each.at[0] < 2000 for each in game.live("bat")] == [True, True]
    assert game.count("coin") == 0
    game.kill("wolf")
    assert (game.count("gem"), game.count("coin")) == (3, 1)


def test_copies_hear_facts_and_share_caps(island):
    game = island(
        CAMPS.replace("rules", "only_while: [fact: open], rules"),
        "caps: {few: {of: wolf, in_scene: 5}}",
    )
    game.report(facts={"open": True})
    assert game.detail("camps").copies == {"limit": 1, "full": 2}
    game.kill(place="east", number=1)
    assert by(game, "place") == {"east": 1, "north": 2, "south": 2}


def test_commands_take_all_copies_or_one(island):
    game = island(SLEEPING)
    assert game.pause("camps") == ["camps"]
    game.stand(ann=[1000, 1000], bob=[8000, 4000])
    assert (game.count(), game.why("camps")[0]) == (0, "paused")
    game.perform(SetPaused(just("camps", "east"), False))
    assert by(game, "place") == {"east": 2}
    game.resume("camps")
    game.perform(DespawnObjects(just("camps", "east")))
    assert by(game, "place") == {"south": 2}
    assert len(game.perform(RunSpawners(just("camps", "east"))).objects) == 2
    with pytest.raises(NotFound, match="no copy 'well'"):
        game.detail("camps", "well")
    with pytest.raises(Invalid, match="name a copy"):
        game.move_timer("camps", "run", "1m")


def test_a_players_copy_sleeps_while_they_are_away_and_its_timers_go_on(island):
    game = island(OWN)
    game.stand(ann=[100, 100], bob=[5000, 5000])
    assert by(game, "owner") == {"ann": 1, "bob": 1}
    assert game.live(owner="ann")[0].at[0] <= 120
    game.kill(owner="ann")
    assert game.feed("removed")[-1].owner == "ann"
    game.report(left=["ann"])
    game.wait("59m")
    game.stand(ann=[100, 100])
    assert game.count(owner="ann") == 0
    game.report(left=["ann"])
    game.wait("2m")
    assert game.why("own", "ann")[1] == "It sleeps while ann is away."
    game.stand(ann=[100, 100])
    assert by(game, "owner") == {"ann": 1, "bob": 1}


def test_an_event_runs_only_its_players_copy(island):
    game = island(OWN.replace("rules", "when: {event: dig}, rules"))
    game.stand(**{"a b/@c": [100, 100], "bob": [5000, 5000]})
    assert [each.owner for each in game.send("dig", player={"id": "a b/@c"})] == ["a b/@c"]
    game.kill()
    game.wait("1h")
    assert by(game, "owner") == {"a b/@c": 1}
