import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from spawnworker.client import Client, ClientError, Invalid, NotFound, Receipt, Unreachable, outbox
from tests.client.worlds import farm, farm_with_pets, live, of_type, owners, standing
from tests.servers import eventually


@pytest.fixture
def world(relayed):
    world = relayed.mirror("one")
    relayed.poll()
    return world


def sent(relay):
    return [json.loads(request.body) for request in relay.to("/reports")]


def test_reports_travel_together_and_each_gets_its_own_answer(relay, relayed, world):
    first, second, _ = (hen.id for hen in of_type(world, "hen"))
    answers = [
        world.report(removed=[first], facts={"rain": True, "wind": 1}),
        world.report(removed=[first, second, "nobody"], scene_facts={"yard": {"mud": 1}}),
        world.report(facts={"wind": 2}, scene_facts={"yard": {"gate": "open"}}),
    ]
    relayed.flush()

    assert sent(relay) == [
        {
            "removed": [first, first, second, "nobody"],
            "facts": {"rain": True, "wind": 2},
            "scene_facts": {"yard": {"mud": 1, "gate": "open"}},
        }
    ]
    assert [answer.result(0) for answer in answers] == [
        Receipt(removed=[first], gone=[]),
        Receipt(removed=[second], gone=[first, "nobody"]),
        Receipt(removed=[], gone=[]),
    ]


def test_a_corrected_object_is_where_the_game_put_it(relayed, world):
    hen = of_type(world, "hen")[0].id
    answers = [world.report(corrected=[{"id": id, "at": [1, 2, 3]}]) for id in (hen, "nobody")]
    relayed.poll()

    assert [answer.result(0).gone for answer in answers] == [[], ["nobody"]]
    assert world.objects[hen].at == [1, 2, 3]
    assert world.objects == live(relayed.instance("one"))


def test_of_a_players_comings_and_goings_in_a_batch_the_last_counts(relay, relayed, world):
    relayed.apply(farm_with_pets(relayed.name))
    base, one = {"at": [40, 40], "radius": 2}, relayed.instance("one")
    answers = [
        world.report(positions=standing("ada", "bo"), blocked={"yard": {"a": base, "b": base}}),
        world.report(left=["ada", "bo"], blocked={"yard": {"b": None}}),
        world.report(positions=standing("ada", at=[6, 6])),
    ]
    eventually(lambda: relayed.poll() or owners(world.objects.values()))

    assert [answer.result(0) for answer in answers] == [Receipt([], [])] * 3
    blocked = {"yard": {"a": base, "b": None}}
    assert sent(relay) == [
        {"positions": standing("ada", at=[6, 6]), "left": ["bo"], "blocked": blocked}
    ]
    assert owners(world.objects.values()) == owners(one.snapshot(player="ada").objects) == ["ada"]
    assert owners(one.snapshot(player="bo").objects) == []


def test_a_command_can_name_one_copy(game):
    game.apply(farm_with_pets(game.name))
    one = game.instance("one")
    one.report(positions=standing("ada", "bo"))
    eventually(lambda: owners(one.snapshot().objects) == ["ada", "bo"])

    one.despawn("pet", copy="ada")
    assert owners(one.snapshot().objects) == ["bo"]
    [timer] = one.spawner("pet", copy="ada")["timers"]
    one.move_timer("pet", timer["id"], datetime(2100, 1, 1, tzinfo=UTC), copy="ada")
    assert one.spawner("pet", copy="ada")["next_respawn_at"].startswith("2100")
    assert owners(one.run("pet", copy="ada")) == ["ada"]
    one.pause("pet", copy="bo")
    assert [one.spawner("pet", copy=each)["paused"] for each in ("ada", "bo")] == [False, True]
    one.resume("pet", copy="bo")
    assert not one.spawner("pet", copy="bo")["paused"]


def test_a_snapshot_near_a_point_has_the_nearest_first(game):
    one, eggs = game.instance("one"), [{"id": f"g-{x}", "at": [x, 0]} for x in (9, 3, 1, 2)]
    one.report(added=[each | {"type": "egg", "scene": "barn"} for each in eggs])
    near = one.snapshot(scene="barn", near=(0.5, 0, 7), radius=5, limit=2, player="ada")
    assert [each.id for each in near.objects] == ["g-1", "g-2"]


def test_each_removal_keeps_its_author(relayed, world):
    hens = {"ada": of_type(world, "hen")[0].id, "bo": of_type(world, "hen")[1].id}
    for name, hen in hens.items():
        world.report(removed=[hen], by=name)
    relayed.flush()

    for name, hen in hens.items():
        assert relayed.instance("one").history(hen)["history"][-1]["by"] == name


def test_a_batch_stays_within_the_servers_limit(relay, relayed, world):
    answers = [world.report(removed=[f"{n}-{i}" for i in range(4000)]) for n in range(3)]
    relayed.flush()

    assert [len(report["removed"]) for report in sent(relay)] == [8000, 4000]
    assert [len(answer.result(0).gone) for answer in answers] == [4000] * 3


