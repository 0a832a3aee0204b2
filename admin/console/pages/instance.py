"""What the pages and dialogs of one instance share."""

from typing import Any

from flask import render_template
from spawnworker_admin.console.access import current_actor
from spawnworker_admin.console.once import form_key
from spawnworker_admin.context import current_backend

from spawnworker.engine.commands.base import Command, Result
from spawnworker.operations.running.write_instance import Call, perform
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


def order(game: str, instance: str, command: Command[Result]) -> Result:
    """Carry out a command as whoever is signed in."""
    return perform(
        current_backend(), game, instance, command, Call(current_actor().name, form_key())
    )
