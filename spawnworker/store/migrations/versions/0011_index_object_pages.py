"""Index object pages by their labels."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_index(
        "pages_labels_idx",
        "pages",
        [sa.text("string_to_array(labels, ' '::text)")],
        postgresql_using="gin",
        postgresql_where=sa.text("labels <> ''"),
        postgresql_with={"gin_pending_list_limit": 64},
    )
    op.create_index(
        "pages_unlabelled_idx",
        "pages",
        ["shard_id"],
        postgresql_where=sa.text("labels IS NULL AND key < 'p'"),
    )
