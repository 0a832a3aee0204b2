"""The past: a spawner's revisions, going back to one, and the audit log."""

from datetime import datetime

import msgspec
from sqlalchemy import Connection

from spawnworker.definition import Caution
from spawnworker.definition.model import Document
from spawnworker.definition.revision import Revision, reach, same
from spawnworker.errors import NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.saving import Applied, Expected, Plan, Standing, save
from spawnworker.operations.games.spawners import lookup, plan_put
from spawnworker.store import catalog
from spawnworker.store.audit import AuditEntry, AuditFilter, entries
from spawnworker.store.database import transaction
from spawnworker.store.games import rewind


class SpawnerRevision(msgspec.Struct):
    """A spawner as one save left it. `revision` is the game's, so the numbers have gaps."""

    revision: int
    name: str
    action: str  # added, changed, renamed, kit_changed or deleted
    actor: str
    saved_at: datetime
    definition: Document


def revisions(
    backend: Backend, game: str, name: str, *, before: int | None = None, limit: int = 50
) -> list[SpawnerRevision]:
    """Newest first: of the spawner that has this name, or else had it when it was deleted."""
    with transaction(backend.db) as connection:
        game_id, revision = backend.games.find(connection, game)
        ids = _lives(connection, game_id, revision, name)
        end = revision.number + 1
        end = end if before is None else max(0, min(before, end))
        rows = catalog.history(connection, game_id, ids, end, limit)
    return [
        SpawnerRevision(
            row.revision,
            row.name,
            row.action,
            row.actor,
            row.saved_at,
            msgspec.json.decode(row.document),
        )
        for row in rows
    ]


def _lives(connection: Connection, game_id: int, revision: Revision, name: str) -> list[int]:
    """Its id and, since release 0.1.0 gave a new one to a spawner that came back, those before."""
    ids = [(revision.named.get(name) or revision.gone.get(name) or lookup(revision, name)).id]
    namesakes = [saved for saved in revision.spawners.values() if saved.name == name]
    began = catalog.beginnings(connection, game_id, [saved.id for saved in namesakes])
    for saved in sorted(namesakes, key=lambda saved: -saved.changed_in):
        added_in, first_name = began[ids[-1]]
        if saved.deleted and first_name == name and saved.changed_in < added_in:
            ids.append(saved.id)
    return ids


def restore(
    backend: Backend,
    game: str,
    name: str,
    number: int,
    actor: str,
    *,
    if_match: Expected = None,
    dry_run: bool = False,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """Save a spawner again as it was in a revision. It keeps the name that it has now."""
    found = revisions(backend, game, name, before=number + 1, limit=1)
    if not found or found[0].revision != number:
        raise NotFound(f"The spawner {name} has no revision {number}.")
    with transaction(backend.db) as connection:
        game_id, latest = backend.games.find(connection, game)
        kits_then = rewind(connection, game_id, latest, number).kits

    def make_plan(standing: Standing) -> Plan:
        # An old renamed_from would take over whichever spawner has that name today.
        document = {k: v for k, v in found[0].definition.items() if k != "renamed_from"}
        if (now := standing.revision.named.get(name)) and now.spawner.renamed_from:
            document["renamed_from"] = now.spawner.renamed_from
        plan = plan_put(standing, name, document, actor, if_match)
        rules, kits = plan.revision.named[name].spawner.rules, plan.revision.kits
        for kit in sorted({rule.kit for rule in reach(rules, kits) if rule.kit}):
            if kit in kits_then and not same(kits_then[kit], kits[kit]):
                text = f"the kit {kit} has changed since revision {number}, and is not restored"
                plan.warnings.append(Caution("kit_changed", name, text))
        return plan

    action = "restore spawner"
    return save(
        backend, game, actor, action, make_plan, dry_run=dry_run, key=key, fingerprint=fingerprint
    )


def audit(
    backend: Backend,
    game: str | None,
    *,
    before: int | None = None,
    limit: int = 100,
    wanted: AuditFilter | None = None,
) -> list[AuditEntry]:
    with transaction(backend.db) as connection:
        game_id = None if game is None else backend.games.find(connection, game)[0]
        return entries(connection, game_id, before, limit, wanted)
