"""A new game, blank or from an example."""

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.replies import go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition import Document
from spawnworker.definition.values import Name
from spawnworker.examples import examples
from spawnworker.operations.games import parts

BLANK = {
    "flat": ("A blank game", "Positions are x and y, in your game’s own units."),
    "geo": ("A blank game on Earth", "Positions are latitude and longitude, and lengths metres."),
}

_read_name = parser(Name)


def starting_points() -> dict[str, tuple[str, str]]:
    """Each one's title and description."""
    titled = {key: key.replace("-", " ").capitalize() for key in examples()}
    return BLANK | {key: (title, examples()[key].about) for key, title in titled.items()}


@blueprint.post("/new-game")
@needs("designer")
def new_game() -> ResponseReturnValue:
    form = Form()
    name, start = form.read("name", _read_name), form.text("start")
    if not name:
        form.errors.setdefault("name", "Give the game a name.")
    if start not in starting_points():
        form.errors[""] = "Choose what to start from."
    if form.accepted:
        with form.checking("name"):
            parts.create(current_backend(), _document(start) | {"game": name}, current_actor().name)
            flash(f"Created {name}.")
            return go_to(url_for(".world", game=name))
    return form.render("editor/new_game.html", starts=starting_points())


def _document(start: str) -> Document:
    if start in BLANK:
        return {"game": "", "world": {"coordinates": "geo"} if start == "geo" else {}}
    return examples()[start].document()
