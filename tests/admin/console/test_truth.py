"""What the console says before and after a command is what happens, also on a slow network."""

import re

import pytest
from playwright.sync_api import expect

from spawnworker.definition import check_document
from spawnworker.operations import games
from spawnworker.operations.running import instances
from tests.admin.console.finding import button
from tests.admin.console.park import Park, document, refresh, toast

# The least contrast of any badge with what is behind it, by WCAG's formula.
LEAST_CONTRAST = """() => {
    const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colours) => {
        for (context.fillStyle of colours) context.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map((c) =>
            c <= 10 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const notice = document.getElementById("why"), badge = notice.querySelector(".badge");
    return Math.min(...["good", "info", "warn", "bad", "accent", "idle"].map((tone) => {
        [notice.className, badge.className] = [`notice ${tone}`, `badge ${tone}`];
        const behind = luminance([notice, badge].map((e) => getComputedStyle(e).backgroundColor));
        const text = luminance([getComputedStyle(badge).color]);
        return Math.max(text / behind, behind / text);
    }));
}"""


def with_a_boss(game):
    game["spawners"]["boss"] = {"scene": "park", "rules": [{"type": "wolf", "keep": 1}]}
    game["spawners"]["helpers"] = {
        "scene": "park",
        "only_while": [{"alive": "boss"}, {"not": {"fact": "festival"}}],
        "otherwise": "despawn",
        "rules": [{"type": "gem", "keep": 8}],
    }


@pytest.mark.parametrize("latency", [0, 0.7])
def test_a_double_click_is_one_command_and_the_focused_button_is_redrawn(
    visit, park, network, latency
):
    page = visit(park.url)
    network.slow(latency)
    pause = button(page, "Pause wolves")
    pause.hover()
    page.mouse.down()
    page.mouse.up()
    expect(button(page, "Resume wolves")).to_be_focused()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    refresh(page)
    expect(button(page, "Resume wolves").locator("use")).to_have_attribute(
        "href", re.compile("#play")
    )
    assert park.spawner("wolves").paused

    page.locator("#reason-full").focus()
    park.report(facts={"festival": True})
    expect(page.locator("#reason-full")).to_have_text("Full 2")


def test_confirmations_come_from_a_trial_of_the_command(visit, backend, game_name, network):
    park = Park(backend, game_name, with_a_boss)
    page = visit(park.url)
    dialog = page.locator("#dialog")
    button(page, "Despawn boss").click()
    expect(dialog.locator("li")).to_have_text(["8 × gem of helpers", "1 × Wolf of boss"])
    expect(dialog).to_contain_text("No respawn timer starts.")
    expect(button(dialog, "Despawn 9 objects")).to_be_visible()
    button(dialog, "Cancel").click()
    button(page, "Despawn wolves").click()
    expect(dialog).to_contain_text("5 respawn timers, the first of which runs for 1h.")
    button(dialog, "Cancel").click()

    button(page, "Set a fact").click()
    page.get_by_label("Fact", exact=True).fill("festival")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("It spawns 4 objects at once.")
    assert park.spawner("helpers").live == 8
    network.drop_next_reply()
    button(dialog, "Go on and remove 8 objects").click()
    expect(dialog.get_by_role("alert")).to_be_visible()
    button(dialog, "Go on and remove 8 objects").click()
    expect(page.locator("#toasts .good")).to_have_text("Set the fact festival.")
    assert park.spawner("helpers").live == 0


def test_a_long_fact_opens_whole_and_unsetting_is_an_action_of_its_own(visit, park, backend):
    def facts():
        return instances.describe(backend, park.name, "one").facts

    motto = "word " * 100 + "end"
    park.report(facts={"motto": motto})
    page = visit(f"{park.url}/facts")
    row = page.locator("[id='fact-:motto']")
    button(row, "Change").click()
    expect(page.get_by_label("Value")).to_have_value(motto)
    page.get_by_label("Fact", exact=True).fill("moto")
    page.keyboard.press("Enter")
    expect(page.locator("#dialog")).to_contain_text("Did you mean 'motto'?")
    button(page, "Set it anyway").click()
    expect(page.locator("#dialog")).to_be_hidden()
    button(row, "Unset").click()
    expect(row).to_contain_text("not set")
    assert facts() == {"festival": False, "moto": motto}


