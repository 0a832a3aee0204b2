"""The audit log: every change and command, newest first."""

from datetime import datetime

from flask import Blueprint, render_template, request
from pydantic import AwareDatetime, ValidationError
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.forms import parser
from spawnworker_admin.context import current_backend

from spawnworker.errors import Invalid
from spawnworker.operations import games
from spawnworker.store.audit import AuditFilter

blueprint = Blueprint("audit", __name__)

PAGE_SIZE = 50

_time = parser(AwareDatetime)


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
    form = {
        key: request.args.get(key, "").strip() or None for key in ("action", "instance", "spawner")
    }
    wanted = AuditFilter(
        actor=request.args.get("by", "").strip() or None,
        since=_moment("since"),
        until=_moment("until"),
        **form,
    )
    entries = games.audit(
        current_backend(), game, before=before, limit=PAGE_SIZE + 1, wanted=wanted
    )
    return render_template(
        "audit.html",
        game=game,
        entries=entries[:PAGE_SIZE],
        more=len(entries) > PAGE_SIZE,
        is_filtered=wanted != AuditFilter(),
    )


def _moment(key: str) -> datetime | None:
    try:
        return _time(request.args[key]) if request.args.get(key) else None
    except ValidationError:
        raise Invalid(f"{key} must be a time such as 2027-01-04T18:00:00Z.") from None
