"""The editor's answers to what seldom happens, without a browser."""

import io
import json
import re

import pytest
from spawnworker_admin.console.editor.diffs import diff

from spawnworker.operations import games
from tests.admin.console.park import HOSTILE, document

WOLVES = {"scene": "woods", "rules": [{"type": "wolf", "keep": 2}]}


@pytest.fixture
def send(client_as, park):
    """Posts an edit of the wolves that began at the first revision."""
    client, wolves = client_as("designer"), revision_of(park).named["wolves"].id

    def post(do, document=WOLVES, page="spawners/wolves", base=1, **more):
        form = {
            "name": "wolves",
            "do": do,
            "steps": json.dumps([[do]]),
            "state": json.dumps(
                {"document": document, "base": base, "spawner_id": wolves if base else None}
            ),
        }
        return client.post(f"/games/{park.name}/{page}", data=form | more)

    return post


def revision_of(park):
    return games.current(park.backend, park.name)[1]


def test_a_name_in_use_is_not_saved_over(send, park):
    for response in (send("review", name="gems"), send("save", page="new-spawner", base=0)):
        assert response.status_code == 422
        assert re.search("There is a spawner (gems|wolves) already", response.text)
    assert revision_of(park).number == 1


def test_an_edit_of_a_spawner_deleted_meanwhile_can_be_saved_as_new(send, park):
    games.delete_spawner(park.backend, park.name, "wolves", "bob")
    conflict = send("save")
    assert conflict.status_code == 409
    assert "<b>bob</b> deleted wolves" in conflict.text
    assert send("save", over="0").status_code == 303
    assert revision_of(park).named["wolves"].document == WOLVES


def test_an_edit_of_a_spawner_renamed_meanwhile_is_a_conflict(send, park):
    games.put_spawner(park.backend, park.name, "pack", WOLVES | {"renamed_from": "wolves"}, "bob")
    for name in ("wolves", "hounds"):
        response = send("save", name=name)
        assert (response.status_code, "Carry my edit over" in response.text) == (409, True)


def test_replacing_one_edit_does_not_replace_a_later_one(send, park):
    for notes in ("seen", "not seen"):
        games.put_spawner(park.backend, park.name, "wolves", WOLVES | {"notes": notes}, "bob")
    assert send("save", over="2").status_code == 409


def test_a_copy_of_a_renamed_spawner_takes_nothing_over(client_as, park):
    games.put_spawner(park.backend, park.name, "pack", WOLVES | {"renamed_from": "wolves"}, "bob")
    page = client_as("designer").get(f"/games/{park.name}/new-spawner?copy=pack").text
    assert 'value="2"' in page
    assert "renamed_from" not in page


def test_a_large_or_deep_spawner_can_be_edited(send):
    large = WOLVES | {"rules": [{"type": "wolf", "keep": 1, "props": {"a": "b" * 2000}}] * 400}
    assert send("review", large).status_code == 200
    for depth in (40, 90, 5000):
        deep = "{not: " * depth + "{fact: festival}" + "}" * depth
        response = send("form", yaml=f"scene: park\nrules: [{{type: gem}}]\nonly_while: [{deep}]")
        assert (response.status_code, " deep" in response.text) == (200, True)


def test_a_pack_of_many_files_is_imported_and_wrong_ids_are_told_of(client_as, game_name):
    def post(count, **more):
        row = b'<list><spawn><npc id="1" x="1" y="2" z="3"/></spawn></list>'
        files = [(io.BytesIO(row), f"spawns/{number}.xml") for number in range(count)]
        files.append((io.BytesIO(b"\0\5"), "spawns/._0.xml"))
        form = {"format": "l2j", "game": game_name, "folder": files}
        return client_as("designer").post("/upload", data=form | more).text

    assert "1,100 spawners" in post(1100)
    assert re.search('id="error-scatter_except".*expected NPC ids', post(1, scatter_except="wolf"))


def test_an_upload_does_not_prune_what_came_after_its_preview(client_as, park):
    def post(**more):
        file = (io.BytesIO(json.dumps(document(park.name) | {"spawners": {}}).encode()), "a.json")
        form = {"file": file, "prune": "on"} | more
        return client_as("designer").post(f"/games/{park.name}/file", data=form).text

    previewed = re.search(r'name="previewed" value="(\d+)"', post())[1]
    games.put_spawner(park.backend, park.name, "strays", WOLVES, "bob")
    assert "since you looked" in post(do="apply", previewed=previewed)
    assert "strays" in revision_of(park).named


def test_an_upload_names_the_spawners_that_it_would_leave(client_as, park):
    written = document(park.name)
    del written["spawners"]["wolves"]
    form = {"file": (io.BytesIO(json.dumps(written).encode()), "a.json")}
    page = client_as("designer").post(f"/games/{park.name}/file", data=form).text
    assert re.search(r"Not in the file.*: wolves\.", page)


def test_a_viewer_reads_both_tabs_and_cannot_save(client_as, park):
    for tab, text in (("form", 'value="1h"'), ("yaml", "respawn: 1h")):
        page = client_as("viewer").get(f"/games/{park.name}/spawners/wolves?tab={tab}").text
        assert text in page
        assert "Review and save" not in page


def test_markup_is_shown_as_text_on_every_page(client_as, send, park):
    client = client_as("designer")
    odd = {"scene": HOSTILE, HOSTILE: 1, "rules": [{"type": HOSTILE, "props": {HOSTILE: HOSTILE}}]}
    fine = WOLVES | {"notes": HOSTILE, "rules": [{"pick": [{"type": "chest"}]}] * 5}
    paths = ("spawners", "names", "spawners/treasure", "spawners/treasure/revisions")
    for response in (
        *(client.get(f"/games/{park.name}/{path}") for path in paths),
        *(send(do, odd, name=HOSTILE) for do in ("", "yaml", "review", "save")),
        *(send(do, fine) for do in ("", "review")),
    ):
        assert "&lt;img" in response.text
        assert "<img src=x" not in response.text


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("q=WOLF", ["wolves"]),
        ("q=gem", ["gems", "treasure"]),
        ("q=coins+park", ["coins", "treasure"]),
        ("scene=inn", ["gems"]),
    ],
)
def test_the_list_is_searched_by_name_type_and_scene(client_as, park, query, found):
    page = client_as("viewer").get(f"/games/{park.name}/spawners?{query}").text
    assert re.findall(r'class="name" [^>]*>(.*?)<', page) == found


def test_a_diff_of_many_rules_shows_the_one_that_changed():
    rules = [{"type": "coin", "count": n, "props": {"on": 1}} for n in range(100)]
    after = [*rules[:50], rules[50] | {"props": {"on": True}}, *rules[51:]]
    assert [line for line in diff({"rules": rules}, {"rules": after}) if line[0] != "same"] == [
        ("removed", '  - {type: coin, count: 50, props: {"on": 1}}'),
        ("added", '  - {type: coin, count: 50, props: {"on": true}}'),
    ]
