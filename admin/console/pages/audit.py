"""The audit log: every change and command, newest first."""

from flask import Blueprint, render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.context import current_backend

from spawnworker.operations import games

blueprint = Blueprint("audit", __name__)

PAGE_SIZE = 50


@blueprint.get("/audit")
@needs("admin")
def everything() -> str:
    return _log(None)


@blueprint.get("/games/<game>/audit")
@needs("viewer")
def game(game: str) -> str:
    return _log(game)


def _log(game: str | None) -> str:
    before = request.args.get("before", type=int)
    entries = games.audit(current_backend(), game, before=before, limit=PAGE_SIZE + 1)
    return render_template(
        "audit.html", game=game, entries=entries[:PAGE_SIZE], more=len(entries) > PAGE_SIZE
    )
