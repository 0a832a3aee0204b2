"""What the pages that only show things show."""

import re
import time
from html import unescape

import pytest
from playwright.sync_api import expect
from spawnworker_admin.context import backend_of
from spawnworker_admin.security import content_policy

from spawnworker.definition import load
from spawnworker.engine.commands.spawners import SetPaused, just
from spawnworker.engine.model.inputs import Start
from spawnworker.operations import games, people
from spawnworker.operations.feed import Cursor
from spawnworker.operations.running import instances
from spawnworker.operations.running.write_instance import Call, perform
from tests.admin.console.park import Park, signed_in


def text_of(response):
    assert response.status_code == 200
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def listed(response):
    return re.findall(r'<a class="name" href="[^"]*">(.*?)<', response.text)


@pytest.fixture
def alone(console_with, own_backend):
    """A client of a console that has no games yet, and that console's backend."""
    console = console_with(database_url=own_backend.settings.database_url)
    people.ensure_user(own_backend, "ada", "admin")
    return signed_in(console, "ada"), backend_of(console)


def test_empty_pages_say_what_to_do(alone):
    client, backend = alone
    assert "spawnworker apply" in text_of(client.get("/"))
    games.apply(backend, "bare", load(b"game: bare", "bare.yaml"), "test")
    assert "spawnworker instance start bare" in text_of(client.get("/"))
    instances.start(backend, "bare", "one", Start(), "test")
    assert "Add a spawner" in text_of(client.get("/games/bare/instances/one"))
    assert "no scenes" in text_of(client.get("/games/bare/instances/one/map"))


def test_trouble_sorts_first(alone):
    client, backend = alone
    Park(backend, "calm")
    park = Park(backend, "troubled")
    for name in range(30):
        park.start(f"i{name:02}")
    backend.clock = lambda: int(time.time() - 7200) * 1000
    park.start("z-late")
    backend.clock = None

    fleet = client.get("/")
    assert listed(fleet)[:3] == ["troubled", "z-late", "i00"]
    assert "Instances 33 1 in trouble" in text_of(fleet)
    pages = [listed(client.get(f"/games/troubled?page={number}")) for number in (1, 2)]
    assert pages[0] + pages[1] == ["z-late", *(f"i{name:02}" for name in range(30)), "one"]
    assert listed(client.get("/games/troubled?q=E")) == ["z-late", "one"]
    assert listed(client.get("/games/troubled/instances/z-late"))[0] == "gems"


@pytest.mark.parametrize(
    ("search", "found"),
    [("Coins park", ["coins", "treasure"]), ("WOLF", ["wolves"]), ("inn coin", [])],
)
def test_search_takes_the_words_of_a_complaint(client_as, park, search, found):
    assert listed(client_as("viewer").get(park.url, query_string={"q": search})) == found


def test_a_spawner_shows_its_limits_runs_contents_and_odds(client_as, park):
    client = client_as("viewer")
    gems = text_of(client.get(f"{park.url}/spawners/gems"))
    assert "In the scene: gem 2 / 2" in gems
    assert "Runs every 1h" in gems
    assert re.search(r"schedule 3 2 .*the limit is 2", gems)
    treasure = text_of(client.get(f"{park.url}/spawners/treasure"))
    assert "1 × gem 25% 1 × Coin 75%" in treasure
    assert re.search(r"Odds coin 75% gem 25% .* 0.75 Coin", treasure, re.IGNORECASE)


@pytest.mark.parametrize(
    ("condition", "offered"),
    [
        ({"fact": "festival"}, ["name=festival&value=true"]),
        ({"not": {"fact": "motto"}}, ["name=motto&value=false"]),
        ({"scene_fact": "mood", "is": "wild"}, ["name=mood&value=wild&scene=park"]),
        ({"all": [{"fact": "motto"}, {"fact": "karma", "above": 3}]}, ["name=karma&value=4"]),
        ({"fact": "karma", "above": 0, "below": 1}, ["name=karma&value=0.5"]),
        ({"fact": "karma", "is": "3"}, ["name=karma&value=%223%22"]),
        ({"players_at_least": 3}, []),
    ],
)
def test_the_facts_in_the_way_are_offered(client_as, backend, game_name, condition, offered):
    park = Park(
        backend, game_name, lambda game: game["spawners"]["coins"].update(only_while=[condition])
    )
    page = unescape(client_as("game_master").get(f"{park.url}/spawners/coins").text)
    assert re.findall(r'facts/set\?(.*?)"', page) == offered


