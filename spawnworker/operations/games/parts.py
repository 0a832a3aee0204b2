"""Saving changes to a game's world, kits, caps and settings, part by part."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal
from weakref import WeakKeyDictionary

from msgspec import UNSET

from spawnworker.definition import Document, check_document
from spawnworker.definition.checking import check_game
from spawnworker.definition.patches import (
    PartEdit,
    in_words,
    outdated,
    parse_patched,
    patched,
    value_at,
)
from spawnworker.definition.problems import Findings
from spawnworker.definition.revision import Change, Revision, revise
from spawnworker.definition.wording import listed
from spawnworker.errors import Invalid
from spawnworker.memory import collector_paused
from spawnworker.operations.backend import Backend
from spawnworker.operations.games import files
from spawnworker.operations.games.edit_conflicts import note_parts
from spawnworker.operations.games.saving import Applied, Changed, Plan, Standing, current, save
from spawnworker.store import catalog
from spawnworker.store.database import transaction

MOST_NAMED = 5

_DOCUMENTS: WeakKeyDictionary[Revision, Document] = WeakKeyDictionary()


def saved_document(backend: Backend, game_id: int, revision: Revision) -> Document:
    """The whole game as a file has it. It is shared, and must not be changed."""
    if (document := _DOCUMENTS.get(revision)) is None:
        with transaction(backend.db) as connection, collector_paused():
            world = catalog.world_document(connection, game_id, revision.version)
        # Each may be large, and earlier revisions stay in memory for a while.
        for earlier in [each for each in _DOCUMENTS if each.name == revision.name]:
            _DOCUMENTS.pop(earlier, None)
        document = _DOCUMENTS[revision] = files.document_of(revision, world)
    return document


def versions_played(backend: Backend, game: str) -> frozenset[int]:
    """Those of the world, by running instances."""
    game_id, revision = current(backend, game)
    with transaction(backend.db) as connection:
        return catalog.played_versions(connection, game_id, revision)


def create(backend: Backend, document: Document, actor: str) -> Applied:
    """Apply a file, unless there is a game of its name already."""
    checked = check_document(document)
    name = checked.valid().name
    try:
        return files.apply(backend, name, checked, actor, if_match=0)
    except Changed:
        raise Changed(f"There is a game {name} already.") from None


def edit_parts(
    backend: Backend,
    game: str,
    edits: list[PartEdit],
    actor: str,
    *,
    upgrade: bool = False,
    dry_run: bool = False,
    key: str | None = None,
) -> Applied:
    """Save the edits as one revision. It is refused only if the same parts have changed since."""
    if any(edit.keys[:1] in [(), ("game",), ("spawners",)] for edit in edits):
        raise Invalid("Only the world, kits, caps and settings are saved in this way.")

    def make_plan(standing: Standing) -> Plan:
        before = standing.revision
        assert standing.game_id is not None
        saved = saved_document(backend, standing.game_id, before)
        if stale := outdated(edits, saved):
            parts = listed([in_words(edit.keys) for edit in stale[:MOST_NAMED]], "and")
            raise Changed(f"Somebody has changed {parts} since you began.")
        document, findings = patched(saved, edits), Findings()
        parsed = parse_patched(before.game, document, edits, findings)
        checked = check_game(parsed, document, findings)
        after, changes = revise(
            before, checked.valid(), document, prune=True, upgrade=upgrade, played=standing.played
        )
        changes = [_told_in_full(change, edits) for change in changes]
        moves = [(e.keys, _or_none(value_at(saved, e.keys)), _or_none(e.now)) for e in edits]
        weigh = partial(note_parts, moves if changes else [], after.number, actor)
        return Plan(after, changes, checked.warnings, weigh, document.get("world") or {})

    return save(backend, game, actor, "edit world", make_plan, dry_run=dry_run, key=key)


def action_of(edit: PartEdit) -> Literal["added", "changed", "deleted"]:
    return "deleted" if edit.now is UNSET else "changed" if edit.was else "added"


def _told_in_full(change: Change, edits: list[PartEdit]) -> Change:
    if change.what != "world":
        return change
    told = [f"{action_of(edit)} {in_words(edit.keys)}" for edit in edits if edit.keys[0] == "world"]
    if untold := len(told[MOST_NAMED:]):
        told[MOST_NAMED:] = [f"{untold:,} more"]
    return replace(change, text=f"{change.text}: {listed(told, 'and')}")


def _or_none(value: Any) -> Any:
    return None if value is UNSET else value
