"""The World page's sentences and steps, without a browser."""

import html
import json
import re

import msgspec
import pytest
from spawnworker_admin.console.editor.sheet import Blank, Button
from spawnworker_admin.console.editor.world.edit import WorldEdit, WorldState
from spawnworker_admin.console.editor.world.sections import SECTIONS
from spawnworker_admin.console.editor.world.view import View

from spawnworker.definition import check_document
from spawnworker.definition.revision import revise
from spawnworker.definition.uses import Named
from spawnworker.errors import Conflict
from spawnworker.examples import examples
from spawnworker.operations import games
from tests.admin.console.editor.forms import keys_in, keys_under, parts_of
from tests.admin.console.park import HOSTILE, document
from tests.definition.games import EXAMPLES

SAVED = document("park")
REVISION, _ = revise(None, check_document(SAVED).valid(), SAVED)
DRAWN = json.dumps({"at": [1, 2]})


def editing(section, name="", scene=""):
    return WorldEdit(REVISION, SAVED, WorldState(View(section, scene, name)))


def take(edit, *steps, **fields):
    steps = [[step] if isinstance(step, str) else step for step in steps]
    form = {"state": msgspec.json.encode(edit.state).decode(), "steps": json.dumps(steps)}
    return WorldEdit.posted(REVISION, SAVED, form | fields)


class Page:
    """Carries the state from each answer to the next request, as the browser does."""

    def __init__(self, client, park, query=""):
        self.client, self.url = client, f"/games/{park.name}/world"
        self.note(client.get(f"{self.url}?{query}"))

    def note(self, response):
        if found := re.search(r'name="state" value="(.*?)"', response.text):
            self.state = html.unescape(found[1])
        return response

    def post(self, *steps, **fields):
        form = {"state": self.state, "steps": json.dumps(steps)} | fields
        return self.note(self.client.post(self.url, data=form))


def test_every_key_of_a_game_can_be_reached_and_no_step_hides_a_problem():
    edits = [take(editing(section, scene="inn"), "@add") for section in SECTIONS]
    reached, tried = set(), set()
    for edit in edits:
        reached |= keys_in(edit.document)
        assert not edit.problems or edit.problems_here, edit.problems
        steps = [(b.name, DRAWN * bool(b.draws)) for b in parts_of(edit, Button)]
        steps += [(b.name, text) for b in parts_of(edit, Blank) for text in b.options or ["2"]]
        for name, text in steps:
            kind = (edit.view.section, *re.findall(r"[a-z_:-]+", name)[-2:], text)
            # Rules and areas are the same as a spawner's, which has a test of its own.
            if kind not in tried and not re.match(
                r"(rules|entry\.(initial|area|no_spawn))\.", name
            ):
                tried.add(kind)
                edits.append(take(edit, (name, text)))
    only_in_files = {"$schema", "exported_from", "include", "places_from"}
    keys = keys_under(None, apart=("Spawner", "Rule", "Area"))
    assert keys - reached == only_in_files, "each other key needs a sentence"


@pytest.mark.parametrize(
    ("view", "users"),
    [
        (("types", "coin"), ["spawner coins", "spawner treasure", "kit purse"]),
        (("facts", "festival"), ["spawner coins"]),
        (("scenes", "woods"), ["spawner wolves"]),
        (("places", "cellar", "inn"), ["spawner gems"]),
        (("places", "bar", "inn"), []),
    ],
)
def test_what_uses_a_part_is_listed_and_keeps_its_name(view, users):
    edit = editing(*view)
    assert sorted(f"{user.what} {user.name}" for user in edit.users) == sorted(users)
    assert take(edit, "name", name="other").view.name == (view[1] if users else "other")


def test_a_place_names_the_spawners_that_draw_it_by_its_tags():
    saved = document("park")
    saved["spawners"]["gems"]["rules"][0]["where"] = {"spots": {"tagged": "dark"}}
    revision, _ = revise(None, check_document(saved).valid(), saved)
    for tags, selectors in (("damp", []), ("damp, dark", [Named("spawner", "gems")])):
        state = msgspec.json.encode(WorldState(View("places", "inn", "bar")))
        form = {"state": state, "steps": json.dumps([["entry.tags", tags]])}
        assert WorldEdit.posted(revision, saved, form).reliers == selectors


