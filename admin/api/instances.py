"""Calls that start, stop and look into instances."""

from typing import Annotated

from flask import Response
from msgspec import Struct
from pydantic import Field
from spawnworker_admin.api.parameters import (
    ALL,
    DEFAULT_PAGE,
    AfterName,
    AfterNumber,
    OfCopy,
    PageSize,
    PageSizeOrAll,
    page,
)
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.api.routing import GAME, INSTANCE, Routes

from spawnworker.definition.values import Name
from spawnworker.engine.commands.instance import ChangeVersion
from spawnworker.engine.model.inputs import Label, Start, Upgrade
from spawnworker.engine.model.views import ObjectHistory, SpawnerDetail, SpawnerStatus
from spawnworker.engine.queries.instance import InstanceSummary, InstanceView
from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor, like_pattern
from spawnworker.operations.running import instances, status
from spawnworker.operations.running.instances import StoppedInstance
from spawnworker.operations.running.status import Across
from spawnworker.operations.running.write_instance import Call, perform

routes = Routes(
    "Instances", "Start and stop running copies of a game, and ask what they are doing."
)

OfName = Annotated[Name | None, Field(description="Only those of this name.")]
StopId = Annotated[
    int | None,
    Field(ge=0, le=2**53, description="From the list of stopped instances. By default the latest."),
]


class Instances(Struct):
    instances: list[InstanceSummary]
    next: str | None


class StoppedInstances(Struct):
    instances: list[StoppedInstance]
    next: str | None


class Statuses(Struct):
    spawners: list[SpawnerStatus]


@routes.add(f"GET {GAME}/instances", "viewer")
def list_instances(
    backend: Backend,
    actor: Actor,
    game: str,
    *,
    after: AfterName = None,
    limit: PageSizeOrAll = ALL,
) -> Instances:
    """List the running instances, in order of name."""
    like = like_pattern(actor.instances)
    found = instances.list_instances(backend, game, after=after, limit=limit + 1, like=like)
    return Instances(*page(found, limit, lambda each: each.name))


@routes.add(
    f"PUT {INSTANCE}",
    "game_server",
    answers=InstanceView,
    statuses={200: "It was running already.", 201: "It has started.", 409: None},
)
def start_instance(
    backend: Backend, actor: Actor, game: str, instance: str, body: Start
) -> Response:
    """Start an instance.

    Its first objects are in place when this answers. It is a conflict if the instance is running
    with another version, seed or difficulty.
    """
    view, started = instances.start(backend, game, instance, body, actor.name, actor.token_id)
    return as_json(view, 201 if started else 200)


@routes.add(f"GET {INSTANCE}", "viewer")
def get_instance(backend: Backend, game: str, instance: str) -> InstanceView:
    """Describe an instance, with its facts, players and counts."""
    return instances.describe(backend, game, instance)


@routes.add(f"DELETE {INSTANCE}", "game_server")
def stop_instance(backend: Backend, actor: Actor, game: str, instance: str) -> None:
    """Stop an instance.

    It can be revived for `SPAWNWORKER_HISTORY_HOURS`. Starting its name again starts afresh.
    """
    instances.stop(backend, game, instance, actor.name, actor.require_to_stop)


@routes.add(f"GET {GAME}/stopped", "viewer")
def list_stopped(
    backend: Backend,
    game: str,
    *,
    name: OfName = None,
    after: AfterNumber = None,
    limit: PageSize = DEFAULT_PAGE,
) -> StoppedInstances:
    """List the stopped instances that can be revived, the latest stop first."""
    found = instances.list_stopped(backend, game, name=name, after=after, limit=limit + 1)
    return StoppedInstances(*page(found, limit, lambda each: each.id))


@routes.add(
    f"POST {INSTANCE}/revive",
    "game_master",
    answers=InstanceView,
    statuses={200: "It is running again.", 409: None},
)
def revive_instance(
    backend: Backend, call: Call, game: str, instance: str, *, id: StopId = None
) -> bytes:
    """Bring a stopped instance back whole: objects, timers, counters, history and feed.

    The work that fell due meanwhile is done as after an outage. It is a conflict if an instance
    runs under the name.
    """
    return instances.revive_once(backend, game, instance, call, id)


@routes.add(f"POST {INSTANCE}/upgrade", "game_master")
def upgrade_instance(
    backend: Backend, call: Call, game: str, instance: str, body: Upgrade
) -> InstanceView:
    """Move an instance to another world version.

    That adds and removes `initial` objects by the difference, and leaves all others alone.
    """
    return perform(backend, game, instance, ChangeVersion(body), call)


@routes.add(f"GET {INSTANCE}/spawners", "viewer")
def list_statuses(backend: Backend, game: str, instance: str) -> Statuses:
    """Say what every spawner is doing, and why it is not spawning."""
    return Statuses(status.spawners(backend, game, instance))


@routes.add(f"GET {INSTANCE}/spawners/<spawner>", "viewer")
def get_status(
    backend: Backend, game: str, instance: str, spawner: str, *, copy_: OfCopy = None
) -> SpawnerDetail:
    """Show one spawner's conditions, limits, counters, timers and recent runs."""
    return status.spawner(backend, game, instance, spawner, copy_)


@routes.add(f"GET {GAME}/spawners/<spawner>/instances", "viewer")
def compare_instances(
    backend: Backend,
    game: str,
    spawner: str,
    *,
    after: AfterName = None,
    limit: PageSize = DEFAULT_PAGE,
) -> Across:
    """Show one spawner across the instances, grouped by why it is not spawning."""
    return status.across_instances(backend, game, spawner, after=after, limit=limit)


@routes.add(f"GET {INSTANCE}/objects/<path:object>/history", "viewer")
def get_history(backend: Backend, game: str, instance: str, object: Label) -> ObjectHistory:
    """Say which run placed an object, and what has happened to it since."""
    return status.object_history(backend, game, instance, object)
