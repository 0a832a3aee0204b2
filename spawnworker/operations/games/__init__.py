"""Saving games and reading them back: files, single spawners, their history, and rates."""

from spawnworker.operations.games.files import GameSummary, apply, export, list_games
from spawnworker.operations.games.history import SpawnerRevision, audit, restore, revisions
from spawnworker.operations.games.rates import RateView, clear_rate, rates, set_rate
from spawnworker.operations.games.saving import Applied, Changed, SpawnerView, current
from spawnworker.operations.games.spawners import (
    contents,
    delete_spawner,
    find_spawners,
    get_spawner,
    lookup,
    put_spawner,
)
from spawnworker.store.audit import AuditEntry

__all__ = [
    "Applied",
    "AuditEntry",
    "Changed",
    "GameSummary",
    "RateView",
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
    "get_spawner",
    "list_games",
    "lookup",
    "put_spawner",
    "rates",
    "restore",
    "revisions",
    "set_rate",
]
