"""Whole games: apply a file, export one, list them."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import msgspec

from spawnworker.definition import Checked, InvalidGame, Problem, check_document
from spawnworker.definition.model import Document, Game
from spawnworker.definition.revision import Revision, revise
from spawnworker.errors import Invalid
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.edit_conflicts import weigh_file
from spawnworker.operations.games.saving import (
    Applied,
    Expected,
    Plan,
    Standing,
    require_game_match,
    save,
)
from spawnworker.store import catalog, outside_edits
from spawnworker.store.database import transaction
from spawnworker.store.games import rewind


class GameSummary(msgspec.Struct):
    name: str
    revision: int
    version: int
    spawners: int
    time_zone: str
    shards: int
    saved_at: datetime


def apply(
    backend: Backend,
    game: str,
    checked: Checked,
    actor: str,
    *,
    dry_run: bool = False,
    prune: bool = False,
    despawn: bool = False,
    force: bool = False,
    upgrade: bool = False,
    renaming: bool = False,
    if_match: Expected = None,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """`if_match` is the revision of the game that a preview was made from; 0 for a new game.

    With `renaming`, the file may be written for a game of another name.
    """
    filed, document = checked.valid(), checked.document
    if renaming:
        filed, document = replace(filed, name=game), document | {"game": game}
    elif filed.name != game:
        raise Invalid(f"This file is for the game {filed.name!r}, not {game!r}.")
    if despawn and not prune:
        raise Invalid("despawn is for the objects of pruned spawners, so it needs prune.")
    world = document.get("world") or {}

    def make_plan(standing: Standing) -> Plan:
        before = standing.revision
        require_game_match(before, if_match)
        after, changes = revise(
            before,
            filed,
            document,
            prune=prune,
            despawn=despawn,
            upgrade=upgrade,
            played=standing.played,
        )
        if changes:
            _check_leftovers(after, filed, world)
        weigh = partial(weigh_file, before, after, filed, document, force)
        unpruned = tuple(sorted(after.named.keys() - filed.spawners.keys()))
        return Plan(after, changes, checked.warnings, weigh, world, unpruned=unpruned)

    return save(
        backend,
        game,
        actor,
        "apply",
        make_plan,
        dry_run=dry_run,
        may_create=True,
        key=key,
        fingerprint=fingerprint,
    )


def _check_leftovers(revision: Revision, filed: Game, world: Document) -> None:
    """What the file leaves out stays in the game, and has to go on making sense there."""
    sizes = len(revision.named), len(revision.kits), len(revision.caps)
    if sizes == (len(filed.spawners), len(filed.kits), len(filed.caps)):
        return
    if errors := check_document(document_of(revision, world)).errors:
        advice = "this is not in the file but stays in the game unless you prune, and would break"
        raise InvalidGame([Problem(None, None, e.path, f"{advice}: {e.text}") for e in errors])


def export(backend: Backend, game: str, number: int | None = None) -> Document:
    """The game file of that revision, or of the latest."""
    return numbered_export(backend, game, number)[1]


def numbered_export(backend: Backend, game: str, number: int | None) -> tuple[int, Document]:
    """If the game was edited outside its file, the export says which revision it is."""
    with transaction(backend.db) as connection:
        game_id, latest = backend.games.find(connection, game)
        revision = rewind(connection, game_id, latest, latest.number if number is None else number)
        world = catalog.world_document(connection, game_id, revision.version)
        head = {"game": revision.name}
        if outside_edits.exist(connection, game_id):
            head["exported_from"] = catalog.stamp(connection, game_id, revision.number) or ""
    return revision.number, head | document_of(revision, world)


def document_of(revision: Revision, world: Document) -> Document:
    in_order = map(
        revision.spawners.__getitem__, [*revision.outline["spawners"], *revision.spawners]
    )
    spawners = {saved.name: saved.document for saved in in_order if not saved.deleted}
    document = revision.outline | {"world": world, "spawners": spawners}
    return {key: value for key, value in document.items() if key != "kits" or value}


def list_games(backend: Backend, only: str | None = None) -> list[GameSummary]:
    with transaction(backend.db) as connection:
        rows = catalog.latest(connection, only)
    heads = [msgspec.json.decode(row.head, type=catalog.RevisionHead) for row in rows]
    return [
        GameSummary(
            head.name,
            row.number,
            head.version,
            head.spawners,
            head.time_zone,
            head.shards,
            row.saved_at,
        )
        for row, head in zip(rows, heads, strict=True)
    ]
