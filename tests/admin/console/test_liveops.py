"""The Statistics and Webhooks tabs, and the charts of history."""

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from spawnworker.operations.upkeep.bookkeeping import settle
from spawnworker.operations.webhooks import delivering, managing
from tests.admin.console.park import message_beside, refresh
from tests.liveops.receiver import receiving


def chart(page, id):
    expect(page.locator(f"#{id} canvas")).to_be_visible()
    spec = json.loads(page.locator(f"#{id}").get_attribute("data-chart"))
    return {series["label"]: series["values"] for series in spec["series"]}


@pytest.fixture
def hunted(park):
    """Two instances, in one of which two wolves were taken."""
    park.start("two")
    park.report(removed=[wolf.id for wolf in park.objects(type="wolf")[:2]])
    settle(park.backend)
    return park


def test_statistics_can_be_narrowed_and_compared_on_a_slow_network(visit, network, hunted):
    page = visit(f"/games/{hunted.name}", "viewer")
    page.get_by_role("link", name="Statistics").click()
    expect(page.get_by_role("link", name="Webhooks")).to_have_count(0)
    expect(page.get_by_role("row", name="wolf Wolf")).to_have_text(re.compile(r"10\s+0\s+2\s+0"))
    expect(page.locator("#heat canvas").first).to_be_visible()
    expect(page.locator("#tables")).to_contain_text(
        re.compile(r"treasure · 2 draws.*25%", re.DOTALL)
    )
    expect(page.locator("#marks")).to_contain_text("1 save")
    assert sum(chart(page, "counts")["taken"]) == 2

    network.slow()
    page.get_by_label("Instances, as").fill("o*")
    page.get_by_label("Compared with").fill("t*")
    expect(page.locator(".u-legend")).to_contain_text("taken in t*")
    lines = chart(page, "counts")
    assert (sum(lines["taken in o*"]), sum(lines["taken in t*"])) == (2, 0)
    expect(page.get_by_role("row", name="wolf Wolf")).to_have_text(re.compile(r"5\s+5\s+2\s+0"))

    expect(page.locator("#groups header")).to_contain_text("t* 1 instance")

    page.get_by_label("Compared with").fill("t[")
    expect(page.locator("#live").get_by_role("alert")).to_contain_text("not a pattern")
    page.get_by_label("Compared with").fill("")
    expect(page.locator("#heat canvas").first).to_be_visible()


@pytest.mark.parametrize("period", ["1d", "7d", "30d", "400d"])
def test_every_grouping_charts_what_its_table_counts(client_as, hunted, period):
    client = client_as("viewer")
    for by in ("type", "spawner", "instance", "scene", "place"):
        query = {"period": period, "by": by, "show": "taken"}
        page = client.get(f"/games/{hunted.name}/statistics", query_string=query).text
        spec = json.loads(unescape(re.search("data-chart='(.*?)'", page)[1]))
        assert sum(spec["series"][0]["values"]) == 2, by


def test_a_population_shows_a_dip_that_no_refresh_saw_and_fleet_its_activity(visit, hunted):
    page = visit(f"{hunted.url}/spawners/wolves", "game_master")
    assert chart(page, "population")["live"] == [5, 3, 3]
    refresh(page)
    page.get_by_label("Population: period").select_option("day")
    assert chart(page, "population")["live"] == [5, 3, 3]

    page.goto("/")
    assert sum(chart(page, "spawns")["a minute"]) >= 10
    page.get_by_label("Activity: period").select_option("day")
    expect(page.locator("#spawns")).to_contain_text("in 15 minutes")


def test_a_webhook_is_added_once_tested_and_deleted(visit, network, park):
    page = visit(f"/games/{park.name}/webhooks")
    with receiving() as receiver:
        page.get_by_role("button", name="Add a webhook").click()
        page.get_by_label("URL").fill(receiver.url)
        page.get_by_label("failing").check()
        page.get_by_label("Type").fill("wolf")
        network.drop_next_reply()
        page.get_by_role("button", name="Add webhook").click()
        expect(page.locator("#dialog").get_by_role("alert")).to_be_visible()
        page.get_by_role("button", name="Add webhook").click()
        secret = page.locator("#secret").inner_text()
        page.get_by_role("button", name="Close").click()
        [webhook] = managing.list_webhooks(park.backend, park.name)
        assert (webhook.on, webhook.type) == (["spawned", "failing"], "wolf")

        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#toasts")).to_contain_text("Queued")
        for leased in delivering.lease_due(park.backend):
            delivering.deliver(park.backend, *leased)
        refresh(page)
        expect(page.locator(".webhook")).to_contain_text(
            re.compile("Failing.*not public", re.DOTALL)
        )
        assert not receiver.got and secret not in page.content() and "hunter2" not in page.content()

    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete webhook").click()
    expect(page.get_by_text("No webhooks yet")).to_be_visible()


def test_a_mistake_in_a_webhook_stands_beside_its_field(client_as, park):
    client, sound = client_as("admin"), {"url": "http://127.0.0.1:1/", "on": "spawned"}
    for field, typed in (
        ("url", "ftp://a"),
        ("instance", "a["),
        ("type", "wolff"),
        ("spawner", "x"),
    ):
        answer = client.post(f"/games/{park.name}/webhooks/new", data=sound | {field: typed})
        assert message_beside(answer, field)
    assert managing.list_webhooks(park.backend, park.name) == []
