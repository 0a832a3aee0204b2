"""The Spawning panel and a spawner's page, in a browser."""

import re

from playwright.sync_api import expect

from spawnworker.operations.running import instances
from spawnworker.store import redis_keys
from spawnworker.store.pulse import Pulse
from tests.admin.console.finding import button
from tests.admin.console.park import HOSTILE, Park, refresh


def names(page):
    return page.locator("#spawners a.name")


def with_crows(number):
    def change(game):
        crow = {"scene": "woods", "rules": [{"type": "gem", "keep": 1}]}
        game["spawners"] |= {f"crow-{n:02}": crow for n in range(number)}

    return change


def test_missing_coins_are_explained_in_one_click_and_brought_back(visit, park):
    page = visit(f"/games/{park.name}", "game_master")
    page.get_by_role("link", name="one", exact=True).click()
    expect(page.locator("#spawner-coins")).to_contain_text("festival is false")

    page.get_by_role("link", name="coins", exact=True).click()
    expect(page.locator("#conditions").get_by_label("Does not hold")).to_be_visible()
    button(page, "Set festival").click()
    button(page, "Set fact").click()

    expect(page.locator("#why")).to_contain_text("Full")
    expect(page.locator("#conditions").get_by_label("Holds")).to_be_visible()
    expect(page.locator("#runs tbody tr").first).to_contain_text(re.compile(r"4\s+4"))
    expect(page.locator("#population canvas")).to_be_visible()
    assert len(park.objects(spawner="coins")) == 4


def test_seats_and_contents_are_summed_by_type_with_the_missing_first(visit, backend, game_name):
    def crowd(game):
        rules = [{"type": "wolf", "keep": 1}] * 30 + [{"type": "coin", "keep": 1, "respawn": "1h"}]
        game["spawners"]["wolves"]["rules"] = rules

    park = Park(backend, game_name, crowd)
    park.report(removed=[park.objects(spawner="wolves", type="coin")[0].id])
    page = visit(f"{park.url}/spawners/wolves")
    expect(page.locator("#contents li")).to_have_text(["30 \u00d7 Wolf", "1 \u00d7 Coin"])
    expect(page.locator("#limits .row")).to_have_text(
        ["Keeps Coin 1 respawning 0 / 1", "Keeps Wolf 30 / 30", re.compile("ceiling")]
    )


def test_it_updates_by_itself_and_keeps_scroll_selection_and_typing(visit, backend, game_name):
    park = Park(backend, game_name, with_crows(20))
    page = visit(park.url)
    page.get_by_label("Select crow-03").check()
    page.get_by_role("searchbox").fill("wo")
    expect(names(page)).to_have_count(21)
    page.keyboard.press("ArrowLeft")
    page.evaluate("scrollTo(0, 300)")

    park.report(removed=[park.objects(type="wolf")[0].id])

    expect(page.locator("#spawner-wolves .live")).to_have_text("4 / 5")
    expect(page.locator("#spawner-wolves .next")).to_have_text(re.compile(r"respawn in (1h|59m)"))
    expect(page.get_by_label("Select crow-03")).to_be_checked()
    assert page.evaluate("scrollY") == 300
    page.keyboard.type("x")
    expect(page.get_by_role("searchbox")).to_have_value("wxo")


def test_a_refresh_leaves_an_open_dialog_and_marked_text_alone(visit, park):
    page = visit(park.url)
    page.locator("#spawner-coins .why").select_text()
    refresh(page)
    assert "festival" in page.evaluate("getSelection().toString()")

    button(page, "Load").click()
    page.get_by_label("Type or kit").fill("co")
    refresh(page)
    expect(page.get_by_label("Type or kit")).to_be_focused()
    expect(page.get_by_label("Type or kit")).to_have_value("co")


def test_filters_are_kept_in_the_url(visit, park):
    page = visit(park.url, "viewer")
    page.get_by_label("Scene").select_option("park")
    expect(names(page)).to_have_text(["coins", "treasure"])
    page.get_by_label("Reason", exact=True).select_option("condition")
    expect(page).to_have_url(f"{park.url}?scene=park&reason=condition")
    refresh(page)
    expect(names(page)).to_have_text(["coins"])

    page.reload()
    expect(page.get_by_label("Scene")).to_have_value("park")
    page.locator("#reason-full").click()
    expect(names(page)).to_have_text(["treasure"])
    page.get_by_label("Type", exact=True).select_option("wolf")
    expect(page.get_by_text("No spawner matches")).to_be_visible()
    expect(page.get_by_role("checkbox")).to_have_count(0)


def test_a_long_list_is_paged_and_its_reasons_are_counted(visit, backend, game_name):
    park = Park(backend, game_name, with_crows(70))
    page = visit(park.url)
    expect(names(page)).to_have_count(25)
    expect(page.locator("#reason-full")).to_have_text("Full 72")

    button(page, "Pause crow-00").click()
    expect(page.locator("#reason-paused")).to_have_text("Paused 1")
    page.get_by_role("searchbox").fill("crow")
    expect(page.locator("#reason-full")).to_have_text("Full 69")
    page.locator("#reason-full").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#spawners footer")).to_contain_text("26–50 of 69")
    expect(names(page).first).to_have_text("crow-26")


