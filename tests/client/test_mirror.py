import pytest

from spawnworker.client import (
    Announced,
    Given,
    Moved,
    NotFound,
    Removed,
    Spawned,
    Stopped,
    Synced,
    Updated,
)
from tests.client.worlds import live, of_type, recorded
from tests.servers import eventually


def kinds(changes):
    return [type(change) for change in changes]


def test_the_first_poll_tells_of_the_snapshot(game):
    world = game.mirror("one")
    changes = recorded(world)
    game.poll()

    assert kinds(changes) == [Spawned] * 7 + [Synced]
    assert changes[-1].first
    assert world.objects == live(game.instance("one"))


def test_each_kind_of_event_reaches_its_callback_and_the_mirror(game):
    one, world = game.instance("one"), game.mirror("one")
    game.poll()
    changes = recorded(world)
    wanderer, fed, caught = of_type(world, "hen")

    one.report(
        updated=[{"id": fed.id, "props": {"grain": 2}}],
        moved=[{"id": wanderer.id, "scene": "barn", "at": [1, 2]}],
        removed=[caught.id],
    )
    one.send_event("new_player", player={"id": "ada"})
    one.run("hens")
    game.poll()

    def only(kind, type):
        (change,) = (c for c in changes if isinstance(c, kind) and c.object.type == type)
        return change

    assert (only(Updated, "hen").before, only(Updated, "hen").object.props) == (fed, {"grain": 2})
    assert (only(Moved, "hen").before, only(Moved, "hen").object.scene) == (wanderer, "barn")
    assert (only(Removed, "hen").object, only(Removed, "hen").reason) == (caught, "reported")
    assert only(Removed, "egg").reason == "parent"
    assert only(Given, "basket").player == "ada"
    assert [each.type for each in only(Given, "basket").object.contents] == ["egg", "egg"]
    assert only(Spawned, "hen").on_spawn == ("cluck",)
    assert world.objects == live(one)


def test_contents_move_to_another_scene_with_their_parent(game):
    one, world = game.instance("one"), game.mirror("one")
    game.poll()
    egg = of_type(world, "egg")[0]

    one.report(added=[{"id": "g-1", "type": "basket", "scene": "yard", "at": [3, 4]}])
    one.report(moved=[{"id": egg.id, "parent": "g-1"}])
    game.poll()
    assert world.objects[egg.id].parent == "g-1"

    one.report(moved=[{"id": "g-1", "scene": "barn"}])
    game.poll()
    assert world.objects[egg.id].scene == "barn"
    assert world.objects == live(one)


def test_follow_sends_reports_while_it_waits_and_sees_the_respawn(game):
    world = game.mirror("one")
    changes, roosters = recorded(world), []

    @world.on(Spawned)
    def catch_the_first_rooster(change):
        if change.object.type == "rooster":
            roosters.append(change.object.id)
            if len(roosters) == 1:
                world.report(removed=roosters)
            else:
                game.stop_following()

    game.follow(wait=60)

    assert kinds(changes[-3:]) == [Removed, Announced, Spawned]
    assert [each.id for each in of_type(world, "rooster")] == roosters[1:]


def test_a_stale_cursor_gives_the_difference_to_a_new_snapshot(game):
    one, world = game.instance("one"), game.mirror("one")
    game.poll()
    before, changes = set(world.objects), recorded(world)

    one.stop()
    one.start()
    game.poll()

    assert kinds(changes) == [Spawned] * 7 + [Removed] * 7 + [Synced]
    assert {c.object.id for c in changes[7:14] if c.reason == "missed"} == before
    assert not changes[-1].first
    assert world.objects == live(one)


def test_a_stopped_instance_empties_its_mirror_and_ends_follow(game):
    world = game.mirror("one")
    game.poll()
    changes = recorded(world)

    game.instance("one").stop()
    game.follow()

    assert kinds(changes) == [Removed] * 7 + [Stopped]
    assert not world.objects
    assert "no longer followed" in str(world.report(facts={"late": True}).exception())


def test_mirroring_an_instance_that_never_ran_is_an_error(game):
    game.mirror("onee")
    with pytest.raises(NotFound, match="onee"):
        game.follow()


def test_a_callback_that_raises_loses_no_other_change(game):
    world = game.mirror("one")
    changes = recorded(world)

    @world.on(Spawned)
    def fail_once(change):
        if len(changes) == 2:
            raise KeyError

    with pytest.raises(KeyError):
        game.poll()
    game.poll()

    assert kinds(changes) == [Spawned] * 7 + [Synced]


def test_many_instances_are_followed_over_one_connection(game, relay, relayed):
    names = [f"many-{number}" for number in range(5)]
    for name in names:
        game.instance(name).start()
    worlds = [relayed.mirror(name) for name in names]
    relayed.poll()

    for name in names:
        game.instance(name).despawn("hens")
    relayed.poll()

    assert [of_type(world, "hen") for world in worlds] == [[]] * 5
    assert len(relay.to("/feed")) == 1
    assert len({request.port for request in relay.seen}) == 1


def test_a_forgotten_instance_is_left_alone(game):
    world = game.mirror("one")
    game.poll()
    caught = world.report(removed=[of_type(world, "hen")[0].id])

    game.forget("one")
    game.poll()

    assert eventually(caught.done) and len(caught.result().removed) == 1
    assert len(of_type(world, "hen")) == 3
