"""What every client must do, against a real server."""

import random
from contextlib import ExitStack

import pytest

from spawnworker.client import Client, GameObject
from spawnworker.local.folder import free_port
from tests.client.worlds import Relay, farm_with_pets, owners, standing, web_server
from tests.conformance import toolchains
from tests.conformance.players import Player
from tests.servers import eventually

CLIENTS = (toolchains.python, toolchains.dotnet, toolchains.mono, toolchains.cpp)
AWKWARD = {"text": 'a"\\/\n\t\x01é語🐔', "numbers": [0, -1.5, 1e-7, 2**53 + 1], "deep": {"": [{}]}}


@pytest.fixture(params=CLIENTS, ids=lambda build: build.__name__)
def command(request):
    return request.param()


@pytest.fixture
def one(stack, game_name):
    with Client(stack.url, stack.token) as client:
        game = client.game(game_name)
        game.apply(farm_with_pets(game_name))
        game.instance("one").start()
        yield game.instance("one")


@pytest.fixture
def relay(stack):
    with Relay(stack.url) as relay:
        yield relay


@pytest.fixture
def player(command, relay, stack, game_name, one):
    with Player(command, relay.url, stack.token, game_name, "one") as player:
        player.hears("synced")
        yield player


def every_client():
    """Those whose toolchains are here."""
    for build in CLIENTS:
        try:
            yield build()
        except pytest.skip.Exception:
            continue


def ids(instance, type):
    return [each.id for each in instance.snapshot(type=type).objects]


def egg(number, **more):
    return [{"id": f"g-{number}", "type": "egg", "scene": "barn", **more}]


def agrees(player, instance):
    """Waits until its mirror is the snapshot. Only `spawner` may lag."""

    def comparable(fields):
        known = set(GameObject.__struct_fields__) - {"spawner"}
        return {key: value for key, value in fields.items() if key in known}

    def same():
        snapshot = instance.mode.deliver(instance._ask("GET", "/objects"))["objects"]
        held = {id: comparable(each) for id, each in player.dump()["objects"].items()}
        return held == {each["id"]: comparable(each) for each in snapshot}

    return eventually(same)


def test_every_kind_of_change_reaches_the_mirror_past_what_it_does_not_know(player, relay, one):
    def from_a_newer_server(content):
        news = b'"events":[{"kind":"eclipse","id":"g-1","object":7},{"mood":[1],'
        return content.replace(b'"events":[{', news)

    assert player.kinds() == ["spawned"] * 7 + ["synced"]
    relay.rewrite = from_a_newer_server
    (wanderer, fed, caught), eggs = ids(one, "hen"), ids(one, "egg")
    answers = [
        player.report(added=egg(1, at=[0.25, -3], props=AWKWARD)),
        player.report(updated=[{"id": fed, "props": AWKWARD}]),
        player.report(moved=[{"id": wanderer, "scene": "barn"}, {"id": fed, "at": [1.5, 2]}]),
        player.report(moved=[{"id": eggs[0], "parent": "g-1"}]),
        player.report(removed=[caught, *ids(one, "rooster")], by="Åsa"),
    ]
    assert [each.result(60)[0] for each in answers] == [200] * 5
    _, gift = player.post("events", {"name": "new_player", "player": {"id": "ada"}}).result(60)

    eventually(lambda: ("given", gift["objects"][0]["id"]) in player.changes)
    player.hears("spawned", 9)
    agrees(player, one)
    assert set(player.kinds()[8:]) == {
        "spawned",
        "updated",
        "moved",
        "removed",
        "given",
        "announced",
    }
    assert player.dump()["objects"]["g-1"]["props"] == AWKWARD
    assert any(b"eclipse" in each for each in relay.answers)


