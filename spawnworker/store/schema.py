"""Every table, on one `metadata`. A module that defines tables must be imported here."""

from spawnworker.store.tables import metadata

__all__ = ["metadata"]
