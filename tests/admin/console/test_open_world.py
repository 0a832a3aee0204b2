"""Players, blocked areas and the copies of a spawner, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.admin.console.finding import button
from tests.admin.console.park import HOSTILE, Park


@pytest.fixture
def camps(backend, game_name):
    """A player has woken the camp in the middle. The other one sleeps."""

    def with_camps(game):
        game["world"]["scenes"]["park"]["places"] = {
            name: {"tags": "camp", "area": {"at": at, "radius": 20}}
            for name, at in [("middle", [0, 0]), ("corner", [75, 75])]
        }
        game["spawners"] = {
            "camps": {
                "scene": "park",
                "for_each": {"tagged": "camp"},
                "only_while": [{"player_within": 20}],
                "rules": [{"type": "wolf", "keep": 2, "respawn": "1h", "where": {"at": [-15, 0]}}],
            },
            "strays": {
                "scene": ["park", "woods"],
                "rules": [{"type": "gem", "keep": 1, "where": {"at": [0, 45]}}],
            },
        }

    park = Park(backend, game_name, with_camps)
    park.report(
        positions=[{"id": HOSTILE, "scene": "park", "at": [0, 0]}],
        blocked={"park": {"base": {"at": [-70, -70], "radius": 20}}},
    )
    return park


def test_the_map_shows_players_blocked_areas_and_awake_copies(visit, camps):
    page = visit(f"{camps.url}/map", "viewer")
    expect(page.locator("[data-presence]:visible")).to_have_text(["1", "1", "1"])
    expect(page.locator("#type-wolf")).to_be_visible()
    page.locator("#map").hover()
    expect(page.locator(".leaflet-tooltip")).to_have_text(HOSTILE)
    page.locator("#map").click()
    page.get_by_role("link", name="camps is awake here").click()
    expect(page.locator("h1")).to_contain_text("camps / middle")

    page.go_back()
    camps.report(left=[HOSTILE], blocked={"park": {"base": None}})
    expect(page.locator("#type-gem")).to_be_visible()
    expect(page.locator("[data-presence]:visible")).to_have_count(0)


def test_one_copy_is_opened_and_steered_alone(visit, camps):
    page = visit(f"{camps.url}?scene=woods")
    expect(page.locator("#spawners a.name")).to_have_text(["strays"])
    page.get_by_role("link", name="strays").click()
    page.locator("#copies").get_by_role("link", name="woods").click()
    button(page, "Despawn").click()
    button(page, "Despawn 1 object").click()
    expect(page.locator("#toasts")).to_have_text("Despawned strays (woods).")
    assert [each.scene for each in camps.objects(type="gem")] == ["park"]

    camps.report(removed=[camps.objects(type="wolf")[0].id])
    page.goto(f"{camps.url}/spawners/camps")
    expect(page.locator("#copies .chip")).to_have_text(["Condition 1", "Respawning 1"])
    page.get_by_label("Open a copy by name").fill("middle")
    page.keyboard.press("Enter")
    button(page, "Move").click()
    button(page, "Move timer").click()
    expect(page.locator("#why")).to_contain_text("2 of 2 are live")
    button(page, "Pause").click()
    expect(page.locator("#why")).to_contain_text("Paused")
    assert camps.spawner("camps").copies == {"paused": 1, "condition": 1}
