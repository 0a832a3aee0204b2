"""Let a token be narrowed to some instances."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("tokens", sa.Column("instances", sa.Text(), nullable=True))
