"""The map and the rooms of a scene, in a browser."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from werkzeug import Request, Response

from spawnworker.definition import check_document
from spawnworker.operations import games
from spawnworker.operations.games import pictures
from spawnworker.operations.running import instances
from tests.admin.console.finding import button
from tests.admin.console.park import HOSTILE, Park, document
from tests.servers import eventually

# How opaque the objects' canvas is at the middle of the map.
INK_IN_THE_MIDDLE = """() => {
    const canvas = document.querySelector("canvas.objects");
    return canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3];
}"""
INKED_PIXELS = """() => {
    const canvas = document.querySelector("canvas.objects");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter(Boolean).length;
}"""


def open_map(visit, url, role="admin"):
    page = visit(url, role)
    expect(page.locator("[data-created-by=spawner]")).to_have_text(re.compile(r"\d"))
    return page


def until_ink_is(page, opacity):
    # Polled from outside, since the content policy forbids what wait_for_function does.
    eventually(lambda: page.evaluate(INK_IN_THE_MIDDLE) == opacity)


def test_an_object_is_clicked_for_its_history_and_vanishes_when_removed(visit, park):
    page = open_map(visit, f"{park.url}/map")
    until_ink_is(page, 255)
    page.locator("#map").hover()
    expect(page.locator(".leaflet-tooltip")).to_have_text(f"{HOSTILE} · treasure")
    page.locator("#map").click()
    expect(page.locator("#dialog-title")).to_have_text(HOSTILE)
    expect(page.locator("#dialog")).to_contain_text(re.compile(r"Spawned\s+in run \d of treasure"))

    page.get_by_role("button", name="Remove it").click()
    page.get_by_role("button", name="Remove 2 objects").click()

    expect(page.locator("[data-created-by=spawner]")).to_have_text("0")
    until_ink_is(page, 0)
    page.locator("#activity button").click()
    expect(page.locator("#dialog")).to_contain_text(re.compile(r"Removed\s+by admin"))


def test_a_spot_is_clicked_to_load_something_or_add_a_spawner(visit, park):
    page = open_map(visit, f"{park.url}/map")
    box = page.locator("#map").bounding_box()
    spot = {"x": box["width"] / 2 + 60, "y": box["height"] / 2 - 60}
    page.locator("#map").click(position=spot)
    x, y = map(float, page.locator(".leaflet-popup code").inner_text().split(","))
    assert 10 < x < 100 and y == pytest.approx(x, abs=2)
    adding = page.get_by_role("link", name="Add a spawner here").get_attribute("href")
    assert re.search(rf'value="{x:g},\s*{y:g}"', page.request.get(adding).text())

    page.get_by_role("button", name="Load something here").click()
    page.get_by_label("Type or kit").fill("kit: purse")
    page.keyboard.press("Enter")

    expect(page.locator("[data-created-by=manual]")).to_have_text("3")
    loaded = [each.at for each in park.objects() if each.created_by == "manual"]
    assert loaded == [(x, y)] * 3


def test_it_follows_what_the_game_reports_and_what_is_announced(visit, backend, game_name):
    park = Park(backend, game_name, lambda game: game["spawners"]["wolves"].update(announce="2h"))
    first, second = (each.id for each in park.objects(type="wolf")[:2])
    page = open_map(visit, f"{park.url}/map?scene=woods", "viewer")

    park.report(
        removed=[first],
        moved=[{"id": second, "scene": "park", "at": [1, 1]}],
        added=[{"id": "g-1", "type": "gem", "scene": "woods", "at": [0, 0]}],
    )

    expect(page.locator("#type-wolf b")).to_have_text("3")
    expect(page.locator("[data-created-by=game]")).to_have_text("1")
    expect(page.locator("#activity")).to_contain_text("announced for")
    page.locator("#type-gem").click()
    until_ink_is(page, 255)
    page.locator("#map").press("Enter")
    expect(page.locator("#dialog")).to_contain_text("g-1")
    expect(page.get_by_role("button", name="Remove it")).to_have_count(0)


def test_it_starts_afresh_when_the_instance_does(visit, park, backend):
    page = open_map(visit, f"{park.url}/map?scene=woods")
    instances.stop(backend, park.name, "one", "test")
    park.start("one")
    park.report(removed=[park.objects(type="wolf")[0].id])
    expect(page.locator("#type-wolf b")).to_have_text("4")


def test_a_scene_of_rooms_is_a_list(visit, park):
    page = visit(f"{park.url}/map")
    page.get_by_label("Scene").select_option("inn")
    expect(page.locator("#room-cellar").get_by_role("button", name="gem")).to_have_count(2)
    expect(page.locator("#map")).to_have_count(0)

    page.locator("#room-bar").get_by_role("button", name="Load here").click()
    page.get_by_label("Type or kit").fill("wolf")
    page.keyboard.press("Enter")
    page.locator("#room-bar").get_by_role("button", name="Wolf").click()
    expect(page.locator("#dialog")).to_contain_text("inn, bar")


@pytest.mark.parametrize("with_tiles", [True, False])
def test_a_geo_world_works_with_or_without_tiles(
    visit, serve, console_with, backend, game_name, with_tiles
):
    def on_the_date_line(game):
        game["world"]["coordinates"] = "geo"
        game["world"]["scenes"] = {"park": {"area": {"at": {"lat": -17, "lon": 180}, "radius": 90}}}
        game["spawners"] = {"coins": {"scene": "park", "rules": [{"type": "coin", "keep": 9}]}}

    @Request.application
    def tile_server(_):
        return Response('<svg xmlns="http://www.w3.org/2000/svg"/>', mimetype="image/svg+xml")

    park = Park(backend, game_name, on_the_date_line)
    tile_url = serve(tile_server) + "/{z}/{x}/{y}.svg" if with_tiles else None
    address = serve(console_with(tile_url=tile_url, tile_attribution=HOSTILE))
    page = open_map(visit, f"{address}{park.url}/map")

    expect(page.locator(".leaflet-control-scale")).to_have_text(re.compile(r"^\d\d m$"))
    if with_tiles:
        expect(page.locator(".leaflet-tile-loaded").first).to_be_attached()
        expect(page.locator(".leaflet-control-attribution")).to_have_text(HOSTILE)
    else:
        expect(page.locator(".leaflet-tile")).to_have_count(0)
    page.locator("#map").click(position={"x": 120, "y": 200})
    page.get_by_role("button", name="Load something here").click()
    page.get_by_label("Type or kit").fill("gem")
    page.keyboard.press("Enter")
    expect(page.locator("#type-gem")).to_be_visible()
    assert park.objects(type="gem")[0].at == pytest.approx({"lat": -17, "lon": 180}, abs=0.01)


def test_each_object_of_a_stack_and_of_a_container_can_be_opened(visit, park):
    park.report(added=[{"id": "g-1", "type": "gem", "scene": "park", "at": [0, 0]}])
    page = open_map(visit, f"{park.url}/map")
    until_ink_is(page, 255)
    marks = page.locator("#types svg").evaluate_all(
        "(all) => all.map((svg) => [getComputedStyle(svg).fill, svg.innerHTML])"
    )
    assert [len(set(part)) for part in zip(*marks, strict=True)] == [2, 2]
    page.locator("#map").click()
    stack = page.locator(".leaflet-popup button")
    expect(stack).to_have_count(2)
    stack.filter(has_text="treasure").click()
    page.locator("#inside button").click()
    expect(page.locator("#dialog")).to_contain_text("Inside")


def test_a_crowd_is_gathered_and_a_click_zooms_in_on_it(visit, park):
    grid = [(x, y) for x in range(-12, 13) for y in range(-12, 13) if x or y]
    added = [
        {"id": f"g-{x}_{y}", "type": "gem", "scene": "park", "at": [x / 4 + 4, y / 4 - 4]}
        for x, y in grid
    ]
    park.report(added=added)
    page = open_map(visit, f"{park.url}/map")
    until_ink_is(page, 255)
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 + 8, box["y"] + box["height"] / 2 + 8)
    expect(page.locator(".leaflet-tooltip")).to_contain_text(re.compile(r"6\d\d × gem"))
    one_ring = page.evaluate(INKED_PIXELS)
    page.mouse.down()
    page.mouse.up()
    eventually(lambda: page.evaluate(INKED_PIXELS) > 3 * one_ring)


def test_a_filter_ends_with_its_type_and_areas_follow_a_save(visit, park, backend):
    def tint():
        return page.evaluate(INK_IN_THE_MIDDLE.replace("objects", "backdrop"))

    park.report(added=[{"id": "g-1", "type": "gem", "scene": "park", "at": [50, 50]}])
    page = open_map(visit, f"{park.url}/map")
    page.locator("#type-gem").click()
    until_ink_is(page, 0)
    park.report(removed=["g-1"])
    until_ink_is(page, 255)

    before, edited = tint(), document(park.name)
    edited["spawners"]["coins"]["where"] = {"at": [0, 0], "radius": 30}
    games.apply(backend, park.name, check_document(edited), "test")
    eventually(lambda: tint() > before)


def test_objects_with_no_position_and_all_of_a_full_room_are_listed(visit, park):
    crowd = [{"id": f"g-{n:02}", "type": "wolf", "scene": "inn", "place": "bar"} for n in range(60)]
    park.report(added=[*crowd, {"id": "g-lost", "type": "gem", "scene": "park"}])
    page = open_map(visit, f"{park.url}/map")
    dialog = page.locator("#dialog")
    button(page, "1 with no position").click()
    button(dialog, "gem").click()
    expect(dialog).to_contain_text("g-lost")
    button(dialog, "Close").click()

    page.get_by_label("Scene").select_option("inn")
    button(page, "and 30 more").click()
    button(dialog, "Next").click()
    expect(button(dialog, "Wolf")).to_have_count(10)
    page.go_back()
    expect(page.get_by_label("Scene")).to_have_value("park")


def test_the_levels_picture_comes_under_the_map(visit, park, backend):
    page = open_map(visit, f"{park.url}/map")
    drawn = io.BytesIO()
    Image.new("RGB", (20, 20), "green").save(drawn, "PNG")
    pictures.put(backend, park.name, "park", *pictures.prepare(drawn.getvalue()), "test")
    pins = pictures.Pin((0, 0), (-50, 50)), pictures.Pin((20, 20), (50, -50))
    pictures.fit(backend, park.name, "park", pins, "test")
    eventually(lambda: page.evaluate(INK_IN_THE_MIDDLE.replace("objects", "backdrop")) > 200)
