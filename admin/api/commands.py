"""Calls that change a running instance: what game servers report, and what game masters order."""

from spawnworker_admin.api.parameters import EndRate, OfScene
from spawnworker_admin.api.routing import INSTANCE, Routes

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
from spawnworker.operations.backend import Backend
from spawnworker.operations.running import commands
from spawnworker.operations.running.commands import Call, Despawned, MovedTimer, Switched
from spawnworker.operations.running.instances import Rates

routes = Routes("Play", "Report what happens in an instance, and steer its spawners.")

SPAWNER = f"{INSTANCE}/spawners/<spawner>"


@routes.add(f"POST {INSTANCE}/reports", "game_master", answers=Receipt)
def report(backend: Backend, call: Call, game: str, instance: str, body: Report) -> bytes:
    """Report what happened in the game.

    It applies wholly or not at all. Ids that are dead or unknown never fail it. When two servers
    report the same object removed, exactly one finds it under `removed`.
    """
    return commands.report(backend, game, instance, body, call)


@routes.add(f"POST {INSTANCE}/events", "game_master", answers=Placed)
def send_event(backend: Backend, call: Call, game: str, instance: str, body: GameEvent) -> bytes:
    """Send an event, which runs the spawners that wait for it."""
    return commands.send_event(backend, game, instance, body, call)


@routes.add(f"POST {INSTANCE}/load", "game_master", answers=Placed)
def load_rule(backend: Backend, call: Call, game: str, instance: str, body: Load) -> bytes:
    """Run one rule by hand, in a scene or for a player.

    No spawner owns its objects.
    """
    return commands.load(backend, game, instance, body, call)


@routes.add(f"POST {INSTANCE}/scenes/<scene>/repopulate", "game_master", answers=Placed)
def repopulate(backend: Backend, call: Call, game: str, instance: str, scene: str) -> bytes:
    """Fill every empty or respawning seat of a scene now.

    It obeys limits and conditions, and leaves schedules as they are.
    """
    return commands.repopulate(backend, game, instance, scene, call)


@routes.add(f"POST {SPAWNER}/run", "game_master", answers=Placed)
def run_spawner(backend: Backend, call: Call, game: str, instance: str, spawner: str) -> bytes:
    """Run a spawner now.

    It obeys limits and conditions, and leaves the schedule as it is.
    """
    return commands.run(backend, game, instance, spawner, call)


@routes.add(f"POST {SPAWNER}/pause", "game_master", answers=Switched)
def pause_spawner(backend: Backend, call: Call, game: str, instance: str, spawner: str) -> bytes:
    """Pause a spawner in this instance.

    Its objects, expiries and timers carry on.
    """
    return commands.pause(backend, game, instance, spawner, call)


@routes.add(f"POST {SPAWNER}/resume", "game_master", answers=Switched)
def resume_spawner(backend: Backend, call: Call, game: str, instance: str, spawner: str) -> bytes:
    """Resume a paused spawner."""
    return commands.resume(backend, game, instance, spawner, call)


@routes.add(f"POST {SPAWNER}/despawn", "game_master", answers=Despawned)
def despawn(backend: Backend, call: Call, game: str, instance: str, spawner: str) -> bytes:
    """Remove a spawner's objects, each as a loss."""
    return commands.despawn(backend, game, instance, spawner, call)


@routes.add(f"PUT {SPAWNER}/timers/<path:timer>", "game_master", answers=MovedTimer)
def move_timer(
    backend: Backend,
    call: Call,
    game: str,
    instance: str,
    spawner: str,
    timer: Label,
    body: MoveTimer,
) -> bytes:
    """Move the end of a respawn timer, or the next run."""
    return commands.move_timer(backend, game, instance, spawner, timer, body, call)


@routes.add(f"POST {INSTANCE}/pause", "game_master", answers=Switched)
def pause_many(backend: Backend, call: Call, game: str, instance: str, body: Selection) -> bytes:
    """Pause all spawners, or those of a scene or type."""
    return commands.pause(backend, game, instance, body, call)


@routes.add(f"POST {INSTANCE}/resume", "game_master", answers=Switched)
def resume_many(backend: Backend, call: Call, game: str, instance: str, body: Selection) -> bytes:
    """Resume all spawners, or those of a scene or type."""
    return commands.resume(backend, game, instance, body, call)


@routes.add(f"PUT {INSTANCE}/rate", "game_master", answers=Rates)
def set_instance_rate(
    backend: Backend, call: Call, game: str, instance: str, body: SetRate
) -> bytes:
    """Speed up or slow down this instance or one of its scenes, for a time."""
    return commands.set_rate(backend, game, instance, body, call)


@routes.add(f"DELETE {INSTANCE}/rate", "game_master", answers=Rates)
def clear_instance_rate(
    backend: Backend, call: Call, game: str, instance: str, body: EndRate, *, scene: OfScene = None
) -> bytes:
    """End the instance's own rate for one scene or, if none is named, all of its own rates."""
    return commands.clear_rate(backend, game, instance, scene or body.scene, call)