def test_commands_work_on_many_and_despawning_asks_first(visit, park):
    page = visit(park.url, "game_master")
    bar, toasts = page.locator("#selection"), page.locator("#toasts")
    page.get_by_label("Select wolves").check()
    page.get_by_label("Select gems").check()

    button(bar, "Pause").click()
    expect(page.locator("#reason-paused")).to_have_text("Paused 2")
    button(bar, "Resume").click()
    expect(toasts).to_contain_text("Resumed 2 spawners.")

    button(bar, "Despawn").click()
    button(page, "Cancel").click()
    assert park.spawner("wolves").live == 5
    button(bar, "Despawn").click()
    button(page, "Despawn 7 objects").click()
    expect(page.locator("#spawner-wolves .live")).to_have_text("0 / 5")

    button(bar, "Run").click()
    expect(toasts).to_contain_text("Ran 2 spawners, and placed 7 objects.")
    button(bar, "Clear the selection").click()
    expect(bar).to_be_hidden()


def test_it_is_steered_by_keyboard(visit, park):
    page = visit(park.url)
    for key in "jjx":
        page.keyboard.press(key)
    expect(page.get_by_label("Select gems")).to_be_checked()
    page.keyboard.press("/")
    page.keyboard.type("wolfs")
    expect(names(page)).to_have_text(["wolves"])
    page.keyboard.press("Enter")
    names(page).press("Enter")
    expect(page).to_have_url(f"{park.url}/spawners/wolves")


def test_a_mistake_stands_beside_its_field_and_typing_is_kept(visit, park):
    park.report(removed=[park.objects(type="wolf")[0].id])
    page = visit(f"{park.url}/spawners/wolves")
    button(page, "Move").click()
    field = page.get_by_label("It ends in")
    field.fill("15")
    field.press("Enter")
    expect(field).to_have_accessible_description(re.compile("unit"))
    expect(field).to_have_value("15")
    expect(field).to_be_focused()

    field.fill("0s")
    field.press("Enter")
    expect(page.locator("#timers")).to_contain_text("None is running")
    assert park.spawner("wolves").live == 5


def test_a_banner_says_what_has_stopped(visit, park, backend):
    pulse = Pulse(backend.redis)
    names = (redis_keys.LAST_BEAT, redis_keys.LAST_TICK, redis_keys.WORKERS)
    signs = [backend.redis.key(name) for name in names]
    backend.redis.delete(*signs)
    page = visit(f"{park.url}/map")
    banner = page.locator("#health")
    expect(banner).to_contain_text("Beat has stopped")
    pulse.beat()
    refresh(page)
    expect(banner).to_contain_text("The workers have stopped")
    pulse.beat()
    pulse.tick("test", 1)
    refresh(page)
    expect(banner).not_to_contain_text("stopped")
    backend.redis.delete(*signs)


def test_a_page_says_why_it_is_out_of_date(visit, park, backend):
    page = visit(park.url)
    instances.stop(backend, park.name, "one", "test")
    button(page, "Run wolves").click()
    expect(page.locator("#toasts .bad")).to_contain_text("one")
    page.evaluate("htmx.trigger(document.body, 'refresh')")
    expect(page.locator("#offline")).to_contain_text(re.compile("out of date.*one"))

    park.start("one")
    refresh(page)
    expect(page.locator("#offline")).to_be_hidden()


def test_every_page_fits_a_phone_and_shows_names_as_text(visit, park):
    park.report(facts={"motto": HOSTILE + "!"})
    chest = park.objects(type="chest")[0].id
    page = visit("/", viewport={"width": 360, "height": 800}, color_scheme="dark")
    showing = ["", "/spawners/treasure", "/facts", "/map", f"/object?id={chest}"]
    others = [f"/games/{park.name}{rest}" for rest in ("", "/audit", "/across/gems")]
    others += [f"{park.url}/map?scene=inn", "/", "/people", "/audit", "/reference"]
    for path in [park.url + rest for rest in showing] + others:
        assert page.goto(path).ok, path
        if path not in others:
            expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)>")
        assert page.locator("main :is(img, script)").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_chosen_theme_outlasts_the_page(visit):
    page = visit("/reference", color_scheme="light")
    page.get_by_label("Account").click()
    button(page, "Switch light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_dialog_can_be_sent_the_moment_that_it_opens(visit, park):
    page = visit(park.url)
    page.evaluate("""() => {
        const dialog = document.getElementById("dialog");
        const send = () => dialog.querySelector("form")?.requestSubmit();
        new MutationObserver(send).observe(dialog, { childList: true });
    }""")
    page.get_by_role("button", name="Repopulate").click()
    expect(page.locator("#toasts")).to_contain_text("Nothing came back in park")
