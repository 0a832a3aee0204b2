"""Calls for a game as a whole."""

from functools import partial
from typing import Annotated, Any, Literal

from flask import Response
from msgspec import Struct
from pydantic import AwareDatetime, Field
from spawnworker_admin.api.conditions import OF_A_READ, answer_read
from spawnworker_admin.api.parameters import (
    DEFAULT_PAGE,
    AfterNumber,
    Despawn,
    DryRun,
    EndRate,
    OfScene,
    OfType,
    PageSize,
    page,
)
from spawnworker_admin.api.replies import YAML, as_json
from spawnworker_admin.api.routing import GAME, Routes, described_by
from spawnworker_admin.threads import in_own_thread

from spawnworker.definition import load, write_yaml
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.values import Name, Text
from spawnworker.engine.model.inputs import SetRate
from spawnworker.operations import games
from spawnworker.operations.backend import Backend
from spawnworker.operations.games import (
    Applied,
    AuditEntry,
    Expected,
    GameRevision,
    GameSummary,
    RateView,
    RevisionDetail,
)
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import Call
from spawnworker.store.audit import AuditFilter

routes = Routes("Games", "Apply and export game files, and see who changed what.")

RevisionNumber = Annotated[int, Field(ge=1, le=2**31 - 2)]


class Games(Struct):
    games: list[GameSummary]


class GameRevisions(Struct):
    revisions: list[GameRevision]
    next: str | None


class AuditLog(Struct):
    entries: list[AuditEntry]
    next: str | None


class GameRates(Struct):
    rates: list[RateView]


@routes.add("GET /games", "viewer")
def list_games(backend: Backend, actor: Actor) -> Games:
    """List the games that the token may see."""
    return Games(games.list_games(backend, actor.game))


@routes.add(
    f"PUT {GAME}", "designer", takes="Game", most_bytes=MOST_FILE_BYTES, statuses={409: None}
)
def apply_game(
    backend: Backend,
    actor: Actor,
    game: str,
    body: bytes,
    if_match: Expected,
    *,
    dry_run: DryRun = False,
    prune: Annotated[bool, Field(description="Delete spawners that the file lacks.")] = False,
    despawn: Despawn = False,
    force: Annotated[bool, Field(description="Overwrite edits made elsewhere.")] = False,
    upgrade: Annotated[bool, Field(description="Move instances to the new world.")] = False,
    rename: Annotated[bool, Field(description="Take a file that names another game.")] = False,
    source: Annotated[Text, Field(description="The file's name, for errors.")] = "game file",
) -> Applied:
    """Apply a game file.

    The body is the file, YAML or JSON. Applying an unchanged file changes nothing. A file that
    would undo an edit made elsewhere is a conflict, unless it is forced.
    """
    return games.apply(
        backend,
        game,
        in_own_thread(partial(load, body, source[:200])),
        actor.name,
        dry_run=dry_run,
        prune=prune,
        despawn=despawn,
        force=force,
        upgrade=upgrade,
        renaming=rename,
        if_match=if_match,
    )


@routes.add(
    f"GET {GAME}", "viewer", answers=Annotated[Any, described_by("Game")], statuses=OF_A_READ
)
def export_game(
    backend: Backend,
    game: str,
    *,
    format: Annotated[Literal["json", "yaml"], Field(description="How to write it.")] = "json",
    revision: Annotated[int | None, Field(ge=1, description="By default, the latest.")] = None,
) -> Response:
    """Export a game as a game file.

    The ETag is the revision.
    """
    number, document = games.numbered_export(backend, game, revision)
    if format == "json":
        return answer_read(number, lambda: as_json(document))
    write = partial(write_yaml, document)
    return answer_read(number, lambda: Response(in_own_thread(write), mimetype=YAML))


@routes.add(f"GET {GAME}/revisions", "viewer")
def list_game_revisions(
    backend: Backend, game: str, *, after: AfterNumber = None, limit: PageSize = DEFAULT_PAGE
) -> GameRevisions:
    """List a game's saves, newest first."""
    found = games.game_revisions(backend, game, before=after, limit=limit + 1)
    return GameRevisions(*page(found, limit, lambda each: each.revision))


@routes.add(f"GET {GAME}/revisions/<revision>", "viewer")
def get_game_revision(backend: Backend, game: str, revision: RevisionNumber) -> RevisionDetail:
    """Show the whole difference that one save made, kits and world included."""
    return games.game_revision(backend, game, revision)


@routes.add(f"POST {GAME}/revisions/<revision>/restore", "designer")
def roll_back(
    backend: Backend,
    call: Call,
    game: str,
    revision: RevisionNumber,
    if_match: Expected,
    *,
    dry_run: DryRun = False,
) -> Applied:
    """Save the whole game again as it was in a revision.

    Spawners that it deletes lose their objects. Instances that play a later world move to the
    restored one.
    """
    return games.rollback(
        backend,
        game,
        revision,
        call.actor,
        if_match=if_match,
        dry_run=dry_run,
        key=call.key,
        fingerprint=call.fingerprint,
    )


@routes.add(f"GET {GAME}/audit", "viewer")
def read_audit_log(
    backend: Backend,
    game: str,
    *,
    by: Annotated[Text | None, Field(description="Only this user or token.")] = None,
    action: Annotated[Text | None, Field(description="Only this action, such as pause.")] = None,
    instance: Annotated[Name | None, Field(description="Only commands to this instance.")] = None,
    spawner: Annotated[Name | None, Field(description="Only what names this spawner.")] = None,
    since: Annotated[AwareDatetime | None, Field(description="From this time on.")] = None,
    until: Annotated[AwareDatetime | None, Field(description="Before this time.")] = None,
    after: AfterNumber = None,
    limit: PageSize = DEFAULT_PAGE,
) -> AuditLog:
    """List who did what, newest first."""
    wanted = AuditFilter(by, action, instance, spawner, since, until)
    entries = games.audit(backend, game, before=after, limit=limit + 1, wanted=wanted)
    return AuditLog(*page(entries, limit, lambda entry: entry.id))


@routes.add(f"GET {GAME}/rate", "viewer")
def list_game_rates(backend: Backend, game: str) -> GameRates:
    """List the whole game's rates: those in force, and those to come."""
    return GameRates(games.rates(backend, game))


@routes.add(f"PUT {GAME}/rate", "game_master")
def set_game_rate(backend: Backend, actor: Actor, game: str, body: SetRate) -> GameRates:
    """Speed up or slow down every instance, for a time.

    A rate of 2 is twice as often. It shortens running timers too, and limits still hold.
    With `from` it starts later, and with `type` it bears only on the rules that can place that.
    """
    games.set_rate(backend, game, body, actor.name)
    return list_game_rates(backend, game)


@routes.add(f"DELETE {GAME}/rate", "game_master")
def clear_game_rate(
    backend: Backend,
    actor: Actor,
    game: str,
    body: EndRate,
    *,
    scene: OfScene = None,
    type: OfType = None,
) -> GameRates:
    """End the game's rates for a scene or a type or, if neither is named, all of them."""
    games.clear_rate(backend, game, actor.name, scene=scene or body.scene, type=type or body.type)
    return list_game_rates(backend, game)
