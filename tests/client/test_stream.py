"""`follow` on the stream, and through all that can end one."""

import asyncio
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import pytest

from spawnworker.client import (
    AsyncClient,
    Client,
    Denied,
    Invalid,
    NotFound,
    Receipt,
    Removed,
    Spawned,
    Stopped,
    Synced,
    handover,
    stream,
)
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from tests.client.worlds import farm, live, of_type, recorded
from tests.servers import eventually


@pytest.fixture
def direct(stack, game_name):
    """The farm, past the relay, with `one` and `two` running."""
    with Client(stack.url, stack.token) as client:
        game = client.game(game_name)
        game.apply(farm(game_name))
        for name in ("one", "two"):
            game.instance(name).start()
        yield game


@pytest.fixture(params=["blocking", "asyncio"])
def following(request, stack, relay, direct):
    """Follows instances through the relay, on a thread of its own, while a block runs."""
    relay.upgrades = True

    @contextmanager
    def following(*names, token=stack.token, **options):
        blocking = request.param == "blocking"
        client = (Client if blocking else AsyncClient)(relay.url, token, **options)
        game = client.game(direct.name)
        mirrors = [game.mirror(name) for name in names]

        async def follow():
            async with client:
                await game.follow(wait=0.2)

        def run():
            if not blocking:
                return asyncio.run(follow())
            with client:
                return game.follow(wait=0.2)

        with ThreadPoolExecutor(1) as thread:
            game.ended = thread.submit(run)
            try:
                eventually(lambda: all(len(each.objects) == 7 for each in mirrors))
                yield game, *mirrors
            finally:
                game.stop_following()
            game.ended.result(60)

    return following


def egg(number):
    return [{"id": f"g-{number}", "type": "egg", "scene": "barn"}]


def catches_up(mirror, direct):
    return eventually(lambda: mirror.objects == live(direct.instance(mirror.instance.name)))


def test_feeds_and_reports_of_many_instances_share_one_stream(following, relay, direct):
    with following("one", "two") as (game, *worlds):
        hens = [of_type(world, "hen")[0].id for world in worlds]
        receipts = [world.report(removed=[hen]) for world, hen in zip(worlds, hens, strict=True)]
        assert [each.result(60).removed for each in receipts] == [[hen] for hen in hens]
        assert all(catches_up(world, direct) for world in worlds)
        assert game.streaming

    assert [each.path.rpartition("/")[2] for each in relay.seen] == ["stream", "objects", "objects"]


@pytest.mark.parametrize("wanted", [True, False])
def test_long_polls_serve_behind_a_plain_proxy_or_when_asked_for(following, relay, direct, wanted):
    relay.upgrades = not wanted
    with following("one", stream=wanted) as (game, world):
        assert world.report(added=egg(1)).result(60) == Receipt([], [])
        catches_up(world, direct)
        assert relay.to("/feed") and not game.streaming
        assert bool(relay.to("/stream")) == wanted
        if wanted:
            relay.upgrades = True
            eventually(lambda: game.streaming)


@pytest.mark.parametrize("ending", ["cut", "silence"])
def test_a_report_whose_result_was_lost_still_wins_once(following, relay, direct, ending):
    with following("one", timeout=60 if ending == "cut" else 1) as (_, world):
        changes, hen = recorded(world), of_type(world, "hen")[0].id
        relay.mute = True
        receipt = world.report(removed=[hen])
        eventually(lambda: hen not in live(direct.instance("one")))
        if ending == "cut":
            relay.cut()

        assert receipt.result(60) == Receipt([hen], [])
        relay.mute = False
        catches_up(world, direct)
    assert [each.object.type for each in changes if isinstance(each, Removed)].count("hen") == 1


def test_reports_keep_their_order_and_events_come_once_through_many_cuts(following, relay, direct):
    dice, receipts = random.Random(1), []
    with following("one", "two") as (game, *worlds):
        changes = [recorded(world) for world in worlds]
        for number in range(60):
            for world in worlds:  # Each needs the one before it, and has a batch of its own.
                world.report(added=egg(number), by="the hen")
                receipts.append(world.report(removed=[f"g-{number}"], by="the fox"))
            if number % 20 == 0:
                eventually(lambda: game.streaming)
                dice.choice(receipts[-40:]).result(60)
                relay.cut()
        assert all(len(each.result(60).removed) == 1 for each in receipts)
        eventually(lambda: all(len(own) >= 120 for own in changes))

    story = [(kind, f"g-{number}") for number in range(60) for kind in (Spawned, Removed)]
    for own in changes:
        assert [
            (type(each), each.object.id) for each in own if not isinstance(each, Synced)
        ] == story


