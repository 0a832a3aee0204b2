"""The console's commands: what each does, what it says of mistakes, and its audit entry."""

import pytest

from spawnworker.definition import check_document
from spawnworker.operations import games
from spawnworker.operations.running import instances
from tests.admin.console.park import Park, document, message_beside, toast


@pytest.fixture
def master(client_as):
    return client_as("game_master")


def test_every_command_is_audited(master, park, backend):
    wolf, game = park.objects(type="wolf")[0].id, f"/games/{park.name}"
    rate = {"rate": "2", "for": "1h"}
    for url, data in [
        (f"{park.url}/run", {"spawner": "wolves"}),
        (f"{park.url}/pause", {"spawner": "wolves"}),
        (f"{park.url}/resume/group", {"scene": "woods"}),
        (f"{park.url}/remove?id={wolf}", {}),
        (f"{park.url}/despawn", {"spawner": "wolves"}),
        (f"{park.url}/repopulate", {"scene": "woods"}),
        (f"{park.url}/load", {"scene": "park", "type": "coin"}),
        (f"{park.url}/facts/set", {"name": "festival", "value": "true"}),
        (f"{park.url}/spawners/gems/timers/run", {"after": "5m"}),
        (f"{park.url}/rate", rate),
        (f"{park.url}/rate/clear", {}),
        (f"{game}/rate", rate),
        (f"{game}/rate/clear", {}),
        (f"{park.url}/facts/unset?name=festival", {}),
        (f"{game}/start", {"name": "two"}),
        (f"{park.url}/stop", {}),
    ]:
        [before] = games.audit(backend, park.name, limit=1)
        assert master.post(url, data=data).status_code in (204, 303), url
        latest, previous = games.audit(backend, park.name, limit=2)
        assert (latest.actor, previous) == ("game_master", before), url
    assert "festival true" in master.get(f"{game}/audit").text


@pytest.mark.parametrize(
    ("path", "data", "field", "said"),
    [
        ("load", {"scene": "park", "type": "coim"}, "type", "coin"),
        ("load", {"scene": "park", "type": "coin", "count": "5-2"}, "count", "5"),
        ("load", {"scene": "park", "type": "coin", "at": "north"}, "at", "looks like"),
        ("load", {"scene": "inn", "type": "coin", "place": "celar"}, "place", "cellar"),
        ("facts/set", {"name": "two words", "value": "1"}, "name", "not a name"),
        ("rate", {"rate": "0", "for": "1h"}, "rate", "0"),
        ("rate", {"rate": "2", "for": "60"}, "for", "unit"),
        ("pause/group", {"type": "wolg"}, "type", "wolf"),
        ("facts/set", {"name": "festival", "value": ""}, "value", "Unset"),
        ("facts/set", {"name": "festivl", "value": "1"}, "name", "Did you mean"),
        ("rate", {"rate": "twice", "for": "1h"}, "rate", "Give a number"),
        ("rate", {"rate": "1,000", "for": "1h"}, "rate", "Give a number"),
        ("upgrade", {"version": "1"}, "version", "one plays version 1 already"),
        ("upgrade", {"version": "7"}, "version", "latest is 1"),
    ],
)
def test_a_mistake_changes_nothing(master, park, backend, path, data, field, said):
    log = games.audit(backend, park.name)
    response = master.post(f"{park.url}/{path}", data=data)
    assert said in message_beside(response, field)
    assert f'value="{data[field]}"' in response.text
    assert games.audit(backend, park.name) == log


def test_facts_are_read_as_typed(master, park, backend):
    def set_to(value, scene=""):
        toast(
            master.post(
                f"{park.url}/facts/set",
                data={"name": "f", "unlisted": "f", "value": value, "scene": scene},
            )
        )
        view = instances.describe(backend, park.name, "one")
        return (view.scenes[scene] if scene else view).facts.get("f")

    typed = ["True", "3", "2.5", "night", '"3"', "007"]
    assert list(map(repr, map(set_to, typed))) == list(
        map(repr, [True, 3, 2.5, "night", "3", "007"])
    )
    assert set_to("wet", "woods") == "wet"
    assert "wet" in master.get(f"{park.url}/facts").text


