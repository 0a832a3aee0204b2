"""Speeding spawning up or slowing it down for a while, in a game or in one instance."""

import re
from collections.abc import Sequence

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.pages.instance import INSTANCE
from spawnworker_admin.console.pages.ordering import order
from spawnworker_admin.console.replies import done
from spawnworker_admin.console.templating import milliseconds
from spawnworker_admin.context import current_backend

from spawnworker.engine.commands.instance import EndRates, StartRate
from spawnworker.engine.model.inputs import SetRate
from spawnworker.engine.queries.instance import RateInForce
from spawnworker.operations import games
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("rates", __name__)


@blueprint.route("/games/<game>/rate", methods=["GET", "POST"])
@blueprint.route(f"{INSTANCE}/rate", methods=["GET", "POST"])
@needs("game_master")
def set_rate(game: str, instance: str | None = None) -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    world = games.current(backend, game)[1].game.world
    if form.accepted:
        form.one_of("type", world.types)
    if form.accepted:
        with form.checking():
            typed = form.filled("for", "from", "scene", "type")
            wanted = SetRate.model_validate(typed | {"rate": _plain_rate(form.text("rate"))})
            if instance is None:
                games.set_rate(backend, game, wanted, current_actor().name)
            else:
                order(game, instance, StartRate(wanted), "Set the rate")
            return done(f"{'Planned' if wanted.start else 'Set'} a rate of {wanted.rate:g}×.")
    return form.render("dialogs/rate.html", world=world, instance=instance)


@blueprint.route("/games/<game>/rate/clear", methods=["GET", "POST"])
@blueprint.route(f"{INSTANCE}/rate/clear", methods=["GET", "POST"])
@needs("game_master")
def clear_rate(game: str, instance: str | None = None) -> ResponseReturnValue:
    backend = current_backend()
    scene, type, begins = (request.args.get(key) for key in ("scene", "type", "start"))
    own: Sequence[games.RateView | RateInForce] = (
        games.rates(backend, game)
        if instance is None
        else [rate for rate in fleet.rates(backend, game, instance) if not rate.whole_game]
    )
    found = next(
        (r for r in own if r.scene == scene and r.type == type and begins in (None, r.start)), None
    )
    if found is None:
        return done("That rate has ended already.", "warn")
    rate, start = f"{found.rate:g}×", milliseconds(found.start) if found.start else None
    if request.method != "POST":
        return render_template(
            "confirm.html",
            title=f"End the rate of {rate} in {instance or 'every instance'}?",
            text=f"It was set for all of {instance or game}.",
            submit="End the rate",
        )
    if instance is None:
        games.clear_rate(
            backend, game, current_actor().name, scene=scene, only=True, type=type, start=start
        )
    else:
        order(game, instance, EndRates(scene, only=True, type=type, start=start), "End the rate")
    return done(f"Ended the rate of {rate}.")


def _plain_rate(typed: str) -> str:
    """People also write 2x and 1,5. The comma of 1,000 is no decimal one."""
    return re.sub(r",(?=\d\d?$)", ".", typed.strip("xX× "))
