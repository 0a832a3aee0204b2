"""Store the keys of rules with each revision of a spawner."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("spawner_revisions", sa.Column("rule_keys", sa.LargeBinary(), nullable=True))
