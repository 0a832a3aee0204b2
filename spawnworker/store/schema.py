"""Every table, on one `metadata`. A module that defines tables must be imported here."""

import spawnworker.store.audit
import spawnworker.store.catalog
import spawnworker.store.failures
import spawnworker.store.idempotency
import spawnworker.store.people  # noqa: F401
from spawnworker.store.tables import metadata

__all__ = ["metadata"]
