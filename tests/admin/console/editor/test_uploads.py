"""Files going up and down, in Chromium and in Firefox."""

import io
import json
import os
import re

from playwright.sync_api import expect

from spawnworker.definition import write_yaml
from spawnworker.formats import gather, import_l2j
from spawnworker.operations import games
from tests.admin.console.editor.driving import saved
from tests.admin.console.park import document


def spawn_list(npc, x=10):
    row = f'<npc id="{npc}" x="{x}" y="20" z="30" respawnDelay="60"/>'
    return f'<list enabled="true"><spawn name="camp">{row}</spawn></list>'.encode()


def rewrite(path, written):
    path.write_text(json.dumps(written))
    os.utime(path, (0, path.stat().st_mtime + 10))


def with_wolves(park, keep):
    written = document(park.name)
    written["spawners"]["wolves"]["rules"][0]["keep"] = keep
    return written


def wolves_kept(park):
    return saved(park, "wolves")["rules"][0]["keep"]


def test_a_second_l2j_file_is_added_and_the_first_can_come_again(client_as, backend, game_name):
    def bring(path, name, data):
        form = {"format": "l2j", "game": game_name, "do": "apply"}
        response = client_as("designer").post(path, data=form | {"files": (io.BytesIO(data), name)})
        assert response.status_code == 303, response.text
        return games.current(backend, game_name)[1].game

    first = bring("/upload", "North.xml", spawn_list(1))
    both = bring(f"/games/{game_name}/file", "South.xml", spawn_list(2))
    assert (list(both.world.scenes), list(both.world.types)) == (["North", "South"], ["1", "2"])
    assert both.spawners["camp"] == first.spawners["camp"]
    moved = bring(f"/games/{game_name}/file", "South.xml", spawn_list(2, x=99))
    assert moved.spawners.keys() == {"camp", "camp-South"}
    assert moved.spawners["camp-South"] != both.spawners["camp-South"]


def test_an_export_from_after_an_edit_applies_unless_there_was_another(client_as, park):
    def edit(keep):
        wolves = with_wolves(park, keep)["spawners"]["wolves"]
        games.put_spawner(park.backend, park.name, "wolves", wolves, "bob")

    def upload_changed(export, keep):
        file = (io.BytesIO(re.sub(rb"keep: 6", b"keep: %d" % keep, export)), "park.yaml")
        return client.post(f"/games/{park.name}/file", data={"file": file, "do": "apply"})

    client = client_as("designer")
    edit(6)
    export = client.get(f"/games/{park.name}/export").data
    assert (upload_changed(export, 7).status_code, wolves_kept(park)) == (303, 7)
    edit(8)
    assert "wolves was edited by bob" in upload_changed(export, 9).text


def test_real_l2j_files_come_one_at_a_time(client_as, backend, game_name, shared):
    files = sorted((shared / "data/l2j-c4/spawns").rglob("*.xml"))[:40:10]
    for file in files:
        form = {
            "format": "l2j",
            "game": game_name,
            "do": "apply",
            "files": (io.BytesIO(file.read_bytes()), file.name),
        }
        assert client_as("designer").post("/upload", data=form).status_code == 303
    together = import_l2j(gather(files), game_name).document
    assert len(games.export(backend, game_name)["spawners"]) == len(together["spawners"])


def test_a_file_that_changed_on_disk_is_asked_for_again(visit, park, network, tmp_path):
    page, path = visit(f"/games/{park.name}/file", "designer"), tmp_path / "park.json"
    rewrite(path, with_wolves(park, -1))
    page.locator("#field-file").set_input_files(path)
    page.get_by_role("button", name="Check and preview").click()
    expect(page.locator("#outcome")).to_contain_text("keep")
    rewrite(path, with_wolves(park, 7))
    page.get_by_role("button", name="Check and preview").click()
    expect(page.locator("#error-file")).to_contain_text("park.json has changed on disk")

    page.locator("#field-file").set_input_files(path)
    page.get_by_role("button", name="Check and preview").click()
    apply = page.get_by_role("button", name="Apply 1 change")
    apply.wait_for()
    rewrite(path, with_wolves(park, 8))
    network.slow()
    network.drop_next_reply()
    apply.click()
    expect(page.locator("#toasts")).to_contain_text("can't be reached")
    apply.click()
    expect(page.get_by_text("as revision 2")).to_be_visible()
    assert wolves_kept(park) == 7, "what was previewed"


def test_a_folder_with_a_map_is_one_upload_and_its_places_come_back(visit, game_name, tmp_path):
    (folder := tmp_path / "game").joinpath("maps").mkdir(parents=True)
    scenes = {"field": {"places_from": "maps/camps.csv"}}
    (folder / "game.yaml").write_text(write_yaml({"game": game_name, "world": {"scenes": scenes}}))
    (folder / "maps/camps.csv").write_text("name,x,y\nnorth,1,2\n")
    (folder / "maps/art.png").write_bytes(b"\x89PNG")
    page = visit("/upload", "designer")
    page.get_by_label("Or its folder").set_input_files(folder)
    page.get_by_role("button", name="Check and preview").click()
    page.get_by_role("button", name=f"Create {game_name}").click()
    expect(page.get_by_text(f"Applied {game_name}")).to_be_visible()
    page.goto(f"/games/{game_name}/world?section=places&scene=field")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "north,1,2" in download.value.path().read_text()


def test_a_refused_download_says_why_on_the_same_page(visit, park):
    page = visit(f"/games/{park.name}/file", "viewer")
    page.get_by_role("link", name="L2J").click()
    expect(page.locator("#refusal")).to_contain_text("L2J cannot say")
    assert page.url.endswith("/file")


def test_firefox_applies_what_it_previewed_and_asks_before_leaving(
    visit_in_firefox, park, console_url, tmp_path
):
    firefox, path = visit_in_firefox(f"/games/{park.name}/file"), tmp_path / "park.json"
    rewrite(path, with_wolves(park, 7))
    firefox.find_element("id", "field-file").send_keys(str(path))
    firefox.find_element("css selector", "[value=preview]").click()
    apply = firefox.find_element("css selector", "[value=apply]")
    rewrite(path, with_wolves(park, 8))
    apply.click()
    firefox.find_element("xpath", "//p[contains(., 'as revision 2')]")
    assert wolves_kept(park) == 7

    firefox.navigate(f"{console_url}/games/{park.name}/new-spawner")
    asks = "return !window.dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    firefox.find_element("css selector", "[data-ready]")
    assert not firefox.execute_script(asks)
    firefox.find_element("id", "blank-rules.0.count").send_keys("2")
    firefox.find_element("css selector", "#editor[data-unsaved]")
    assert firefox.execute_script(asks)