def test_nothing_is_lost_doubled_or_reordered_on_a_bad_line(player, relay, one):
    dice, hens = random.Random(2), ids(one, "hen")
    faults = ["lose", "lose", "cut", (503, {}), (502, {}), (429, {"Retry-After": "0"})]
    relay.faults = [each for fault in dice.sample(faults, 6) for each in (fault, None)]
    removals = {hen: player.report(removed=[hen]) for hen in hens}
    for number in range(5):
        player.report(added=egg(number))
        removals[f"g-{number}"] = player.report(removed=[f"g-{number}"])
        removals[f"g-{number}"].result(60)

    for id, answer in removals.items():
        assert answer.result(60) == (200, {"removed": [id], "gone": []})
    player.hears("removed", 6 + 5)
    agrees(player, one)
    assert not relay.faults and len(player.changes) == len(set(player.changes)) == 8 + 6 + 10


def test_positions_bring_a_players_own_objects(player, one):
    answers = [player.report(positions=standing("ada", "bo", at=[x, 1.5])) for x in range(20)]
    answers.append(player.report(blocked={"yard": {"base": {"at": [40, 40], "radius": 2}}}))
    assert {each.result(60)[0] for each in answers} == {200}
    eventually(lambda: owners(one.snapshot().objects) == ["ada", "bo"])
    agrees(player, one)

    player.report(positions=standing("bo"))
    player.report(left=["bo"]).result(60)
    assert one.describe()["scenes"]["yard"]["players"] == 1


def test_a_bad_report_fails_alone(player, one):
    first, second, _ = ids(one, "hen")
    answers = [
        player.report(removed=[first]),
        player.report(removed=[{"no": "id"}]),
        player.post("reports", {"facts": {}}, nan=True),
        player.report(removed=[second]),
    ]
    assert [each.result(60)[0] for each in answers] == [200, 422, 400, 200]


def test_a_new_instance_gives_the_difference_and_a_stop_ends_the_mirror(player, relay, one):
    def refused(path):
        seen = len(relay.seen)
        one.report(added=egg(9))  # ends the long poll that is under way
        eventually(lambda: any(path in each.path for each in relay.seen[seen:]))

    player.report(players={"yard": 7}).result(60)
    before = {each.id: each.parent for each in one.snapshot().objects}
    relay.away = True
    refused("/feed")
    one.stop()
    one.start()
    relay.away = False
    player.hears("synced", 2)
    agrees(player, one)
    removed = [id for kind, id in player.changes if kind == "removed"]
    assert set(removed) >= set(before)
    assert all(removed.index(id) < removed.index(parent) for id, parent in before.items() if parent)
    eventually(lambda: one.spawner("market")["conditions"][0]["holds"])

    one.stop()
    player.hears("stopped")
    assert player.dump()["objects"] == {}


@pytest.mark.parametrize(("token", "instance"), [("wrong", "one"), (None, "onee")])
def test_a_mirror_that_cannot_begin_says_so(command, stack, game_name, one, token, instance):
    with Player(command, stack.url, token or stack.token, game_name, instance) as player:
        player.hears("failed")
        assert player.kinds() == ["failed"]


def test_all_race_for_the_same_objects_across_a_restart_and_each_has_one_winner(stack, game_name):
    port, coins = free_port(), [f"g-{number}" for number in range(40)]
    with Client(stack.url, stack.token) as client, ExitStack() as ending:
        game = client.game(game_name)
        game.apply(farm_with_pets(game_name))
        one, address = game.instance("one"), (f"http://127.0.0.1:{port}", stack.token, game_name)
        commands = list(every_client())
        with web_server(stack, port):
            players = [ending.enter_context(Player(each, *address, "one", {})) for each in commands]
            for player in players:
                player.hears("synced")
            one.report(added=[egg(number)[0] for number in range(40)])
            answers = [each.report(removed=[coin]) for coin in coins[:20] for each in players]
            answers[0].result(60)
        answers += [each.report(removed=[coin]) for coin in coins[20:] for each in players]
        with web_server(stack, port):
            won = [id for each in answers for id in each.result(60)[1]["removed"]]
            assert sorted(won) == sorted(coins)
            for player in players:
                player.hears("removed", len(coins))
                agrees(player, one)
                assert len(player.changes) == len(set(player.changes)) == 8 + 2 * len(coins)
