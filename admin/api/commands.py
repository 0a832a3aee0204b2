"""Calls that change a running instance: what game servers report, and what game masters order."""

from spawnworker_admin.api import many_reports
from spawnworker_admin.api.many_reports import ManyReports, ReportResults
from spawnworker_admin.api.parameters import EndRate, OfCopy, OfScene
from spawnworker_admin.api.routing import GAME, INSTANCE, Routes

from spawnworker.engine.commands.instance import EndRates, LoadRule, StartRate
from spawnworker.engine.commands.playing import SendEvent, TakeReport
from spawnworker.engine.commands.spawners import (
    Despawned,
    DespawnObjects,
    MovedTimer,
    RepopulateScene,
    RescheduleTimer,
    RunSpawners,
    SetPaused,
    Switched,
    just,
)
from spawnworker.engine.model.events import Placed, Receipt
from spawnworker.engine.model.inputs import (
    GameEvent,
    Label,
    Load,
    MoveTimer,
    Report,
    Selection,
    SetRate,
)
from spawnworker.engine.queries.instance import Rates
from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import Call, perform

routes = Routes("Play", "Report what happens in an instance, and steer its spawners.")

SPAWNER = f"{INSTANCE}/spawners/<spawner>"


@routes.add(f"POST {INSTANCE}/reports", "game_server")
def report(backend: Backend, call: Call, game: str, instance: str, body: Report) -> Receipt:
    """Report what happened in the game.

    It applies wholly or not at all. Ids that are dead or unknown never fail it. When two servers
    report the same object removed, exactly one finds it under `removed`.
    """
    return perform(backend, game, instance, TakeReport(body), call)


@routes.add(f"POST {GAME}/reports", "game_server")
def report_many(
    backend: Backend, actor: Actor, call: Call, game: str, body: ManyReports
) -> ReportResults:
    """Report for many instances at once.

    Each report succeeds or fails alone. One without a `key` gets one from the call's
    Idempotency-Key and its place in the list.
    """
    keys = [each.key or (call.key and f"{call.key} {n}") for n, each in enumerate(body.reports)]
    started = [
        (entry, many_reports.start(backend, actor, game, entry, key))
        for entry, key in zip(body.reports, keys, strict=True)
    ]
    return ReportResults([many_reports.result_of(*each) for each in started])


@routes.add(f"POST {INSTANCE}/events", "game_server")
def send_event(backend: Backend, call: Call, game: str, instance: str, body: GameEvent) -> Placed:
    """Send an event, which runs the spawners that wait for it."""
    return perform(backend, game, instance, SendEvent(body), call)


@routes.add(f"POST {INSTANCE}/load", "game_master")
def load_rule(backend: Backend, call: Call, game: str, instance: str, body: Load) -> Placed:
    """Run one rule by hand, in a scene or for a player.

    No spawner owns its objects.
    """
    return perform(backend, game, instance, LoadRule(body, call.actor), call)


@routes.add(f"POST {INSTANCE}/scenes/<scene>/repopulate", "game_master")
def repopulate(backend: Backend, call: Call, game: str, instance: str, scene: str) -> Placed:
    """Fill every empty or respawning seat of a scene now.

    It obeys limits and conditions, and leaves schedules as they are.
    """
    return perform(backend, game, instance, RepopulateScene(scene), call)


@routes.add(f"POST {SPAWNER}/run", "game_master")
def run_spawner(
    backend: Backend, call: Call, game: str, instance: str, spawner: str, *, copy_: OfCopy = None
) -> Placed:
    """Run a spawner now.

    It obeys limits and conditions, and leaves the schedule as it is.
    """
    return perform(backend, game, instance, RunSpawners(just(spawner, copy_)), call)


@routes.add(f"POST {SPAWNER}/pause", "game_master")
def pause_spawner(
    backend: Backend, call: Call, game: str, instance: str, spawner: str, *, copy_: OfCopy = None
) -> Switched:
    """Pause a spawner in this instance.

    Its objects, expiries and timers carry on.
    """
    return perform(backend, game, instance, SetPaused(just(spawner, copy_), True), call)


@routes.add(f"POST {SPAWNER}/resume", "game_master")
def resume_spawner(
    backend: Backend, call: Call, game: str, instance: str, spawner: str, *, copy_: OfCopy = None
) -> Switched:
    """Resume a paused spawner."""
    return perform(backend, game, instance, SetPaused(just(spawner, copy_), False), call)


@routes.add(f"POST {SPAWNER}/despawn", "game_master")
def despawn(
    backend: Backend, call: Call, game: str, instance: str, spawner: str, *, copy_: OfCopy = None
) -> Despawned:
    """Remove a spawner's objects, each as a loss."""
    return perform(backend, game, instance, DespawnObjects(just(spawner, copy_), call.actor), call)


@routes.add(f"PUT {SPAWNER}/timers/<path:timer>", "game_master")
def move_timer(
    backend: Backend,
    call: Call,
    game: str,
    instance: str,
    spawner: str,
    timer: Label,
    body: MoveTimer,
    *,
    copy_: OfCopy = None,
) -> MovedTimer:
    """Move the end of a respawn timer, or the next run."""
    return perform(backend, game, instance, RescheduleTimer(spawner, timer, body, copy_), call)


@routes.add(f"POST {INSTANCE}/pause", "game_master")
def pause_many(backend: Backend, call: Call, game: str, instance: str, body: Selection) -> Switched:
    """Pause all spawners, or those of a scene or type."""
    return perform(backend, game, instance, SetPaused(body, True), call)


@routes.add(f"POST {INSTANCE}/resume", "game_master")
def resume_many(
    backend: Backend, call: Call, game: str, instance: str, body: Selection
) -> Switched:
    """Resume all spawners, or those of a scene or type."""
    return perform(backend, game, instance, SetPaused(body, False), call)


@routes.add(f"PUT {INSTANCE}/rate", "game_master")
def set_instance_rate(
    backend: Backend, call: Call, game: str, instance: str, body: SetRate
) -> Rates:
    """Speed up or slow down this instance or one of its scenes, for a time."""
    return perform(backend, game, instance, StartRate(body), call)


@routes.add(f"DELETE {INSTANCE}/rate", "game_master")
def clear_instance_rate(
    backend: Backend, call: Call, game: str, instance: str, body: EndRate, *, scene: OfScene = None
) -> Rates:
    """End the instance's own rate for one scene or, if none is named, all of its own rates."""
    return perform(backend, game, instance, EndRates(scene or body.scene), call)
