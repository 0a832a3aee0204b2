"""Speeding spawning up or slowing it down for a while, in a game or in one instance."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.pages.instance import INSTANCE, order
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.engine.commands.instance import EndRates, StartRate
from spawnworker.engine.model.inputs import SetRate
from spawnworker.operations import games

blueprint = Blueprint("rates", __name__)


@blueprint.route("/games/<game>/rate", methods=["GET", "POST"])
@blueprint.route(f"{INSTANCE}/rate", methods=["GET", "POST"])
@needs("game_master")
def set_rate(game: str, instance: str | None = None) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    if form.accepted:
        with form.checking():
            wanted = SetRate.model_validate(form.filled("rate", "for", "scene"))
            if instance is None:
                games.set_rate(backend, game, wanted, current_actor().name)
            else:
                order(game, instance, StartRate(wanted))
            return done(f"Set the rate to {wanted.rate:g}×.")
    _, revision = games.current(backend, game)
    return form.render("dialogs/rate.html", world=revision.game.world, instance=instance)


@blueprint.post("/games/<game>/rate/clear")
@blueprint.post(f"{INSTANCE}/rate/clear")
@needs("game_master")
def clear_rate(game: str, instance: str | None = None) -> ResponseReturnValue:
    backend, scene = current_backend(), request.args.get("scene")
    if instance is None:
        games.clear_rate(backend, game, current_actor().name, scene=scene, only=True)
    else:
        order(game, instance, EndRates(scene, only=True))
    return done("Ended the rate.")
