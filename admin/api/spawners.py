"""Calls for one spawner's definition, which every instance of the game shares."""

from typing import Annotated, Any

from flask import Response
from msgspec import Struct
from pydantic import Field
from spawnworker_admin.api.conditions import OF_A_READ, answer_read, tagged
from spawnworker_admin.api.games import RevisionNumber
from spawnworker_admin.api.parameters import (
    ALL,
    DEFAULT_PAGE,
    AfterName,
    AfterNumber,
    Despawn,
    DryRun,
    OfScene,
    OfType,
    PageSize,
    PageSizeOrAll,
    page,
)
from spawnworker_admin.api.replies import as_json
from spawnworker_admin.api.routing import GAME, Routes, described_by

from spawnworker.definition import read_document
from spawnworker.engine.queries.contents import Contents
from spawnworker.engine.queries.odds import Odds, odds
from spawnworker.operations import games
from spawnworker.operations.backend import Backend
from spawnworker.operations.games import Applied, Expected, SpawnerRevision, SpawnerView
from spawnworker.operations.games.spawners import lookup
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import Call

routes = Routes("Spawners", "Read and edit single spawners. A save reaches every instance.")

SPAWNER = f"{GAME}/spawners/<spawner>"

Search = Annotated[
    str,
    Field(
        max_length=200,
        description="Words to find in the names of a spawner, its scene or types, or in its notes.",
    ),
]


class Spawners(Struct):
    spawners: list[SpawnerView]
    next: str | None


class Revisions(Struct):
    revisions: list[SpawnerRevision]
    next: str | None


@routes.add(f"GET {GAME}/spawners", "viewer")
def find_spawners(
    backend: Backend,
    game: str,
    *,
    search: Search = "",
    type: OfType = None,
    scene: OfScene = None,
    after: AfterName = None,
    limit: PageSizeOrAll = ALL,
) -> Spawners:
    """Find spawners, in order of name."""
    found = games.find_spawners(backend, game, search=search, type=type, scene=scene)
    later = [view for view in found if view.name > (after or "")]
    return Spawners(*page(later, limit, lambda view: view.name))


@routes.add(
    f"GET {SPAWNER}", "viewer", answers=Annotated[Any, described_by("Spawner")], statuses=OF_A_READ
)
def get_spawner(backend: Backend, game: str, spawner: str) -> Response:
    """Read a spawner, as a game file has it.

    The ETag is its revision.
    """
    view = games.get_spawner(backend, game, spawner)
    return answer_read(view.revision, lambda: as_json(view.definition))


@routes.add(
    f"PUT {SPAWNER}",
    "designer",
    takes="Spawner",
    answers=Applied,
    statuses={201: "It is new.", 409: None},
)
def save_spawner(
    backend: Backend,
    actor: Actor,
    game: str,
    spawner: str,
    body: bytes,
    if_match: Expected,
    *,
    dry_run: DryRun = False,
) -> Response:
    """Add or edit a spawner.

    The body is the spawner as a game file has it, YAML or JSON. Send `If-Match`, so that the
    edit cannot undo one that was made since the spawner was read.
    """
    document = read_document(body, spawner)
    applied = games.put_spawner(
        backend, game, spawner, document, actor.name, if_match=if_match, dry_run=dry_run
    )
    if dry_run or applied.spawner is None:
        return as_json(applied)
    return tagged(as_json(applied, 201 if applied.created else 200), applied.spawner.revision)


@routes.add(f"DELETE {SPAWNER}", "designer", statuses={409: None})
def delete_spawner(
    backend: Backend,
    actor: Actor,
    game: str,
    spawner: str,
    if_match: Expected,
    *,
    despawn: Despawn = False,
    dry_run: DryRun = False,
) -> Applied:
    """Delete a spawner.

    Its objects stay, and no longer expire, unless they are despawned. That can also be done
    later, by deleting it again with `despawn`.
    """
    return games.delete_spawner(
        backend, game, spawner, actor.name, despawn=despawn, if_match=if_match, dry_run=dry_run
    )


@routes.add(f"GET {SPAWNER}/revisions", "viewer")
def list_revisions(
    backend: Backend,
    game: str,
    spawner: str,
    *,
    after: AfterNumber = None,
    limit: PageSize = DEFAULT_PAGE,
) -> Revisions:
    """List a spawner's revisions, newest first."""
    found = games.revisions(backend, game, spawner, before=after, limit=limit + 1)
    return Revisions(*page(found, limit, lambda each: each.revision))


@routes.add(f"POST {SPAWNER}/revisions/<revision>/restore", "designer")
def restore_revision(
    backend: Backend,
    call: Call,
    game: str,
    spawner: str,
    revision: RevisionNumber,
    if_match: Expected,
    *,
    dry_run: DryRun = False,
) -> Applied:
    """Save a spawner again as it was in a revision."""
    return games.restore(
        backend,
        game,
        spawner,
        revision,
        call.actor,
        if_match=if_match,
        dry_run=dry_run,
        key=call.key,
        fingerprint=call.fingerprint,
    )


@routes.add(f"GET {SPAWNER}/contents", "viewer")
def get_contents(backend: Backend, game: str, spawner: str) -> Contents:
    """Show the tree that a spawner would place, as for a start screen."""
    return games.contents(backend, game, spawner)


@routes.add(f"GET {SPAWNER}/odds", "viewer")
def get_odds(backend: Backend, game: str, spawner: str) -> Odds:
    """Show the exact odds of a spawner's tables, and what a run yields on average."""
    _, revision = games.current(backend, game)
    return odds(revision.game, lookup(revision, spawner).name)