def test_a_cap_is_saved_with_no_new_world_version_and_holds_its_types(client_as, park):
    page = Page(client_as("designer"), park, "section=caps")
    page.post(["@add"])
    page.post(["entry.of", "gem"], ["entry.of:subject", "types"], ["entry.in_scene:remove"])
    page.post(["entry.of", "gem, wolf"], ["entry.in_game.per_day:add"])
    assert "</span>wolves" in page.post(["entry.in_game.per_day", "9"]).text
    assert page.post(do="save").status_code == 303
    caps = games.export(park.backend, park.name)["caps"]
    assert caps == {"cap-1": {"of": ["gem", "wolf"], "in_game": {"per_day": 9}}}
    assert games.current(park.backend, park.name)[1].version == 1
    page = Page(client_as("designer"), park, "section=types&name=gem")
    assert "</span>cap-1" in page.post().text
    page.post(["@open section=caps"])
    assert page.post(["@delete"], do="save").status_code == 303
    assert "caps" not in games.export(park.backend, park.name)


def test_a_name_in_use_replaces_nothing_and_stops_the_save():
    edit = take(editing("types"), "@add")
    edit = take(edit, "name", name="coin", do="review")
    assert (edit.name_error, edit.is_valid) == ("There is a type coin already.", False)
    types = edit.document["world"]["types"]
    assert (types["coin"], types["type-5"]) == ({"name": "Coin"}, {})


def test_typing_goes_to_the_entry_that_was_open_and_taking_it_back_leaves_no_edit():
    edit = take(editing("types", "coin"), "@open section=facts", "name", name="coin")
    assert (edit.view.name, edit.state.parts) == ("festival", [])
    edit = take(edit, "@open section=kits", ("value", "3"))
    assert edit.document["world"]["facts"]["festival"] == 3
    assert not take(take(edit, "@open section=facts"), ("value", "false")).is_unsaved


def test_a_review_opens_the_entry_that_is_wrong():
    edit = take(take(editing("kits"), "@add"), "@open section=types")
    assert take(edit, do="review").view == View("kits", name="kit-2")


def test_a_kit_that_includes_itself_is_refused_where_it_does():
    edit = take(editing("kits", "purse"), ("rules.0:source", "kit"))
    edit = take(edit, ("rules.0.kit", "purse"))
    assert edit.problems_here
    assert [user.name for user in edit.users] == ["purse"]


def test_deleting_what_a_spawner_needs_is_refused_at_the_save(client_as, park):
    page = Page(client_as("designer"), park, "section=types&name=wolf")
    page.post(["@delete"])
    response = page.post(do="save")
    assert (response.status_code, "spawners.wolves" in response.text) == (422, True)


def test_an_older_file_does_not_undo_the_edit_and_a_new_export_applies(client_as, park):
    page = Page(client_as("designer"), park, "section=types&name=coin")
    assert page.post(["entry.tags", "loot"], do="save").status_code == 303
    with pytest.raises(Conflict, match=r"world\.types\.coin was edited by designer"):
        games.apply(park.backend, park.name, check_document(document(park.name)), "bob")
    export = games.export(park.backend, park.name)
    export["world"]["types"]["coin"]["tags"] = ["money"]
    assert games.apply(park.backend, park.name, check_document(export), "bob").version == 3


def test_replacing_one_edit_does_not_replace_a_later_one(client_as, park):
    def page():
        return Page(client_as("designer"), park, "section=types&name=coin")

    mine = page()
    mine.post(["entry.tags", "mine"])
    page().post(["entry.tags", "seen"], do="save")
    over = re.search(r'name="over" value="(\w+)"', mine.post(do="review").text)[1]
    page().post(["entry.tags", "unseen"], do="save")
    conflict = mine.post(do="save", over=over)
    assert conflict.status_code == 409
    over = re.search(r'name="over" value="(\w+)"', conflict.text)[1]
    assert mine.post(do="save", over=over).status_code == 303
    assert games.export(park.backend, park.name)["world"]["types"]["coin"]["tags"] == ["mine"]


def test_markup_is_shown_as_text_and_a_viewer_gets_no_buttons(client_as, park):
    for query in ("section=types&name=chest", "name=woods", "section=facts&name=motto"):
        page = client_as("viewer").get(f"/games/{park.name}/world?{query}").text
        assert "&lt;img" in page
        assert "<img src=x" not in page
        assert "data-do" not in page
    typed = Page(client_as("designer"), park, "section=types").post(
        ["q", HOSTILE], ["entry.tags", HOSTILE]
    )
    assert "<img src=x" not in typed.text


def test_each_example_is_offered_and_every_list_of_it_opens(client_as, game_name):
    assert list(examples()) == sorted(path.stem for path in EXAMPLES)
    client = client_as("designer")
    for start in ("geo", *examples()):
        form = {"name": f"{game_name}-{start}", "start": start}
        url = client.post("/new-game", data=form).location
        for section in SECTIONS:
            assert client.get(f"{url}?section={section}").status_code == 200
    assert "already" in client.post("/new-game", data=form).text
