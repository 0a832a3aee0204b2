"""A designer's work, in Chromium."""

import re
import zipfile

from playwright.sync_api import expect

from spawnworker.definition import read_document, write_yaml
from tests.admin.console.editor.driving import Editor, count, saved, upload
from tests.admin.console.park import HOSTILE, document

SPAWN_LIST = b"""<list enabled="true"><spawn name="camp">
<npc id="20001" x="10" y="20" z="30" respawnDelay="60"/></spawn></list>"""
SPAWN_DATA = b'<GameData><Spawn Id="Crate"><Item Id="Wrench"/></Spawn></GameData>'


def test_a_spawner_is_built_from_sentences(edit, park):
    editor = edit()
    page = editor.page
    expect(page.locator("#editor .error")).to_have_count(0)
    editor.press("Review and save")
    expect(page.get_by_text("Give the spawner a name")).to_be_visible()
    expect(page.get_by_text("Choose the type", exact=True)).to_be_visible()

    editor.fill("Name", "loose-gems")
    editor.choose("type", "gem")
    editor.press("Make the count a range")
    editor.fill("count", "1-3")
    page.keyboard.press("Tab")
    expect(editor.blank("count")).to_have_value("1")
    editor.fill("highest count", "4")
    editor.choose("schedule", "Every")
    expect(page.locator("#warnings")).to_contain_text("piles_up")
    editor.press("Add a limit or lifetime", "Lifetime")
    page.keyboard.type("30")
    expect(page.locator("#line-lifetime .error")).to_contain_text("unit")
    page.keyboard.type("m")
    expect(page.get_by_text("No problems")).to_be_visible()
    editor.press("Add a condition", "Not…")
    page.keyboard.type("festival")
    page.keyboard.press("Enter")
    expect(editor.dialog).to_contain_text(re.compile(r"places [1-4] object"))
    expect(editor.dialog.get_by_role("img")).to_be_visible()
    editor.save()
    assert saved(park, "loose-gems") == {
        "scene": "park",
        "rules": [{"type": "gem", "count": "1-4"}],
        "when": {"every": "10m"},
        "lifetime": "30m",
        "only_while": [{"not": {"fact": "festival"}}],
    }


def test_a_table_shows_its_odds_and_areas_are_drawn(edit, park):
    editor = edit("wolves")
    editor.choose("source", "drawn from a table")
    editor.press("Add a row")
    editor.choose("type", "gem")
    editor.fill("weight", "3")
    odds = editor.page.locator("#odds")
    expect(odds).to_contain_text(re.compile(r"gem\s+75%\s+Wolf\s+25%.*gem\s*3.75", re.DOTALL))

    editor.press("Set a position for all")
    editor.draw("Draw", (250, 150), (290, 150))
    editor.press("Add to the area", "Excluded area")
    editor.choose("placement", "in a polygon")
    editor.draw("Draw", (240, 140), (270, 140), (240, 170), (240, 140))
    editor.press("Remove the setting “Set a position for all”")
    editor.press("Undo", "Review and save")
    expect(editor.dialog).to_contain_text("removes 5 objects")
    editor.save()
    where = saved(park, "wolves")["where"]
    assert max(map(abs, where["at"])) < 5 < where["radius"] < 50
    assert len(where["except"][0]["polygon"]) == 3


def test_spots_are_clicked_and_a_spawner_is_added_from_the_map(visit, park):
    page = visit(f"{park.url}/map?scene=woods", "designer")
    page.locator("#map").click(position={"x": 60, "y": 200})
    spot = page.locator(".leaflet-popup code").inner_text()
    page.get_by_role("link", name="Add a spawner here").click()
    editor = Editor(page)
    expect(editor.blank("point")).to_have_value(spot)
    expect(editor.blank("scene")).to_have_value("woods")
    editor.fill("Name", "finds")
    editor.choose("type", "gem")
    editor.choose("placement", "one to a spot")
    editor.draw("Click one on the map", (250, 150))
    editor.press("Review and save")
    editor.save()
    first, second = saved(park, "finds")["rules"][0]["where"]["spots"]
    assert ", ".join(map(str, first["at"])) == spot != ", ".join(map(str, second["at"]))


