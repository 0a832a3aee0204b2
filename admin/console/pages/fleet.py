"""All games, and the instances of one."""

from flask import Blueprint, render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.context import current_backend

from spawnworker.operations.games import rates
from spawnworker.operations.running import instances
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("fleet", __name__)

MOST_STOPPED = 5


@blueprint.get("/")
@needs("viewer")
def games() -> str:
    page = requested_page(10)
    overview = fleet.overview(current_backend(), page.offset, page.size)
    return render_template("fleet/games.html", fleet=overview, page=page)


@blueprint.get("/games/<game>")
@needs("viewer")
def game(game: str) -> str:
    backend, page = current_backend(), requested_page()
    search = request.args.get("q", "").strip()
    return render_template(
        "fleet/game.html",
        game=game,
        listing=fleet.listing(backend, game, search, page.offset, page.size),
        rates=rates(backend, game),
        caps=fleet.caps_in_game(backend, game),
        stopped=instances.list_stopped(backend, game, name=search or None, limit=MOST_STOPPED + 1),
        most_stopped=MOST_STOPPED,
        page=page,
    )
