"""Starting, upgrading and stopping instances."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE, order
from spawnworker_admin.console.replies import done, go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition.values import Name
from spawnworker.definition.wording import counted
from spawnworker.engine.commands.instance import ChangeVersion
from spawnworker.engine.model.inputs import Start, Upgrade
from spawnworker.errors import Conflict
from spawnworker.operations import games
from spawnworker.operations.running import instances
from spawnworker.operations.running.trial import try_out
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("lifecycle", __name__)

_name = parser(Name)


@blueprint.route("/games/<game>/start", methods=["GET", "POST"])
@needs("game_master")
def start(game: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    if form.accepted:
        with form.checking("name"):
            name = _name(form.text("name"))
            wanted = Start.model_validate(form.filled("version", "difficulty", "seed"))
            _, created = instances.start(backend, game, name, wanted, current_actor().name)
            if not created:
                raise Conflict(f"{name} is running already.")
            return go_to(url_for("console.panel.spawners", game=game, instance=name))
    return form.render("dialogs/start.html", revision=games.current(backend, game)[1])


@blueprint.route(f"{INSTANCE}/upgrade", methods=["GET", "POST"])
@needs("game_master")
def upgrade(game: str, instance: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    if form.accepted:
        with form.checking("version"):
            wanted = ChangeVersion(Upgrade.model_validate(form.filled("version")))
            removed = try_out(backend, game, instance, wanted).removed
            if removed and not form.text("agreed"):
                return form.render("dialogs/upgrade_removes.html", removed=removed)
            order(game, instance, wanted)
            return done(f"Changed the world version of {instance}.")
    return form.render("dialogs/upgrade.html", running=fleet.running(backend, game, instance))


@blueprint.route(f"{INSTANCE}/stop", methods=["GET", "POST"])
@needs("game_master")
def stop(game: str, instance: str) -> ResponseReturnValue:
    backend = current_backend()
    if request.method == "POST":
        instances.stop(backend, game, instance, current_actor().name)
        flash(f"Stopped {instance}.")
        return go_to(url_for("console.fleet.game", game=game))
    live = counted(fleet.running(backend, game, instance).row.live, "object")
    return render_template(
        "confirm.html",
        title=f"Stop {instance}?",
        text=f"This deletes its {live}, and its timers and counters. It cannot be undone.",
        submit=f"Stop and delete {live}",
    )