def test_the_yaml_tab_holds_the_same_spawner_and_text_stays_text(edit, park):
    editor = edit("treasure", viewport={"width": 375, "height": 700})
    page, written = editor.page, document(park.name)["spawners"]["treasure"]
    expect(editor.blank("notes")).to_have_value(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    editor.press("YAML")
    expect(editor.blank("Definition")).to_have_value(write_yaml(written))
    editor.fill("Definition", wrong := write_yaml(written) + "limits: {total: 3\n")
    editor.press("Sentences")
    expect(page.locator("#about-yaml")).to_contain_text("Line ")
    expect(editor.blank("Definition")).to_have_value(wrong)
    editor.fill("Definition", f"{wrong.strip()}}}")
    editor.press("Sentences")
    expect(editor.blank("limit")).to_have_value("3")
    editor.fill("Name", "hoard")
    editor.press("Forecast")
    expect(page.locator("#forecast")).to_contain_text("Before")
    editor.press("Review and save")
    editor.save()
    assert saved(park, "hoard") == written | {"limits": {"total": 3}, "renamed_from": "treasure"}
    assert count(park, "chest") == 1


def test_two_people_get_a_conflict_and_either_edit_can_be_restored(edit, park):
    first, second = edit("wolves", "admin"), edit("wolves")
    second.fill("number to keep", "2")
    second.press("Review and save")
    first.fill("number to keep", "8")
    first.press("Review and save")
    first.save()
    second.dialog.get_by_role("button", name="Save", exact=True).click()
    expect(second.dialog).to_contain_text("admin changed wolves")
    expect(second.dialog.locator("ins")).to_contain_text("keep: 8")
    assert count(park, "wolf") == 8

    second.press("Replace theirs…")
    expect(second.dialog).to_contain_text("removes 6 objects")
    second.save()
    page = second.page
    page.get_by_role("link", name="Revisions").click()
    expect(page.get_by_label("Revision 3").locator("del")).to_contain_text("keep: 8")
    page.get_by_label("Revision 2").get_by_role("button", name="Restore").click()
    expect(second.dialog).to_contain_text("places 6 objects")
    second.dialog.get_by_role("button", name="Restore").click()
    expect(page.get_by_label("Revision 4")).to_contain_text("current")
    assert count(park, "wolf") == 8


def test_deleting_asks_first_and_can_be_taken_back(edit, park):
    editor = edit("wolves")
    page = editor.page
    editor.press("Delete")
    expect(editor.dialog).to_contain_text("5 live objects in 1 running instance")
    editor.dialog.get_by_label("Despawn them").check()
    editor.dialog.get_by_role("button", name="Delete").click()
    page.get_by_role("link", name="Spawners").wait_for()
    expect(page.get_by_text("Deleted wolves")).to_be_visible()
    assert count(park, "wolf") == 0
    page.get_by_role("link", name="Spawners").click()
    page.get_by_label("State").select_option("deleted")
    page.get_by_role("link", name="wolves").click()
    page.get_by_role("button", name="Restore").first.click()
    editor.dialog.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Restored wolves")).to_be_visible()
    assert count(park, "wolf") == 5


def test_a_game_is_exported_changed_and_uploaded(visit, park):
    page = visit(f"/games/{park.name}/file", "designer")
    with page.expect_download() as download:
        page.get_by_role("link", name="YAML").click()
    file = read_document(download.value.path().read_bytes(), "export.yaml")
    assert file == document(park.name)

    def preview():
        page.locator("#field-file").set_input_files(upload("park.yaml", write_yaml(file).encode()))
        page.get_by_role("button", name="Check and preview").click()

    file["spawners"]["wolves"]["scene"] = "wods"
    preview()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"park.yaml:\d+: .*woods"))
    del file["spawners"]["wolves"]
    page.get_by_label("Delete spawners").check()
    page.get_by_label("Also despawn").check()
    preview()
    expect(page.locator("#outcome")).to_contain_text("removes 5 objects")
    assert count(park, "wolf") == 5
    page.get_by_role("button", name="Apply 1 change").click()
    expect(page.get_by_text("as revision 2")).to_be_visible()
    assert count(park, "wolf") == 0


def test_other_systems_files_are_imported_and_exported(visit, game_name, tmp_path):
    def bring(page, name):
        page.get_by_label("Name of the game").fill(name)
        page.get_by_role("button", name="Check and preview").click()
        page.get_by_role("button", name=f"Create {name}").click()
        expect(page.get_by_text(f"Applied {name}")).to_be_visible()

    (tmp_path / "spawns/North").mkdir(parents=True)
    (tmp_path / "spawns/North/Camp.xml").write_bytes(SPAWN_LIST)
    page = visit("/upload", "designer")
    page.get_by_label("Format").select_option("l2j")
    page.get_by_label("Or a whole folder").set_input_files(tmp_path / "spawns")
    page.get_by_role("button", name="Check and preview").click()
    expect(page.locator("#error-game")).to_have_text("Give the game a name.")
    bring(page, game_name)
    page.get_by_role("link", name="Game file").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="L2J").click()
    assert b'id="20001"' in zipfile.ZipFile(download.value.path()).read("North/Camp.xml")

    page.goto("/upload")
    page.get_by_label("Format").select_option("stationeers")
    page.get_by_label("XML files").set_input_files(upload("start.xml", SPAWN_DATA))
    bring(page, f"{game_name}-station")
