"""Commands for spawners: run, pause, resume, despawn, and moving a timer."""

from typing import Literal

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE, order
from spawnworker_admin.console.replies import done
from spawnworker_admin.console.templating import now
from spawnworker_admin.context import current_backend

from spawnworker.definition.calendar import from_ms
from spawnworker.definition.values import Duration, read_name
from spawnworker.definition.wording import counted
from spawnworker.engine.commands.spawners import (
    DespawnObjects,
    RescheduleTimer,
    RunSpawners,
    SetPaused,
)
from spawnworker.engine.model.inputs import MoveTimer, Selection
from spawnworker.errors import Invalid
from spawnworker.operations.games.directory import directory_of
from spawnworker.operations.running import status
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("steering", __name__, url_prefix=INSTANCE)

Switch = Literal["pause", "resume"]

_duration = parser(Duration)


@blueprint.post("/run")
@needs("game_master")
def run(game: str, instance: str) -> ResponseReturnValue:
    backend, names = current_backend(), _chosen()
    placed = len(order(game, instance, RunSpawners(Selection(spawners=names))).objects)
    if placed or len(names) > 1:
        return done(f"Ran {_naming(names)}, and placed {counted(placed, 'object')}.")
    [spawner] = status.spawners(backend, game, instance, names)
    return done(f"{spawner.name} placed nothing. {spawner.why.text}", "warn")


@blueprint.post("/<any(pause, resume):command>")
@needs("game_master")
def switch(game: str, instance: str, command: Switch) -> ResponseReturnValue:
    return _switch(game, instance, command, Selection(spawners=_chosen()))


@blueprint.route("/<any(pause, resume):command>/group", methods=["GET", "POST"])
@needs("game_master")
def switch_group(game: str, instance: str, command: Switch) -> ResponseReturnValue:
    form = Form()
    if form.accepted:
        with form.checking("type"):
            selection = Selection.model_validate(form.filled("scene", "type"))
            return _switch(game, instance, command, selection)
    running = fleet.running(current_backend(), game, instance)
    directory = directory_of(running.revision)
    return form.render(
        "dialogs/switch.html", command=command, directory=directory, world=running.world
    )


@blueprint.route("/despawn", methods=["GET", "POST"])
@needs("game_master")
def despawn(game: str, instance: str) -> ResponseReturnValue:
    backend, names = current_backend(), _chosen()
    if request.method == "POST":
        command = DespawnObjects(Selection(spawners=names), current_actor().name)
        gone = order(game, instance, command).despawned
        return done(f"Despawned {counted(gone, 'object')}.")
    live = counted(
        sum(each.live for each in status.spawners(backend, game, instance, names)), "object"
    )
    return render_template(
        "confirm.html",
        title=f"Despawn {_naming(names)}?",
        text=f"This removes {live} from {instance}, with all that is inside. "
        "Respawn timers start, and schedules go on.",
        submit=f"Despawn {live}",
    )


@blueprint.route("/spawners/<name>/timers/<timer>", methods=["GET", "POST"])
@needs("game_master")
def move_timer(game: str, instance: str, name: str, timer: str) -> ResponseReturnValue:
    form = Form()
    if form.accepted:
        with form.checking("after"):
            moved = MoveTimer(due_at=from_ms(now() + _duration(form.text("after"))))
            order(game, instance, RescheduleTimer(name, timer, moved))
            return done("Moved the timer.")
    return form.render("dialogs/timer.html", name=name)


def _switch(game: str, instance: str, command: Switch, selection: Selection) -> ResponseReturnValue:
    switched = order(game, instance, SetPaused(selection, command == "pause")).spawners
    return done(f"{command.capitalize()}d {_naming(switched)}.")


def _chosen() -> list[str]:
    try:
        names = list(dict.fromkeys(map(read_name, request.values.getlist("spawner"))))
    except ValueError as error:
        raise Invalid(str(error)) from None
    if not names:
        raise Invalid("Select a spawner first.")
    return names


def _naming(names: list[str]) -> str:
    return names[0] if len(names) == 1 else counted(len(names), "spawner")
