"""Run by Alembic, inside the transaction that its caller has opened."""

from alembic import context

import spawnworker.store.pruning  # noqa: F401 (it declares an index)
from spawnworker.store.migrate import VERSION_TABLE
from spawnworker.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    compare_server_default=True,
)
context.run_migrations()
