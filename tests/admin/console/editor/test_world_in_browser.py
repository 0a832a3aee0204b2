"""Building a world, in Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from spawnworker.operations import feed, games
from spawnworker.operations.games import parts, pictures
from tests.admin.console.editor.driving import Editor, count, upload


@pytest.fixture
def world(visit, park):
    def open_world(query="", role="designer"):
        return Editor(visit(f"/games/{park.name}/world?{query}", role))

    return open_world


def exported(park):
    return games.export(park.backend, park.name)


def test_a_blank_game_becomes_a_spawning_world(visit, backend, game_name):
    page = visit("/upload", "designer")
    page.get_by_label("Name", exact=True).fill(game_name)
    page.get_by_role("button", name="Create the game").click()
    editor = Editor(page)
    expect(page.get_by_text("No scenes yet")).to_be_visible()
    editor.press("Add a scene")
    page.keyboard.type("meadow")
    editor.idle()
    editor.press("Draw its area")
    editor.draw("Box", (70, 70), (300, 260))
    editor.press("Cut a hole in its area")
    editor.draw("Box", (200, 200), (240, 240))
    editor.open("Places")
    editor.draw("Circle", (100, 100), (130, 100))
    page.keyboard.type("camp")
    editor.fill("radius", "30")
    editor.drag("Radius", 20, 0)
    expect(editor.blank("radius")).not_to_have_value("30")
    editor.fill("tags", "den, north")
    editor.open("Types")
    editor.press("Add a type")
    page.keyboard.type("wolf")
    editor.choose("kind", "a mob, which may roam")
    editor.press("Review and save")
    expect(editor.dialog).to_contain_text("added the scene meadow and added the type wolf")
    editor.save()

    page.get_by_role("link", name="Add a spawner").click()
    editor.idle()
    editor.fill("Name", "pack")
    editor.press("Add a detail", "Position")
    editor.choose("placement", "one to a place that is tagged")
    editor.fill("tags", "den")
    editor.press("Review and save")
    editor.save()
    editor.press("Start an instance")
    editor.dialog.get_by_label("Name").fill("one")
    editor.dialog.get_by_role("button", name="Start").click()
    page.wait_for_url("**/instances/one")
    [wolf] = feed.snapshot(backend, game_name, "one").objects
    assert (wolf.type, wolf.place) == ("wolf", "camp")
    assert games.current(backend, game_name)[1].game.world.scenes["meadow"].area.excepts


def test_areas_are_moved_and_reshaped_and_places_picked_for_a_path(world, park, network):
    editor = world("section=places&scene=park")
    editor.draw("Polygon", (100, 100), (160, 100), (100, 160), (100, 100))
    drawn = editor.blank("corners").input_value()
    editor.drag("Move", 30, 0)
    assert editor.blank("corners").input_value() != drawn
    editor.press("Undo")
    expect(editor.blank("corners")).to_have_value(drawn)
    network.slow()
    editor.drag("New corner", 0, -30)
    network.slow(0)
    editor.draw("Point", (250, 200))

    editor.open("Paths")
    editor.press("Add a path")
    for x, y in ((250, 200), (110, 110)):
        editor.page.locator("#map").click(position={"x": x, "y": y})
    editor.idle()
    editor.open("Places", "place-2")
    editor.fill("Name of the place in park", "gate")
    editor.press("Review and save")
    network.drop_next_reply()
    editor.dialog.get_by_role("button", name="Save", exact=True).click()
    expect(editor.dialog).to_contain_text("Press Save again")
    editor.save()
    scene = exported(park)["world"]["scenes"]["park"]
    assert scene["paths"] == {"path-1": ["gate", "place-1"]}
    assert len(scene["places"]["place-1"]["area"]["polygon"]) == 4
    assert games.current(park.backend, park.name)[1].version == 2


def test_typing_does_not_spill_into_an_entry_that_opens_late(world, network):
    editor = world("section=types&name=coin")
    network.slow()
    editor.page.get_by_role("link", name="gem").click()
    editor.fill("title", "Penny")
    expect(editor.blank("Name of the type")).to_have_value("gem")
    expect(editor.blank("title")).to_have_value("")
    expect(editor.page.get_by_role("link", name="coin")).to_contain_text("Penny")


def test_a_save_can_upgrade_instances_and_meets_only_edits_of_the_same_part(world, park):
    editor, other = world("name=inn"), world("section=types&name=gem", "admin")
    editor.press("Add a detail", "Objects at the start")
    editor.choose("type", "gem")
    editor.open("Types", "gem")
    editor.fill("title", "Mine")
    other.fill("title", "Theirs")
    other.press("Review and save")
    other.save()
    expect(other.page.get_by_text("still play version 1")).to_be_visible()

    editor.press("Review and save")
    expect(editor.dialog).to_contain_text("another save changed the type gem")
    editor.press("Keep theirs, and the rest of mine")
    expect(editor.blank("title")).to_have_value("Theirs")
    editor.press("Review and save")
    editor.dialog.get_by_label("Move the running instances to version 3").check()
    expect(editor.dialog).to_contain_text("places 1 object")
    before = count(park, "gem")
    editor.save()
    assert count(park, "gem") == before + 1
    assert parts.versions_played(park.backend, park.name) == {3}


def test_a_picture_is_fitted_by_two_points(world, park):
    Image.new("RGB", (200, 100), "red").save(file := io.BytesIO(), "PNG")
    editor = world("name=park")
    editor.press("Picture")
    editor.dialog.locator("#field-file").set_input_files(upload("a.png", file.getvalue()))
    editor.dialog.locator("[data-pin=a]").drag_to(editor.dialog.locator(".pinboard img"))
    expect(editor.dialog.get_by_label("Pixel of pin A")).to_have_value("100, 50")
    editor.dialog.get_by_label("Pin A in the world").fill("0, 0")
    editor.dialog.get_by_label("Pin B in the world").fill("80, -40")
    with editor.page.expect_response(lambda response: "/backdrop" in response.url) as backdrop:
        editor.dialog.get_by_role("button", name="Fit").click()
    assert backdrop.value.json()["picture"]["bounds"] == [[-80, 40], [80, -40]]
    assert pictures.image_of(park.backend, park.name, "park").startswith(b"RIFF")
