"""What the pages and dialogs of one instance share."""

from typing import Any

from flask import render_template

from spawnworker.operations.upkeep.fleet import Running

INSTANCE = "/games/<game>/instances/<instance>"


def render_instance(template: str, running: Running, **context: Any) -> str:
    return render_template(
        f"instance/{template}",
        game=running.revision.name,
        instance=running.row.name,
        running=running,
        world=running.world,
        **context,
    )
