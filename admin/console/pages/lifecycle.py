"""Starting, upgrading and stopping instances."""

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE
from spawnworker_admin.console.pages.ordering import order
from spawnworker_admin.console.replies import done, go_to
from spawnworker_admin.context import current_backend

from spawnworker.definition.revision import Revision
from spawnworker.definition.times import spell_duration
from spawnworker.definition.values import Name, Whole
from spawnworker.definition.wording import counted
from spawnworker.engine.commands.instance import ChangeVersion
from spawnworker.engine.model.inputs import Start, Upgrade
from spawnworker.errors import Invalid
from spawnworker.operations import games
from spawnworker.operations.running import instances
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("lifecycle", __name__)

_name, _whole = parser(Name), parser(Whole)


@blueprint.route("/games/<game>/start", methods=["GET", "POST"])
@needs("game_master")
def start(game: str) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    _, revision = games.current(backend, game)
    if form.accepted:
        form.read("version", lambda text: _known_version(revision, text))
        with form.checking("name"):
            name = _name(form.text("name"))
    if form.accepted:
        with form.checking():
            wanted = Start.model_validate(form.filled("version", "difficulty", "seed"))
            _, created = instances.start(backend, game, name, wanted, current_actor().name)
            if created:
                return go_to(url_for("console.panel.spawners", game=game, instance=name))
            form.errors["name"] = f"{name} is running already."
    return form.render("dialogs/start.html", revision=revision)


@blueprint.route(f"{INSTANCE}/upgrade", methods=["GET", "POST"])
@needs("game_master")
def upgrade(game: str, instance: str) -> ResponseReturnValue:
    form, running = Form(), fleet.running(current_backend(), game, instance)
    if form.accepted:
        with form.checking("version"):
            version = _known_version(running.revision, form.text("version"))
            if version == running.row.version:
                raise Invalid(f"{instance} plays version {version} already.")
            title = f"Move {instance} to version {version}"
            order(game, instance, ChangeVersion(Upgrade(version=version)), title)
            return done(f"{instance} now plays version {version}.")
    return form.render("dialogs/upgrade.html", running=running)


@blueprint.route(f"{INSTANCE}/stop", methods=["GET", "POST"])
@needs("game_master")
def stop(game: str, instance: str) -> ResponseReturnValue:
    backend = current_backend()
    if request.method == "POST":
        instances.stop(backend, game, instance, current_actor().name)
        flash(f"Stopped {instance}.")
        return go_to(url_for("console.fleet.game", game=game))
    kept = spell_duration(backend.settings.history_retention)
    live = counted(fleet.running(backend, game, instance).row.live, "object")
    return render_template(
        "confirm.html",
        title=f"Stop {instance}?",
        text=f"This takes its {live} out of play, and game servers can no longer reach it. "
        f"It can be revived for {kept}, and is then deleted.",
        submit=f"Stop {instance}",
    )


@blueprint.post("/games/<game>/revive")
@needs("game_master")
def revive(game: str) -> ResponseReturnValue:
    name, stopped_id = request.args.get("name", ""), request.args.get("id", type=int)
    instances.revive(current_backend(), game, name, current_actor().name, stopped_id)
    flash(f"Revived {name}.")
    return go_to(url_for("console.panel.spawners", game=game, instance=name))


def _known_version(revision: Revision, text: str) -> int:
    version: int = _whole(text)
    if not 1 <= version <= revision.version:
        raise Invalid(f"There is no version {version}: the latest is {revision.version}.")
    return version