def test_a_spawner_is_grouped_by_reason_across_instances(client_as, park, backend):
    park.start("festive", facts={"festival": True})
    park.start("idle")
    park.start("two")
    perform(backend, park.name, "idle", SetPaused(just("coins"), True), Call("test"))
    page = client_as("viewer").get(f"/games/{park.name}/across/coins")
    assert listed(page) == ["idle", "festive", "one", "two"]
    assert "Condition 2 instances" in text_of(page)


def test_the_reference_has_every_call_and_no_dead_link(client_as):
    client = client_as("viewer")
    spec, page = client.get("/openapi.json").json, client.get("/reference").text
    ids = set(re.findall(r' id="(.*?)"', page))
    assert {call["operationId"] for path in spec["paths"].values() for call in path.values()} <= ids
    assert set(re.findall(r' href="#(.*?)"', page)) <= ids
    assert 'aria-label="Example"' in page


def test_only_the_tile_servers_host_enters_the_content_policy():
    policy = content_policy("https://{s}.tiles.invalid/{z}/{x}/{y}.png?key=secret")
    assert "img-src 'self' data: https://*.tiles.invalid;" in policy


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_only_the_log_says_why_the_database_failed(console_with, settings, caplog, headers):
    url = settings.database_url.replace("//spawnworker:", "//stranger:")
    client = signed_in(console_with(database_url=url), None)
    form = {"name": "ada", "password": "correct horse battery"}
    page = client.post("/sign-in", data=form, headers=headers)
    assert page.status_code == 503
    assert "out of reach" in page.text
    assert "stranger" not in page.text
    assert "stranger" in caplog.text


def test_a_game_that_cannot_be_named_has_no_events(client_as):
    cursor = Cursor(1, ((0, 0),))
    page = client_as("viewer").get(f"/games/%00/instances/one/map/events?cursor={cursor}")
    assert page.status_code == 404


def test_the_odd_instance_comes_first_however_many_there_are(visit, park, backend, monkeypatch):
    monkeypatch.setattr("spawnworker_admin.console.pages.spawner.MOST_AT_ONCE", 10)
    monkeypatch.setattr("spawnworker.operations.running.census._BATCH", 7)
    for number in range(30):
        park.start(f"i{number:02}", facts={"festival": True})
    page = visit(f"/games/{park.name}/across/coins")
    expect(page.locator(".chip")).to_have_text(["Condition 1", "Full 30"])
    expect(page.locator("main a.name").first).to_have_text("one")
    page.get_by_role("link", name="All 30").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("main a.name")).to_have_text([f"i{n}" for n in range(25, 30)])


def test_the_fleet_flags_a_failing_spawner_while_it_fails(alone, monkeypatch):
    client, backend = alone
    park = Park(backend, "sick")
    park.start("healthy")
    monkeypatch.setattr("spawnworker.engine.spawning.runs.settle", lambda *_: 1 / 0)
    park.report(facts={"festival": True})
    fleet = client.get("/")
    assert listed(fleet) == ["sick", "one", "healthy"]
    assert "Failing coins failed in the last minute: ZeroDivisionError" in text_of(fleet)
    backend.clock = lambda: int(time.time() + 70) * 1000
    assert "Failing" not in text_of(client.get("/"))


def test_long_names_push_no_column_off_the_page(visit, park, backend):
    park.start("w" * 64)
    people.ensure_user(backend, "w" * 64, "viewer")
    page = visit("/", viewport={"width": 800, "height": 600})
    for path in (f"/games/{park.name}", "/people", "/audit"):
        page.goto(path)
        edges = page.locator("table").evaluate_all(
            "(all) => all.map((each) => each.getBoundingClientRect().right)"
        )
        assert max(edges) <= 800, path


def test_a_large_game_is_narrowed_by_reason(client_as, backend, game_name):
    def crowd(game):
        game["spawners"] |= {f"pack-{n:02}": game["spawners"]["wolves"] for n in range(70)}

    park = Park(backend, game_name, crowd)
    park.report(removed=[park.objects(spawner="pack-40")[0].id])
    page = client_as("viewer").get(f"{park.url}?reason=respawning")
    assert listed(page) == ["pack-40"]
    assert "Condition 1 Respawning 1 Full 71" in text_of(page)


def test_what_is_left_of_each_cap_is_shown(client_as, backend, game_name):
    def capped(game):
        game["caps"] = {"pack": {"of": "wolf", "in_scene": 4, "in_game": {"total": 9}}}

    park = Park(backend, game_name, capped)
    park.start("two")
    client = client_as("viewer")
    here, everywhere = "pack in woods 0 left · 4 / 4", "pack ever, in all instances 1 left · 8 / 9"
    for page in ("", "/facts", "/spawners/wolves"):
        text = text_of(client.get(park.url + page))
        assert here in text and everywhere in text, page
    assert everywhere in text_of(client.get(f"/games/{park.name}"))