def test_the_rate_in_force_is_shown_and_ending_the_games_asks(visit, park, client_as, backend):
    master = client_as("game_master")
    park.start("two")
    toast(master.post(f"/games/{park.name}/rate", data={"rate": "2", "for": "1h"}))
    toast(master.post(f"{park.url}/rate", data={"rate": "0.5", "for": "1h"}))
    page = visit(f"/games/{park.name}")
    expect(page.locator(".instances .badge.accent")).to_have_text(["0.5×", "2×"])

    page.goto(park.url)
    expect(page.locator(".notice.accent")).to_contain_text("runs at 0.5× in this instance")
    expect(page.locator("#rate-game-")).to_contain_text("2× gives way here")
    button(page, "End now").dblclick(delay=150)
    expect(page.locator(".notice.accent")).to_contain_text("runs at 2× in this instance")
    button(page, "End everywhere").click()
    expect(page.locator("#dialog")).to_contain_text("in every instance?")
    assert games.rates(backend, park.name)
    button(page, "End the rate").click()
    expect(page.locator("#live .notice")).to_have_count(0)


def test_the_selection_outlasts_a_search(visit, park):
    page = visit(park.url)
    page.get_by_label("Select wolves").check()
    page.get_by_role("searchbox").fill("gems inn")
    expect(page.locator("#selection")).to_contain_text("1 selected (1 not shown)")
    page.get_by_label("Select gems").check()
    button(page.locator("#selection"), "Pause").click()
    expect(page.locator("#toasts")).to_contain_text("Paused 2 spawners.")
    assert park.spawner("wolves").paused

    page.goto(f"{park.url}/spawners/gems")
    expect(page.locator("#timers")).to_contain_text(re.compile(r"Next run\s+once it is resumed"))


def test_a_missing_spawner_offers_the_upgrade(visit, park, backend):
    newer = document(park.name)
    newer["world"]["types"]["bear"] = {}
    newer["spawners"]["bears"] = {"scene": "woods", "rules": [{"type": "bear", "keep": 1}]}
    games.apply(backend, park.name, check_document(newer), "test")
    page = visit(f"{park.url}/spawners/bears")
    button(page, "Upgrade this instance").click()
    button(page, "Change version").click()
    expect(page.locator("#why")).to_contain_text("Full")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_a_stopped_instance_is_revived(visit, park, network):
    before = park.objects()
    page = visit(park.url, "game_master")
    page.get_by_text("More").click()
    button(page, "Stop this instance").click()
    button(page, "Stop one").click()
    expect(page.locator("#stopped")).to_contain_text("by game_master")
    network.drop_next_reply()
    button(page, "Revive one").click()
    expect(page.locator("#toasts .bad")).to_be_visible()
    button(page, "Revive one").click()
    expect(page.locator("main")).to_contain_text("Revived one.")
    assert park.objects() == before


def test_a_rate_is_planned_for_one_type_and_called_off(visit, park):
    page = visit(park.url, timezone_id="Asia/Tokyo")
    page.get_by_text("More").click()
    button(page, "Set a rate").click()
    page.get_by_label("Of the type").fill("wolg")
    page.get_by_label("From").fill("2090-01-01T09:00")
    button(page, "Set rate").click()
    expect(page.locator("#about-type")).to_contain_text("wolf")
    expect(page.get_by_label("From")).to_have_value("2090-01-01T09:00")
    page.get_by_label("Of the type").fill("wolf")
    button(page, "Set rate").click()
    banner = page.locator("#live .notice")
    expect(banner).to_contain_text(re.compile(r"2090, 9:00.*spawning of wolf will run at 2×"))
    assert park.spawner("wolves").rate == 1
    button(banner, "End now").click()
    expect(banner).to_have_count(0)


def test_what_a_deleted_spawner_left_is_despawned_from_one_of_its_objects(visit, park, backend):
    wolf, fewer = park.objects(type="wolf")[0].id, document(park.name)
    del fewer["spawners"]["wolves"]
    games.apply(backend, park.name, check_document(fewer), "test", prune=True)
    page = visit(f"{park.url}/object?id={wolf}")
    button(page, "Despawn all that it left").click()
    button(page, "Despawn 5 objects").click()
    expect(page.locator("#toasts")).to_have_text("Despawned wolves.")
    assert not park.objects(type="wolf")


def test_a_search_typed_during_a_refresh_is_not_lost(visit, park, network):
    page = visit(park.url)
    network.slow()
    page.evaluate("htmx.trigger(document.body, 'refresh')")
    page.get_by_role("searchbox").fill("wolf")
    expect(page.locator("#spawners a.name")).to_have_text(["wolves"])
    refresh(page)
    expect(page.locator("#spawners a.name")).to_have_text(["wolves"])
