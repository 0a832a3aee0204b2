"""Label object pages with what they hold."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("pages", sa.Column("labels", sa.Text(collation="C"), nullable=True))
