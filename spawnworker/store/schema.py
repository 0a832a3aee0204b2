"""Every table, on one `metadata`. A module that defines tables must be imported here."""

# ruff: noqa: F401
import spawnworker.store.audit
import spawnworker.store.catalog
import spawnworker.store.counts
import spawnworker.store.failures
import spawnworker.store.idempotency
import spawnworker.store.ledgers
import spawnworker.store.people
import spawnworker.store.pictures
import spawnworker.store.positions
import spawnworker.store.statistics
import spawnworker.store.webhooks
from spawnworker.store.tables import metadata

__all__ = ["metadata"]