def test_one_bad_report_does_not_spoil_its_batch(relayed, world, caplog):
    first, *others = (hen.id for hen in of_type(world, "hen"))
    good = [world.report(removed=[first])]
    bad = world.report(added=[{"id": "no-prefix", "type": "egg", "scene": "yard"}])
    good += [world.report(removed=[hen]) for hen in others]
    relayed.flush()

    assert [answer.result(0).removed for answer in good] == [[hen] for hen in (first, *others)]
    assert isinstance(bad.exception(0), Invalid)
    assert "refused" in caplog.text


@pytest.mark.parametrize(
    "report",
    [
        {"removed": "abc"},
        {"remove": ["abc"]},
        {"facts": {"heat": float("nan")}},
        {"facts": {"when": object()}},
        {"scene_facts": {"yard": 1}},
        {"by": "\ud800"},
        {"positions": [{"scene": "yard", "at": [1, 2]}]},
        {"left": [7]},
        {"blocked": {"yard": []}},
    ],
)
def test_a_malformed_report_fails_where_it_is_made(report):
    with Client("http://127.0.0.1:1", "token") as client, pytest.raises(ClientError):
        client.game("farm").mirror("one").report(**report)


def test_a_batch_whose_answer_was_lost_is_sent_again_as_it_was(connect, stack, relay, game):
    impatient = connect(relay.url, stack.token, patience=0).game(game.name)
    world = impatient.mirror("one")
    impatient.poll()
    first, second, _ = (hen.id for hen in of_type(world, "hen"))

    answers = [world.report(removed=[first])]
    relay.faults = ["lose"]
    with pytest.raises(Unreachable):
        impatient.flush()
    answers.append(world.report(removed=[second]))
    impatient.flush()

    assert [answer.result(0).removed for answer in answers] == [[first], [second]]


def test_a_report_outlasts_a_proxy_that_cannot_reach_the_server(relay, relayed, world):
    answer = world.report(facts={"rain": True})
    relay.faults = [(522, {})]
    relayed.flush()
    assert answer.result(0) == Receipt([], [])


def test_a_busy_instance_does_not_hold_up_the_reports_of_another(relay, stack, game_name):
    with Client(relay.url, stack.token) as client:
        game = client.game(game_name)
        game.apply(farm(game_name))
        for name in ("busy", "calm"):
            game.instance(name).start()
        relay.busy = ("/busy/reports",)
        held, calm = game.mirror("busy").report(facts={"rain": True}), game.mirror("calm")
        following = threading.Thread(target=game.follow, args=[0.1])
        following.start()
        try:
            eventually(lambda: relay.to("/busy/reports"))
            assert calm.report(facts={"rain": True}).result(60) == Receipt([], [])
            assert not held.done()
        finally:
            relay.busy = ()
            game.stop_following()
            following.join()


def test_many_instances_are_reported_to_at_once_and_each_fails_alone(relay, relayed, game):
    game.instance("two").start()
    game.instance("three").start()
    hen = game.instance("one").snapshot(type="hen").objects[0].id
    relay.faults = ["lose"]

    results = relayed.report(
        {
            "one": {"removed": [hen]},
            "two": {"added": [{"id": "no-prefix", "type": "egg", "scene": "yard"}]},
            "absent": {"facts": {"rain": True}},
            "three": {"removed": [hen]},
        }
    )

    assert (results["one"], results["three"]) == (Receipt([hen], []), Receipt([], [hen]))
    assert (type(results["two"]), type(results["absent"])) == (Invalid, NotFound)
    assert [each.path for each in relay.seen] == [f"/api/v1/games/{game.name}/reports"] * 2


def test_a_name_that_the_server_cannot_read_spoils_no_other_report(game):
    results = game.report({"no name!": {"facts": {"rain": True}}, "one": {"facts": {"rain": True}}})
    assert isinstance(results["no name!"], NotFound | Invalid)
    assert results["one"] == Receipt([], [])


def test_player_counts_are_renewed_but_not_over_newer_ones(relay, relayed, world, monkeypatch):
    world.report(players={"yard": 3, "barn": 1})
    relayed.flush()
    relayed.flush()
    assert len(sent(relay)) == 1

    later = outbox.time.monotonic() + outbox.RENEW_PLAYERS_AFTER
    monkeypatch.setattr(outbox, "time", type("Later", (), {"monotonic": lambda: later}))
    world.report(players={"barn": 2})
    relayed.flush()

    assert sent(relay)[1:] == [{"players": {"barn": 2, "yard": 3}}]


def test_a_new_instance_of_the_same_name_is_told_the_player_counts(game):
    one = game.instance("one")
    game.mirror("one").report(players={"yard": 7})
    game.poll()
    game.flush()

    one.stop()
    one.start()
    game.poll()
    game.flush()

    assert one.spawner("market")["conditions"][0]["holds"]


def test_threads_share_a_mirror_and_closing_sends_what_is_left(stack, game_name):
    with Client(stack.url, stack.token) as client:
        game = client.game(game_name)
        game.apply(farm(game_name))
        game.instance("one").start()
        world = game.mirror("one")

        def add(number):
            answer = world.report(added=[{"id": f"g-{number}", "type": "egg", "scene": "barn"}])
            if number % 10 == 0:
                game.flush()
            return answer

        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(add, range(60)))
        answers.append(add(61))

    assert [answer.result(0) for answer in answers] == [Receipt([], [])] * 61
    with Client(stack.url, stack.token) as client:
        assert len(live(client.game(game_name).instance("one"))) == 7 + 61
