"""Giving a command to an instance. One that would remove objects is asked about first."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from flask import Response, abort, render_template, request
from spawnworker_admin.console.access import current_actor
from spawnworker_admin.console.once import form_key
from spawnworker_admin.console.reasons import REASONS
from spawnworker_admin.context import current_backend

from spawnworker.definition.times import SECOND, spell_duration
from spawnworker.engine.commands.base import Command, Result
from spawnworker.operations.running import status
from spawnworker.operations.running.trial import Trial, try_out
from spawnworker.operations.running.write_instance import Call, perform
from spawnworker.operations.upkeep import fleet


def order(game: str, instance: str, command: Command[Result], title: str) -> Result:
    """Ends the request with a question instead, unless that has been agreed to.

    Any command may remove objects: other spawners' conditions can depend on what it changes.
    """
    if "agreed" not in request.form:
        trial = try_out(current_backend(), game, instance, command)
        if trial.removed:
            abort(ask(game, instance, trial, title))
    return carry_out(game, instance, command)


def carry_out(game: str, instance: str, command: Command[Result]) -> Result:
    return perform(
        current_backend(), game, instance, command, Call(current_actor().name, form_key())
    )


def ask(
    game: str, instance: str, trial: Trial[Any], title: str, verb: str = "Go on and remove"
) -> Response:
    """A dialog that says what the trial did, and sends the same form again."""
    running = fleet.running(current_backend(), game, instance)
    names: dict[int | None, str] = {
        id: saved.name for id, saved in running.revision.spawners.items()
    }
    losses = Counter(
        (thing.type, names.get(thing.placed_by), thing.reason == "parent")
        for thing in trial.removed
    )
    wait = min((timer.due for timer in trial.timers), default=trial.time) - trial.time
    page = render_template(
        "dialogs/consequences.html",
        title=title,
        verb=verb,
        trial=trial,
        shortest=spell_duration(max(1, round(wait / SECOND)) * SECOND),
        losses=losses.most_common(),
        world=running.world,
    )
    return Response(page, headers={"HX-Retarget": "#dialog"})


def why_not(game: str, instance: str, names: Sequence[str], copy: str | None = None) -> str:
    """Why these spawners have just placed nothing."""
    explained = status.spawners(current_backend(), game, instance, names)
    if len(explained) != 1:
        counts = Counter(REASONS[each.why.code].label.lower() for each in explained)
        return (
            ", ".join(f"{label}: {count:,}" for label, count in counts.items()).capitalize() + "."
        )
    spawner = status.spawner(current_backend(), game, instance, explained[0].name, copy)
    if spawner.copies or spawner.why.code not in ("scheduled", "waiting_for_event", "finished"):
        return spawner.why.text
    # What it waits for did not hold this run back.
    return next((run.cut_by for run in spawner.recent_runs[:1]), None) or "It rolled nothing."
