"""Commands for objects: load, repopulate and remove."""

import re
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE
from spawnworker_admin.console.pages.ordering import ask, carry_out, order, why_not
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.definition.geometry import At, spell_point
from spawnworker.definition.revision import reach
from spawnworker.definition.values import Count, PointValue
from spawnworker.definition.wording import counted, show, unknown
from spawnworker.engine.commands.instance import ExplainLoad, LoadRule
from spawnworker.engine.commands.playing import RemoveByHand
from spawnworker.engine.commands.spawners import RepopulateScene
from spawnworker.engine.model.inputs import Load, Report
from spawnworker.errors import Invalid
from spawnworker.operations.games.directory import directory_of
from spawnworker.operations.running.trial import try_out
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
            wanted = LoadRule(
                Load.model_validate(rule | form.filled("scene")), current_actor().name
            )
            if placed := len(order(game, instance, wanted, "Load them").objects):
                return done(f"Loaded {counted(placed, 'object')}.")
            causes = try_out(backend, game, instance, ExplainLoad(wanted)).result
            return done(
                f"Nothing was loaded. {causes[0] if causes else 'It rolled nothing.'}", "warn"
            )
    kits = [KIT + name for name in running.revision.kits]
    return form.render("dialogs/load.html", world=running.world, kits=kits)


@blueprint.route("/repopulate", methods=["GET", "POST"])
@needs("game_master")
def repopulate(game: str, instance: str) -> ResponseReturnValue:
    form, running = Form(), fleet.running(current_backend(), game, instance)
    if form.accepted:
        with form.checking("scene"):
            scene = form.text("scene")
            result = order(game, instance, RepopulateScene(scene), f"Repopulate {scene}")
            if result.objects:
                return done(f"Repopulated {scene} with {counted(len(result.objects), 'object')}.")
            names = directory_of(running.revision).find(scene=scene)
            keeping = [name for name in names if _keeps(running, name)]
            why = why_not(game, instance, keeping) if keeping else "No spawner keeps objects there."
            return done(f"Nothing came back in {scene}. {why}", "warn")
    return form.render("dialogs/repopulate.html", world=running.world)


@blueprint.route("/remove", methods=["GET", "POST"])
@needs("game_master")
def remove(game: str, instance: str) -> ResponseReturnValue:
    object_id = request.args.get("id", "")
    try:
        command = RemoveByHand(Report(removed=[object_id], by=current_actor().name))
    except ValidationError:
        raise Invalid(f"{show(object_id)} is not the id of an object.") from None
    if request.method != "POST":
        trial = try_out(current_backend(), game, instance, command)
        return ask(game, instance, trial, f"Remove {object_id}", "Remove")
    if carry_out(game, instance, command).removed:
        return done("Removed the object.")
    return done("Nothing was removed: the object was gone already.", "warn")


def _keeps(running: Running, name: str) -> bool:
    rules = reach(running.revision.named[name].spawner.rules, running.revision.kits)
    return any(rule.keep is not None for rule in rules)


def _read_rule(form: Form, running: Running) -> dict[str, Any]:
    rule = form.filled("count")
    form.read("count", _count)
    form.one_of("scene", running.world.scenes)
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
