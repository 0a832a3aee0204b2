"""The tables of webhooks. A URL and a secret are kept as they are, since deliveries need them."""

import sqlalchemy as sa

from spawnworker.store.tables import metadata

webhooks = sa.Table(
    "webhooks",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("game_id", sa.ForeignKey("games.id", ondelete="CASCADE"), nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("secret", sa.Text, nullable=False),
    sa.Column("wanted", sa.LargeBinary, nullable=False),  # JSON: kinds, filters and format
    sa.Column("created_by", sa.Text, nullable=False),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    # Nothing is sent before then: it is backing off, or the holder of `lease` is at work.
    sa.Column("free_at", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("lease", sa.Text),
    # The id of a test message that is to go before all others.
    sa.Column("test", sa.Text),
    # Failed attempts in a row, and when the first of them was made.
    sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
    sa.Column("failing_since", sa.BigInteger),
    # When the latest event happened that will never be delivered.
    sa.Column("missed_at", sa.BigInteger),
)


def _of_a_webhook() -> list[sa.Column[int]]:
    return [
        sa.Column("webhook_id", sa.ForeignKey("webhooks.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    ]


# Where each webhook stands: the stretches of the feed that it has yet to send, in order.
backlog = sa.Table(
    "webhook_backlog",
    metadata,
    *_of_a_webhook(),
    sa.Column("written_at", sa.BigInteger, nullable=False, index=True),
    sa.Column("instance", sa.Text, nullable=False),
    sa.Column("shard_id", sa.BigInteger, nullable=False),
    sa.Column("first", sa.BigInteger, nullable=False),
    sa.Column("stop", sa.BigInteger, nullable=False),
    # In place of a stretch, an event that is in no feed.
    sa.Column("event", sa.LargeBinary),
)

deliveries = sa.Table(
    "webhook_deliveries",
    metadata,
    *_of_a_webhook(),
    sa.Column("time", sa.BigInteger, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("instance", sa.Text),
    sa.Column("status", sa.SmallInteger),
    sa.Column("error", sa.Text),
    sa.Column("milliseconds", sa.Integer, nullable=False),
)