def test_a_bad_report_fails_alone(following):
    with following("one") as (game, world):
        good, bad, last = (world.report(added=each) for each in (egg(1), [{"id": 5}], egg(2)))
        assert isinstance(bad.exception(60), Invalid)
        assert good.result(60) == last.result(60) == Receipt([], [])
        assert game.streaming


def test_instances_come_go_and_start_afresh_on_one_stream(following, relay, direct):
    with following("one") as (game, one):
        changes, two = recorded(one), game.mirror("two")
        catches_up(two, direct)
        direct.instance("one").stop()
        eventually(lambda: changes and isinstance(changes[-1], Stopped))
        direct.instance("one").start()
        again = game.mirror("one")
        catches_up(again, direct)
        direct.instance("one").despawn("hens")
        catches_up(again, direct)

    assert not one.objects and len(relay.to("/stream")) == 1


def test_a_cursor_that_went_stale_meanwhile_gives_a_new_snapshot(following, relay, direct):
    with following("one") as (game, world):
        changes = recorded(world)
        relay.mute, relay.busy = True, ("/feed",)
        direct.instance("one").stop()
        direct.instance("one").start()
        relay.cut()
        relay.mute, relay.busy = False, ()
        catches_up(world, direct)
        eventually(lambda: game.streaming and isinstance(changes[-1], Synced))


def test_a_mirror_that_is_forgotten_and_made_again_hears_each_event_once(direct):
    """The pages of the first subscription are still on their way when the second begins."""
    first, heard = direct.mirror("one"), []

    @first.on(Synced)
    def start_again(_):
        direct.instance("one").report(added=egg(1))
        direct.forget("one")
        second = direct.mirror("one")
        second.on(Synced)(lambda _: second.report(added=egg(2)))

        @second.on(Spawned)
        def note(change):
            heard.append(change.object.id)
            if change.object.id == "g-2":
                direct.stop_following()

    direct.follow()
    assert sorted(heard) == sorted(live(direct.instance("one")))


def test_a_callback_can_wait_for_a_receipt_and_its_error_ends_follow(direct):
    world = direct.mirror("one")

    @world.on(Synced)
    def catch_a_hen(_):
        raise LookupError(world.report(removed=[of_type(world, "hen")[0].id]).result(60))

    threads = set(threading.enumerate())
    with pytest.raises(LookupError, match=r"removed=\['"):
        direct.follow()
    eventually(lambda: set(threading.enumerate()) <= threads)


def test_news_for_a_slow_callback_waits_on_the_server(direct, monkeypatch):
    monkeypatch.setattr(stream, "MOST_UNREAD_BYTES", 2_000)
    world, one = direct.mirror("one"), direct.instance("one")
    changes = recorded(world)

    @world.on(Synced)
    def dawdle(_):
        for number in range(20):
            one.report(added=egg(number))
        eventually(lambda: not direct.streaming)
        one.report(added=egg(20))
        world.on(Spawned)(lambda change: change.object.id == "g-20" and direct.stop_following())

    direct.follow()
    assert [each.object.id for each in changes[8:]] == [f"g-{number}" for number in range(21)]


@pytest.mark.parametrize("upgrades", [True, False])
def test_in_the_background_a_poll_only_calls_back(stack, relay, direct, monkeypatch, upgrades):
    monkeypatch.setattr(handover, "MOST_CHANGES", 3)
    relay.upgrades, relay.away, threads, polled = upgrades, True, set(), []
    with Client(relay.url, stack.token) as client:
        game = client.game(direct.name)
        game.follow_in_background(wait=0.2)
        world = game.mirror("one")
        changes = recorded(world)
        world.on(Spawned)(lambda _: threads.add(threading.current_thread()))
        receipt = world.report(added=egg(1))

        def polls_until(condition):
            eventually(lambda: game.poll() or polled.append(len(changes)) or condition())

        polls_until(lambda: relay.to("/objects"))  # It returns, though the server is away.
        relay.away = False
        assert receipt.result(60) == Receipt([], []) and not changes
        polls_until(lambda: world.objects == live(direct.instance("one")))
        assert threads == {threading.current_thread()}
        assert max(after - before for before, after in pairwise(polled)) == 3
        assert game.streaming == upgrades

        game.mirror("absent")
        with pytest.raises(NotFound):
            polls_until(lambda: False)
        game.follow_in_background(wait=0.2)
        last = world.report(added=egg(2))
    assert last.result(0) == Receipt([], [])


def test_revoking_the_token_ends_follow(following, stack, direct):
    backend = Backend(stack.settings)
    token = people.create_token(backend, direct.name, "game_server", direct.name)
    with pytest.raises(Denied), following("one", token=token) as (game, world):
        people.revoke_token(backend, people.list_tokens(backend)[0].id)
        direct.instance("one").report(added=egg(1))
        game.ended.exception(60)
    backend.db.dispose()
    assert "g-1" not in world.objects
