"""Tie idempotency keys to one run of an instance."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("idempotency_keys", sa.Column("instance_id", sa.BigInteger(), nullable=True))
