"""Nothing that was typed is lost or misplaced, however late an answer comes, or if none does."""

import json

import pytest
from playwright.sync_api import expect

from spawnworker.operations import games
from tests.admin.console.editor.driving import saved
from tests.admin.console.park import signed_in

WOULD_ASK = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def put_coins(park, *counts):
    rules = [{"type": "coin", "count": count} for count in counts]
    games.put_spawner(park.backend, park.name, "loot", {"scene": "park", "rules": rules}, "test")


def saved_counts(editor, park):
    editor.press("Review and save")
    editor.save()
    return [rule["count"] for rule in saved(park, "loot")["rules"]]


def count_blanks(editor):
    return editor.page.get_by_label("count", exact=True)


@pytest.mark.parametrize("latency", [0, 0.7])
def test_a_range_typed_into_the_first_box_fills_both(edit, park, network, latency):
    put_coins(park, "2-4")
    editor = edit("loot")
    network.slow(latency)
    editor.blank("count").fill("3-8")
    editor.page.keyboard.press("Tab")
    expect(editor.blank("highest count")).to_have_value("8")
    expect(editor.blank("count")).to_have_value("3")
    network.slow(0)
    assert saved_counts(editor, park) == ["3-8"]


def test_typing_stays_with_its_rule_when_answers_are_late_or_lost(edit, park, network):
    put_coins(park, 1, 2, 3)
    editor = edit("loot")
    page = editor.page
    network.slow()
    with page.expect_request(lambda request: request.method == "POST"):
        page.get_by_label("Remove the rule").first.click()
    count_blanks(editor).nth(2).fill("7")
    count_blanks(editor).nth(1).fill("5")
    expect(count_blanks(editor)).to_have_count(2)
    network.slow(0)
    network.drop_next_reply()
    page.keyboard.type("0")  # the keyboard has moved up with its rule
    expect(page.locator("#trouble")).to_contain_text("Your edit is kept")
    assert saved_counts(editor, park) == [50, 7]


def test_a_save_whose_reply_is_lost_is_not_a_conflict(edit, park, network):
    editor = edit()
    editor.fill("Name", "loot")
    editor.choose("type", "gem")
    editor.press("Review and save")
    network.drop_next_reply(lambda request: request.form.get("do") == "save")
    editor.dialog.get_by_role("button", name="Save", exact=True).click()
    expect(editor.dialog).to_contain_text("Press Save again")
    editor.save()
    assert games.current(park.backend, park.name)[1].number == 2


def test_leaving_asks_whenever_there_is_unsaved_work(edit, network):
    nameless, broken = edit(), edit("wolves")
    assert not nameless.page.evaluate(WOULD_ASK)
    nameless.choose("type", "gem")
    assert nameless.page.evaluate(WOULD_ASK)

    broken.press("YAML")
    assert not broken.page.evaluate(WOULD_ASK)
    broken.fill("Definition", "scene: [")
    assert broken.page.evaluate(WOULD_ASK)
    broken.press("Undo")
    assert not broken.page.evaluate(WOULD_ASK)

    broken.press("Sentences")
    network.cut()
    broken.blank("number to keep").fill("9")
    with broken.page.expect_download() as download:
        broken.page.get_by_role("button", name="Download my edit").click()
    assert json.loads(download.value.path().read_text())["typed_since"] == {"rules.0.keep": "9"}
    assert broken.page.evaluate(WOULD_ASK)


def test_an_edit_is_saved_after_signing_in_again_elsewhere(edit, park, console, console_url):
    editor = edit("wolves")
    editor.page.context.clear_cookies()
    editor.blank("number to keep").fill("9")
    expect(editor.page.locator("#trouble")).to_contain_text("signed out")
    cookie = signed_in(console, "designer").get_cookie("spawnworker")
    editor.page.context.add_cookies(
        [{"name": cookie.key, "value": cookie.value, "url": console_url}]
    )
    editor.press("Review and save")
    editor.save()
    assert saved(park, "wolves")["rules"][0]["keep"] == 9


def test_an_edit_is_carried_over_to_a_spawner_that_was_renamed(edit, park):
    editor = edit("wolves")
    editor.fill("number to keep", "9")
    renamed = saved(park, "wolves") | {"renamed_from": "wolves"}
    games.put_spawner(park.backend, park.name, "pack", renamed, "bob")
    editor.press("Review and save")
    expect(editor.dialog).to_contain_text("wolves is now called pack")
    editor.press("Carry my edit over…")
    editor.save()
    assert saved(park, "pack")["rules"][0]["keep"] == 9
    assert "wolves" not in games.current(park.backend, park.name)[1].named


def test_a_viewer_reaches_every_rule(edit, park):
    put_coins(park, *range(1, 21))
    viewer = edit("loot", "viewer")
    viewer.page.get_by_role("link", name="Spawn 5 Coin").click()
    expect(viewer.blank("count")).to_have_value("5")
    viewer.page.get_by_role("link", name="Next").click()
    expect(viewer.blank("count")).to_have_value("16")
    expect(viewer.blank("count")).to_be_disabled()
