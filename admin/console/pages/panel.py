"""The Spawning panel: each spawner of an instance, and why it is or isn't spawning."""

from collections import Counter
from collections.abc import Iterable

from flask import Blueprint, render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.pages.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.reasons import REASONS
from spawnworker_admin.context import current_backend

from spawnworker.engine.model.views import Code
from spawnworker.operations.games.directory import Directory, directory_of
from spawnworker.operations.running import instances, status
from spawnworker.operations.upkeep import fleet

blueprint = Blueprint("panel", __name__, url_prefix=INSTANCE)

# Up to this many spawners are all explained for each page. Of more, only those shown are, and the
# count of each reason is fetched afterwards.
MOST_RANKED = 60


@blueprint.get("")
@needs("viewer")
def spawners(game: str, instance: str) -> str:
    backend, page = current_backend(), requested_page()
    running = fleet.running(backend, game, instance)
    directory = directory_of(running.revision)
    names, reason = _searched(directory), request.args.get("reason", "")
    counts = None
    if len(names) <= MOST_RANKED:
        explained = status.spawners(backend, game, instance, names)
        matching = [each for each in explained if reason in ("", each.why.code)]
        # Only faults move to the top. Other reasons change all the time, and rows would jump.
        matching.sort(key=lambda each: REASONS[each.why.code].tone != "bad")
        shown, total = page.of(matching), len(matching)
        counts = _count_reasons(each.why.code for each in explained)
    else:
        if reason:
            codes = status.reasons(backend, game, instance, names)
            names = [name for name, code in codes.items() if code == reason]
            counts = _count_reasons(codes.values())
        shown, total = status.spawners(backend, game, instance, page.of(names)), len(names)
    return render_instance(
        "panel.html",
        running,
        directory=directory,
        spawners=shown,
        total=total,
        counts=counts,
        page=page,
        caps=instances.describe(backend, game, instance).caps if running.revision.caps else [],
        rates=fleet.rates(backend, game, instance),
    )


@blueprint.get("/reasons")
@needs("viewer")
def reasons(game: str, instance: str) -> str:
    backend = current_backend()
    names = _searched(directory_of(fleet.running(backend, game, instance).revision))
    counts = _count_reasons(status.reasons(backend, game, instance, names).values())
    return render_template("instance/reasons.html", game=game, instance=instance, counts=counts)


def _searched(directory: Directory) -> list[str]:
    return directory.find(*(request.args.get(key, "").strip() for key in ("q", "scene", "type")))


def _count_reasons(codes: Iterable[Code]) -> dict[Code, int]:
    counts = Counter(codes)
    return {code: counts[code] for code in REASONS if counts[code]}
