"""Commands for objects: load, repopulate and remove."""

import re
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE, order
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.definition.geometry import At, spell_point
from spawnworker.definition.values import Count, PointValue
from spawnworker.definition.wording import counted, unknown
from spawnworker.engine.commands.instance import LoadRule
from spawnworker.engine.commands.playing import RemoveByHand
from spawnworker.engine.commands.spawners import RepopulateScene
from spawnworker.engine.model.inputs import Load, Report
from spawnworker.errors import Invalid
from spawnworker.operations.upkeep import fleet
from spawnworker.operations.upkeep.fleet import Running

blueprint = Blueprint("placing", __name__, url_prefix=INSTANCE)

KIT = "kit: "  # marks a kit among the suggested types; no name holds a colon

_count, _point = parser(Count), parser(PointValue)


@blueprint.route("/load", methods=["GET", "POST"])
@needs("game_master")
def load(game: str, instance: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    running = fleet.running(backend, game, instance)
    rule = _read_rule(form, running) if form.accepted else {}
    if form.accepted:
        with form.checking():
            wanted = Load.model_validate(rule | form.filled("scene"))
            placed = len(order(game, instance, LoadRule(wanted)).objects)
            return done(f"Loaded {counted(placed, 'object')}.", "good" if placed else "warn")
    kits = [KIT + name for name in running.revision.kits]
    return form.render("dialogs/load.html", world=running.world, kits=kits)


@blueprint.route("/repopulate", methods=["GET", "POST"])
@needs("game_master")
def repopulate(game: str, instance: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    if form.accepted:
        with form.checking("scene"):
            scene = form.text("scene")
            placed = len(order(game, instance, RepopulateScene(scene)).objects)
            return done(f"Repopulated {scene} with {counted(placed, 'object')}.")
    return form.render(
        "dialogs/repopulate.html", world=fleet.running(backend, game, instance).world
    )


@blueprint.route("/remove", methods=["GET", "POST"])
@needs("game_master")
def remove(game: str, instance: str) -> ResponseReturnValue:
    form, object_id = Form(), request.args.get("id", "")
    if form.accepted:
        with form.checking():
            report = Report(removed=[object_id], by=current_actor().name)
            order(game, instance, RemoveByHand(report))
            return done("The object is gone.")
    return form.render(
        "confirm.html",
        title=f"Remove {object_id}?",
        text="This removes 1 object, with all that is inside it. Its spawner may replace it.",
        submit="Remove 1 object",
    )


def _read_rule(form: Form, running: Running) -> dict[str, Any]:
    rule = form.filled("count")
    form.read("count", _count)
    with form.checking("type"):
        typed = form.text("type")
        key, known = (
            ("kit", running.revision.kits)
            if typed.startswith(KIT)
            else ("type", running.world.types)
        )
        rule[key] = typed.removeprefix(KIT)
        if rule[key] not in known:
            raise Invalid(unknown(key, rule[key], known))
    if place := form.text("place"):
        rule["where"] = {"place": place}
        scene = running.world.scenes.get(form.text("scene"))
        if scene and place not in scene.places:
            form.errors["place"] = unknown("place", place, scene.places)
    if at := form.read("at", lambda text: _read_at(text, running.world.coordinates == "geo")):
        rule["where"] = {"at": at if isinstance(at, dict) else list(at)}
    if place and at:
        form.errors["at"] = "Give a place or a position, not both."
    return rule


def _read_at(text: str, geo: bool) -> At:
    numbers = re.split(r"\s*,\s*|\s+", text.strip("[]() "))
    if len(numbers) not in ((2,) if geo else (2, 3)):
        raise Invalid(f"A position here looks like {'48.204, 16.38' if geo else '120, -45'}.")
    return spell_point(_point(dict(zip(("lat", "lon"), numbers, strict=True)) if geo else numbers))
