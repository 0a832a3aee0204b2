"""Commands for spawners: run, pause, resume, despawn, and moving a timer."""

from typing import Literal

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.pages.instance import INSTANCE
from spawnworker_admin.console.pages.ordering import ask, carry_out, order, why_not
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
    just,
)
from spawnworker.engine.model.inputs import MoveTimer, Selection
from spawnworker.errors import Invalid
from spawnworker.operations.games.directory import directory_of
from spawnworker.operations.running.trial import try_out
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("steering", __name__, url_prefix=INSTANCE)

Switch = Literal["pause", "resume"]

_duration = parser(Duration)


@blueprint.post("/run")
@needs("game_master")
def run(game: str, instance: str) -> ResponseReturnValue:
    names = _chosen()
    command = RunSpawners(_selection(names))
    if placed := len(order(game, instance, command, f"Run {_naming(names)}").objects):
        return done(f"Ran {_naming(names)}, and placed {counted(placed, 'object')}.")
    return done(
        f"{_naming(names)} placed nothing. {why_not(game, instance, names, _copy())}", "warn"
    )


@blueprint.post("/<any(pause, resume):command>")
@needs("game_master")
def switch(game: str, instance: str, command: Switch) -> ResponseReturnValue:
    return _switch(game, instance, command, _selection(_chosen()))


@blueprint.route("/<any(pause, resume):command>/group", methods=["GET", "POST"])
@needs("game_master")
def switch_group(game: str, instance: str, command: Switch) -> ResponseReturnValue:
    form, running = Form(), fleet.running(current_backend(), game, instance)
    if form.accepted:
        world = running.revision.game.world
        form.one_of("scene", world.scenes)
        form.one_of("type", world.types)
    if form.accepted:
        with form.checking():
            selection = Selection.model_validate(form.filled("scene", "type"))
            return _switch(game, instance, command, selection)
    directory = directory_of(running.revision)
    return form.render(
        "dialogs/switch.html", command=command, directory=directory, world=running.world
    )


@blueprint.route("/despawn", methods=["GET", "POST"])
@needs("game_master")
def despawn(game: str, instance: str) -> ResponseReturnValue:
    backend, names = current_backend(), _chosen()
    command = DespawnObjects(_selection(names), current_actor().name)
    if request.method != "POST":
        trial = try_out(backend, game, instance, command)
        return ask(game, instance, trial, f"Despawn {_naming(names)}", "Despawn")
    if emptied := carry_out(game, instance, command).spawners:
        return done(f"Despawned {_naming(emptied)}.")
    return done(f"Nothing was despawned: {_naming(names)} had no live objects.", "warn")


@blueprint.route("/spawners/<name>/timers/<timer>", methods=["GET", "POST"])
@needs("game_master")
def move_timer(game: str, instance: str, name: str, timer: str) -> ResponseReturnValue:
    form = Form()
    if form.accepted:
        with form.checking("after"):
            moved = MoveTimer(due_at=from_ms(now() + _duration(form.text("after"))))
            order(game, instance, RescheduleTimer(name, timer, moved, _copy()), "Move the timer")
            return done("Moved the timer.")
    return form.render("dialogs/timer.html", name=name)


def _switch(game: str, instance: str, command: Switch, selection: Selection) -> ResponseReturnValue:
    switching = SetPaused(selection, command == "pause")
    switched = order(game, instance, switching, command.capitalize()).spawners
    if switched:
        return done(f"{command.capitalize()}d {_naming(switched)}.")
    revision = fleet.running(current_backend(), game, instance).revision
    names = selection.spawners or directory_of(revision).find(
        "", selection.scene or "", selection.type or ""
    )
    if not names:
        return done(f"Nothing was {command}d: no spawner matches.", "warn")
    state = "paused already" if command == "pause" else "not paused"
    return done(f"{_naming(names)} {'are' if names[1:] else 'is'} {state}.", "warn")


def _chosen() -> list[str]:
    try:
        names = list(dict.fromkeys(map(read_name, request.values.getlist("spawner"))))
    except ValueError as error:
        raise Invalid(str(error)) from None
    if not names:
        raise Invalid("Select a spawner first.")
    return names


def _copy() -> str | None:
    return request.args.get("copy") or None


def _selection(names: list[str]) -> Selection:
    return just(names[0], _copy()) if len(names) == 1 else Selection(spawners=names)


def _naming(names: list[str]) -> str:
    if len(names) != 1:
        return counted(len(names), "spawner")
    return f"{names[0]} ({copy})" if (copy := _copy()) else names[0]