@pytest.mark.parametrize(
    ("path", "data", "said"),
    [
        ("run?spawner=coins", {}, "festival is false"),
        (
            "run",
            {"spawner": ["coins", "wolves"]},
            "2 spawners placed nothing. Condition: 1, full: 1.",
        ),
        ("resume?spawner=coins", {}, "coins is not paused."),
        ("pause/group", {"scene": "inn", "type": "wolf"}, "no spawner matches"),
        ("despawn?spawner=coins", {}, "coins had no live objects"),
        ("repopulate", {"scene": "woods"}, "5 of 5 are live"),
        ("repopulate", {"scene": "inn"}, "No spawner keeps"),
        ("load", {"scene": "park", "type": "coin", "count": "0"}, "It rolled nothing."),
        ("facts/set", {"name": "festival", "value": "false"}, "has that value already"),
        ("remove?id=g-never", {}, "gone already"),
        ("rate/clear", {}, "has ended already"),
    ],
)
def test_a_command_that_does_nothing_warns_and_says_why(master, park, path, data, said):
    reply = master.post(f"{park.url}/{path}", data=data)
    assert said in toast(reply)
    assert '"tone": "warn"' in reply.headers["HX-Trigger"]


@pytest.mark.parametrize(("typed", "rate"), [("2x", "2×"), ("1,5", "1.5×"), ("×0.5", "0.5×")])
def test_a_rate_is_read_as_people_write_it(master, park, typed, rate):
    assert rate in toast(master.post(f"{park.url}/rate", data={"rate": typed, "for": "1h"}))


def test_a_message_stands_under_its_field_and_leaves_names_as_they_are(master, park):
    def start(**form):
        return master.post(f"/games/{park.name}/start", data=form)

    assert message_beside(start(name="one"), "name") == "one is running already."
    assert message_beside(start(name="two", version="9"), "version").startswith("There is no")
    assert message_beside(start(name="two", seed="x"), "seed") == "Give a whole number."


def test_a_scene_or_a_type_is_paused_at_once(master, park):
    assert (
        toast(master.post(f"{park.url}/pause/group", data={"scene": "park"}))
        == "Paused 2 spawners."
    )
    assert toast(master.post(f"{park.url}/pause/group", data={"type": "wolf"})) == "Paused wolves."
    assert not park.spawner("gems").paused


def test_a_rate_is_shown_until_it_is_ended(master, park):
    toast(master.post(f"/games/{park.name}/rate", data={"rate": "2.5", "for": "1h"}))
    assert "2.5×" in master.get(park.url).text
    assert "2.5×" in master.get(f"/games/{park.name}").text
    toast(master.post(f"/games/{park.name}/rate/clear"))
    assert "2.5×" not in master.get(park.url).text


@pytest.mark.parametrize("of_game", [True, False])
def test_ending_a_rate_leaves_the_others(master, park, of_game):
    url = f"/games/{park.name}" if of_game else park.url
    scene = next(iter(document(park.name)["world"]["scenes"]))
    toast(master.post(f"{url}/rate", data={"rate": "2.5", "for": "1h"}))
    toast(master.post(f"{url}/rate", data={"rate": "3.5", "for": "1h", "scene": scene}))
    toast(master.post(f"{url}/rate/clear"))
    page = master.get(url).text
    assert "2.5×" not in page and "3.5×" in page


def test_stopping_says_how_many_objects_go(master, park):
    assert f"its {len(park.objects())} objects" in master.get(f"{park.url}/stop").text


def test_a_change_of_version_that_removes_objects_asks_first(master, backend, game_name):
    def with_initial(game):
        game["world"]["scenes"]["park"]["initial"] = [{"type": "gem", "count": 6}]

    park = Park(backend, game_name, with_initial)
    games.apply(backend, park.name, check_document(document(park.name)), "test")
    before = len(park.objects())

    assert "remove 6 objects" in master.post(f"{park.url}/upgrade", data={"version": "2"}).text
    assert len(park.objects()) == before
    toast(master.post(f"{park.url}/upgrade", data={"version": "2", "agreed": "yes"}))
    assert len(park.objects()) == before - 6
