"""What the pages and dialogs of one instance share."""

from typing import Any

import msgspec
from flask import render_template
from spawnworker_admin.console.access import current_actor
from spawnworker_admin.console.once import form_key

from spawnworker.operations.running.commands import Call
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


def call() -> Call:
    return Call(current_actor().name, form_key())


def count_placed(answer: bytes) -> int:
    return len(msgspec.json.decode(answer)["objects"])
