"""Keep the latest position of each player."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "positions",
        sa.Column("instance_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("player", sa.Text(collation="C"), nullable=False),
        sa.Column("scene", sa.Text(collation="C"), nullable=False),
        sa.Column("cell_x", sa.BigInteger(), nullable=False),
        sa.Column("cell_y", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.LargeBinary(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("instance_id", "player", name=op.f("positions_pkey")),
    )
    op.create_index(
        op.f("positions_instance_id_scene_cell_x_cell_y_idx"),
        "positions",
        ["instance_id", "scene", "cell_x", "cell_y"],
    )
    # Room in each page, so that a player's next position can take the place of the last.
    op.execute("ALTER TABLE positions SET (fillfactor = 50)")
