"""Saving games and reading them back: files, single spawners, their history, and rates."""

from spawnworker.operations.games.files import (
    GameSummary,
    apply,
    export,
    list_games,
    numbered_export,
)
from spawnworker.operations.games.game_history import (
    GameRevision,
    RevisionDetail,
    game_revision,
    game_revisions,
    rollback,
)
from spawnworker.operations.games.history import SpawnerRevision, audit, restore, revisions
from spawnworker.operations.games.rates import RateView, clear_rate, rates, set_rate
from spawnworker.operations.games.saving import Applied, Changed, Expected, SpawnerView, current
from spawnworker.operations.games.spawners import (
    contents,
    delete_spawner,
    find_spawners,
    get_spawner,
    lookup,
    put_spawner,
    renamed_to,
)
from spawnworker.store.audit import AuditEntry

__all__ = [
    "Applied",
    "AuditEntry",
    "Changed",
    "Expected",
    "GameRevision",
    "GameSummary",
    "RateView",
    "RevisionDetail",
    "SpawnerRevision",
    "SpawnerView",
    "apply",
    "audit",
    "clear_rate",
    "contents",
    "current",
    "delete_spawner",
    "export",
    "find_spawners",
    "game_revision",
    "game_revisions",
    "get_spawner",
    "list_games",
    "lookup",
    "numbered_export",
    "put_spawner",
    "rates",
    "renamed_to",
    "restore",
    "revisions",
    "rollback",
    "set_rate",
]
