"""The facts and player counts of an instance, and setting them."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.facts_text import read_fact, spell_fact
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE, render_instance
from spawnworker_admin.console.pages.ordering import order
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.definition.values import FactValue, Name
from spawnworker.definition.wording import nearest, show
from spawnworker.engine.commands.playing import SetFactByHand
from spawnworker.engine.model.inputs import Report
from spawnworker.errors import Invalid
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
    form, world = Form(), fleet.running(current_backend(), game, instance).world
    asked = request.form if form.accepted else request.args
    scene, typed = asked.get("scene", ""), asked.get("name", "").strip()
    current = _facts_of(game, instance, scene).get(typed)
    is_unlisted = world.facts is not None and typed not in world.facts and current is None
    if form.accepted:
        with form.checking("name"):
            name = _name(typed)
            if is_unlisted and form.text("unlisted") != name:
                match = nearest(name, world.facts or ())
                hint = f" Did you mean {show(match)}?" if match else ""
                raise Invalid(f"The world lists no fact {show(name)}.{hint}")
        value = form.read("value", lambda text: _value(read_fact(text)))
        if not form.text("value"):
            form.errors["value"] = "Give a value. To take a fact away, use Unset on the Facts tab."
        form.one_of("scene", world.scenes)
    if form.accepted:
        if repr(value) == repr(current):
            return done(f"{name} has that value already.", "warn")
        with form.checking():
            order(game, instance, _setting(scene, name, value), f"Set {name} to {show(value)}")
            return done(f"Set the fact {name}.")
    return form.render(
        "dialogs/fact.html",
        world=world,
        value=request.args.get("value", "true" if current is None else spell_fact(current)),
        unlisted=typed if is_unlisted and request.method == "POST" else None,
    )


@blueprint.post("/unset")
@needs("game_master")
def unset_fact(game: str, instance: str) -> ResponseReturnValue:
    scene, name = request.args.get("scene", ""), request.args.get("name", "")
    if name not in _facts_of(game, instance, scene):
        return done(f"{name} is not set.", "warn")
    order(game, instance, _setting(scene, name, None), f"Unset {name}")
    return done(f"Unset the fact {name}.")


def _facts_of(game: str, instance: str, scene: str) -> dict[str, Any]:
    view = instances.describe(current_backend(), game, instance)
    if not scene:
        return view.facts
    return view.scenes[scene].facts if scene in view.scenes else {}


def _setting(scene: str, name: str, value: object) -> SetFactByHand:
    change = {"scene_facts": {scene: {name: value}}} if scene else {"facts": {name: value}}
    return SetFactByHand(Report.model_validate(change | {"by": current_actor().name}))
