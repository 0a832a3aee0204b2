"""The facts and player counts of an instance, and setting them."""

from contextlib import suppress

import msgspec
from flask import Blueprint
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE, order, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.definition.values import FactValue, Name
from spawnworker.engine.commands.playing import SetFactByHand
from spawnworker.engine.model.inputs import Report
from spawnworker.operations.running import instances
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("facts", __name__, url_prefix=f"{INSTANCE}/facts")

_name, _value = parser(Name), parser(FactValue)


@blueprint.get("")
@needs("viewer")
def facts(game: str, instance: str) -> str:
    backend = current_backend()
    running, view = (
        fleet.running(backend, game, instance),
        instances.describe(backend, game, instance),
    )
    by_scene = {name: scene.facts for name, scene in view.scenes.items()}
    by_scene[""] = dict.fromkeys(running.world.facts or ()) | view.facts
    rows = [(scene, *fact) for scene, known in sorted(by_scene.items()) for fact in known.items()]
    return render_instance("facts.html", running, view=view, facts=rows, page=requested_page(50))


@blueprint.route("/set", methods=["GET", "POST"])
@needs("game_master")
def set_fact(game: str, instance: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    if form.accepted:
        with form.checking("name"):
            name = _name(form.text("name"))
        value = form.read("value", _read_value)
    if form.accepted:
        with form.checking():
            scene = form.text("scene")
            change = {"scene_facts": {scene: {name: value}}} if scene else {"facts": {name: value}}
            report = Report.model_validate(change | {"by": current_actor().name})
            order(game, instance, SetFactByHand(report))
            return done(f"{'Unset' if value is None else 'Set'} the fact {name}.")
    return form.render("dialogs/fact.html", world=fleet.running(backend, game, instance).world)


def _read_value(text: str) -> object:
    """True, false and numbers are themselves. Anything else is text, as is all in quotes."""
    spelled = text.lower() if text.lower() in ("true", "false") else text
    with suppress(msgspec.DecodeError):
        return _value(msgspec.json.decode(spelled, type=bool | int | float | str))
    return _value(text)
