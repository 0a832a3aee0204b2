"""The one way that a game changes: plan a revision, lock the game, write it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import msgspec
import sqlalchemy as sa

from spawnworker.definition import Caution, missing
from spawnworker.definition.model import Document
from spawnworker.definition.revision import Change, Revision, Saved
from spawnworker.errors import Conflict, NotFound, Unavailable
from spawnworker.operations import idempotency
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.edit_conflicts import Updates
from spawnworker.operations.running.preview import Affected, preview
from spawnworker.store import audit, catalog, counts, outside_edits
from spawnworker.store.database import transaction


class Changed(Conflict):
    """The spawner or game is no longer at the revision that the request started from."""


Expected = int | Callable[[int], bool] | None
"""The revision that a request started from, or a test of it. What is not there is at 0."""


def is_expected(revision: int, expected: Expected) -> bool:
    return expected(revision) if callable(expected) else expected in (None, revision)


def require_game_match(game: Revision, expected: Expected) -> None:
    if not is_expected(game.number, expected):
        found = f"has been saved since you looked: it is at revision {game.number}"
        raise Changed(f"{game.name} {found if game.number else 'does not exist'}.")


class SpawnerView(msgspec.Struct):
    """A spawner as it was written. `revision` is the last one that changed it."""

    name: str
    scene: str
    enabled: bool
    revision: int
    definition: Document

    @classmethod
    def of(cls, saved: Saved) -> "SpawnerView":
        spawner = saved.spawner
        return cls(saved.name, spawner.scene, spawner.enabled, saved.changed_in, saved.document)


class Applied(msgspec.Struct):
    """What a save changed or would change. Only a dry run says which objects are `affected`.

    `unpruned` names the spawners that stay in the game although the applied file lacks them.
    """

    game: str
    revision: int
    version: int
    changes: list[Change]
    warnings: list[Caution]
    affected: Affected | None
    created: bool
    dry_run: bool
    spawner: SpawnerView | None = None
    unpruned: tuple[str, ...] = ()


@dataclass
class Standing:
    """What a save starts from. For a new game, that is revision 0."""

    game_id: int | None
    revision: Revision
    played: frozenset[int] = frozenset()  # the world versions of running instances


@dataclass
class Plan:
    revision: Revision
    changes: list[Change]
    warnings: list[Caution]
    # Given the game's id, says which edits to remember or forget. It may refuse the save.
    weigh: Callable[[sa.Connection, int], Updates]
    world: Document | None = None
    spawner: str | None = None  # set when the save is about this one alone
    unpruned: tuple[str, ...] = ()


def current(backend: Backend, game: str) -> tuple[int, Revision]:
    with transaction(backend.db) as connection:
        return backend.games.find(connection, game)


def save(
    backend: Backend,
    game: str,
    actor: str,
    action: str,
    make_plan: Callable[[Standing], Plan],
    *,
    dry_run: bool,
    may_create: bool = False,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """The plan is made before locking, and again only if another save came between."""
    with transaction(backend.db) as connection:
        standing = _read_standing(backend, connection, game, may_create)
        if key is not None and standing.game_id is not None:
            # A repeat gets its first answer, even if the plan would be refused by now.
            with connection.begin_nested() as look:
                first = idempotency.claim(connection, standing.game_id, key, fingerprint)
                look.rollback()
            if first is not None:
                return msgspec.json.decode(first, type=Applied)
    plan = make_plan(standing)
    if dry_run:
        return _answer(standing, plan, _try_out(backend, standing, plan))

    with transaction(backend.db) as connection:
        # The key is claimed before the lock is taken, unless it takes the lock to make the game.
        game_id = standing.game_id or catalog.lock(connection, game).id
        if (first := idempotency.claim(connection, game_id, key, fingerprint)) is not None:
            return msgspec.json.decode(first, type=Applied)
        locked = catalog.lock(connection, game)
        if locked.revision:
            latest = backend.games.at_least(connection, locked.id, locked.revision, locked.tag)
            if latest is not standing.revision:
                standing = _standing_at(connection, locked.id, latest)
                plan = make_plan(standing)
        outside_edits.write(connection, locked.id, plan.weigh(connection, locked.id))
        tag = locked.tag
        if plan.changes:
            before = standing.revision
            clock = partial(backend.now, connection)
            if any(cap.in_game for cap in plan.revision.caps.values()):
                counts.make_row(connection, locked.id)
            tag = catalog.write(
                connection,
                locked.id,
                before,
                plan.revision,
                plan.world,
                actor=actor,
                action=action,
                clock=clock,
            )
            audit.record(
                connection, locked.id, actor, action, plan.spawner or game, _detail(before, plan)
            )
        answer = _answer(standing, plan, None)
        idempotency.remember(connection, locked.id, key, msgspec.json.encode(answer))
    # The save stands, whether or not the cache can be warmed.
    with suppress(Unavailable), transaction(backend.db) as connection:
        backend.games.at_least(connection, locked.id, plan.revision.number, tag, plan.revision)
    return answer


def _try_out(backend: Backend, standing: Standing, plan: Plan) -> Affected:
    if standing.game_id is None or not plan.changes:
        return Affected()
    with transaction(backend.db) as connection:
        plan.weigh(connection, standing.game_id)
    return preview(backend, standing.game_id, plan.revision)


def _read_standing(
    backend: Backend, connection: sa.Connection, game: str, may_create: bool
) -> Standing:
    try:
        game_id, revision = backend.games.find(connection, game)
    except NotFound:
        if not may_create:
            raise
        return Standing(None, Revision(0, game))
    return _standing_at(connection, game_id, revision)


def _standing_at(connection: sa.Connection, game_id: int, revision: Revision) -> Standing:
    return Standing(game_id, revision, catalog.played_versions(connection, game_id, revision))


def _answer(standing: Standing, plan: Plan, affected: Affected | None) -> Applied:
    revision, before = plan.revision, standing.revision
    saved = revision.named.get(plan.spawner or "")
    return Applied(
        game=revision.name,
        revision=revision.number,
        version=revision.version,
        changes=plan.changes,
        warnings=plan.warnings + _missing_in_versions(standing, plan),
        affected=affected,
        created=_is_new(saved, before) if saved else not before.number,
        dry_run=affected is not None,
        spawner=SpawnerView.of(saved) if saved else None,
        unpruned=plan.unpruned,
    )


def _is_new(saved: Saved, before: Revision) -> bool:
    old = before.spawners.get(saved.id)
    return old is None or old.deleted is not None


def _missing_in_versions(standing: Standing, plan: Plan) -> list[Caution]:
    revision = plan.revision
    if revision.upgrade != standing.revision.upgrade:
        return []
    names = list(revision.named) if plan.spawner is None else {plan.spawner} & revision.named.keys()
    return [
        Caution(
            "missing_in_version",
            name,
            f"running instances play version {version} of the world, which has no "
            f"{', '.join(lacking)}: upgrade them",
        )
        for version in sorted(standing.played)
        if version < revision.version
        for name in names
        if (
            lacking := missing(
                revision.named[name].spawner, revision.kits, revision.worlds[version]
            )
        )
    ]


def _detail(before: Revision, plan: Plan) -> Document:
    told = [
        f"{change.action} {change.what} {change.name}" + f": {change.text}" * bool(change.text)
        for change in plan.changes
    ]
    spawners = [change.name for change in plan.changes if change.what == "spawner"]
    renamed = (plan.revision.named[c.name] for c in plan.changes if c.action == "renamed")
    spawners += [before.spawners[saved.id].name for saved in renamed]
    return {"revision": plan.revision.number, "changes": told, "spawners": spawners}
