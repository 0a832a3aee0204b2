"""A game's revisions as a whole: listing them, comparing them, and going back to one."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice

import msgspec
from sqlalchemy import Connection

from spawnworker.definition import check_document
from spawnworker.definition.calendar import from_ms
from spawnworker.definition.revision import Change, Revision, revise
from spawnworker.operations.backend import Backend
from spawnworker.operations.games import differences
from spawnworker.operations.games.differences import Difference
from spawnworker.operations.games.edit_conflicts import note_rollback
from spawnworker.operations.games.files import document_of
from spawnworker.operations.games.rates import RateView
from spawnworker.operations.games.saving import (
    Applied,
    Expected,
    Plan,
    Standing,
    require_game_match,
    save,
)
from spawnworker.store import catalog
from spawnworker.store.database import transaction
from spawnworker.store.games import rewind

MOST_CHANGES_LISTED = 50


class GameRevision(msgspec.Struct):
    """One save. It lists the first of its changes, and says how many `more` there are.

    `action` is as in the audit log, or null for a save by release 0.1.0.
    """

    revision: int
    version: int
    action: str | None
    actor: str
    saved_at: datetime
    changes: list[Change]
    more: int


class RevisionDetail(GameRevision):
    """One save, with each part that it changed as it was before and after."""

    differences: list[Difference]


def game_revisions(
    backend: Backend, game: str, *, before: int | None = None, limit: int = 50
) -> list[GameRevision]:
    """Newest first."""
    with transaction(backend.db) as connection:
        game_id, latest = backend.games.find(connection, game)
        newest = latest.number if before is None else min(before - 1, latest.number)
        saves = _saves(connection, game_id, latest, newest) if newest > 0 else ()
        return [_summary(connection, game_id, *pair) for pair in islice(saves, limit)]


def game_revision(backend: Backend, game: str, number: int) -> RevisionDetail:
    with transaction(backend.db) as connection:
        game_id, latest = backend.games.find(connection, game)
        old, new = next(_saves(connection, game_id, latest, number))
        world: list[Difference] = []
        if old.version != new.version:
            read = partial(catalog.world_document, connection, game_id)
            was = read(old.version) if old.version else {}
            world += differences.of_worlds(was, read(new.version))
        summary = msgspec.structs.asdict(_summary(connection, game_id, old, new))
    return RevisionDetail(**summary, differences=[*world, *_all_but_the_world(old, new)])


def rollback(
    backend: Backend,
    game: str,
    number: int,
    actor: str,
    *,
    dry_run: bool = False,
    if_match: Expected = None,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """Save the game again as it was in a revision. Rates stay as they are.

    Spawners that it deletes lose their objects. Instances that play a later world than the
    revision's move to the restored one.
    """
    with transaction(backend.db) as connection:
        game_id, latest = backend.games.find(connection, game)
        target = rewind(connection, game_id, latest, number)
        world = catalog.world_document(connection, game_id, target.version)
    checked = check_document(document_of(target, world))
    restored = checked.valid()

    def make_plan(standing: Standing) -> Plan:
        before = standing.revision
        require_game_match(before, if_match)
        after, changes = revise(
            before,
            restored,
            checked.document,
            prune=True,
            despawn=True,
            upgrade=True,
            upgrade_above=target.version,
            played=standing.played,
            known={name: before.spawners[saved.id] for name, saved in target.named.items()},
        )
        weigh = partial(note_rollback, before, after, actor)
        return Plan(after, changes, checked.warnings, weigh, world)

    action = f"roll back to {number}"
    return save(
        backend, game, actor, action, make_plan, dry_run=dry_run, key=key, fingerprint=fingerprint
    )


def _saves(
    connection: Connection, game_id: int, latest: Revision, newest: int
) -> Iterator[tuple[Revision, Revision]]:
    """The game before and after each save, from that one backwards."""
    after = rewind(connection, game_id, latest, newest)
    while after.number > 1:
        before = rewind(connection, game_id, after, after.number - 1)
        yield before, after
        after = before
    yield Revision(0, after.name), after


def _summary(connection: Connection, game_id: int, old: Revision, new: Revision) -> GameRevision:
    changes = []
    if old.version != new.version:
        text = f"version {new.version}"
        changes.append(Change("world", new.name, "changed" if old.version else "added", text))
    if old.upgrade != new.upgrade:
        changes.append(Change("instances", new.name, "upgraded", f"to version {new.version}"))
    changes += [Change(d.what, d.name, d.action, "") for d in _all_but_the_world(old, new)]
    actor, action = catalog.author(connection, game_id, new.number)
    listed, saved_at = changes[:MOST_CHANGES_LISTED], from_ms(new.saved_at)
    more = len(changes) - len(listed)
    return GameRevision(new.number, new.version, action, actor, saved_at, listed, more)


def _all_but_the_world(old: Revision, new: Revision) -> Iterator[Difference]:
    yield from differences.of_outlines(old, new)
    yield from differences.of_spawners(old, new)
    if old.rates != new.rates:
        was, now = (
            msgspec.to_builtins([RateView.of(r) for r in each.rates if r.until > new.saved_at])
            for each in (old, new)
        )
        yield Difference("rate", ("rates",), "changed", was, now)
