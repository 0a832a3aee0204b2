"""The Spawning panel: each spawner of an instance, and why it is or isn't spawning."""

from collections import Counter

from flask import Blueprint, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.directory import directory_of
from spawnworker_admin.console.instance import INSTANCE, render_instance
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.reasons import REASONS, URGENCY
from spawnworker_admin.context import current_backend

from spawnworker.operations import fleet, status

blueprint = Blueprint("panel", __name__, url_prefix=INSTANCE)

# Up to this many spawners are all explained, so that trouble can come first. Of more, one page is.
MOST_RANKED = 60


@blueprint.get("")
@needs("viewer")
def spawners(game: str, instance: str) -> str:
    backend, page = current_backend(), requested_page()
    running = fleet.running(backend, game, instance)
    directory = directory_of(running.revision)
    search, scene, type, reason = (
        request.args.get(key, "").strip() for key in ("q", "scene", "type", "reason")
    )
    names = directory.find(search, scene, type)
    if reason or len(names) <= MOST_RANKED:
        explained = status.spawners(backend, game, instance, names)
        counts = Counter(each.why.code for each in explained)
        matching = [each for each in explained if reason in ("", each.why.code)]
        matching.sort(key=lambda each: (URGENCY[each.why.code], each.name))
        shown, total = page.of(matching), len(matching)
    else:
        counts = Counter()
        shown, total = status.spawners(backend, game, instance, page.of(names)), len(names)
    return render_instance(
        "panel.html",
        running,
        directory=directory,
        spawners=shown,
        total=total,
        counts=[(code, counts[code]) for code in REASONS if counts[code]],
        page=page,
        rates=fleet.rates(backend, game, instance),
    )
