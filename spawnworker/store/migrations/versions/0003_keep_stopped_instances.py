"""Keep stopped instances, note who started each, and give the deployment an identity."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "deployment",
        sa.Column("identity", sa.Text(), primary_key=True),
        sa.Column("attended_at", sa.BigInteger(), nullable=False),
    )
    op.execute("INSERT INTO deployment VALUES (gen_random_uuid(), 0)")
    op.create_table(
        "stopped_instances",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("game_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("stopped_at", sa.BigInteger(), nullable=False),
        sa.Column("stopped_by", sa.Text(), nullable=False),
        sa.Column("live", sa.BigInteger(), nullable=False),
        sa.Column("instance", JSONB(), nullable=False),
        sa.Column("shards", JSONB(), nullable=False),
    )
    for columns in (["game_id", "name"], ["game_id", "id"], ["stopped_at"]):
        op.create_index(f"stopped_instances_{'_'.join(columns)}_idx", "stopped_instances", columns)
    op.create_index(
        "audit_of_starts_and_stops",
        "audit",
        ["time"],
        postgresql_where=sa.text("action IN ('start', 'stop')"),
    )
    op.add_column("instances", sa.Column("started_by_token", sa.Integer()))
