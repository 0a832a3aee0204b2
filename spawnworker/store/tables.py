"""The tables that hold running instances. Integer times are milliseconds since 1970 UTC.

Pages, history and feed have no foreign keys: checking them would cost as much as the writes.
Every write to them holds the lock of the shard's row instead.
"""

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

SHARD_IDS_PER_INSTANCE = 64

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
    }
)


def shard_id(instance_id: int, number: int) -> int:
    return instance_id * SHARD_IDS_PER_INSTANCE + number


instances = Table(
    "instances",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("game_id", Integer, ForeignKey("games.id"), nullable=False),
    Column("name", Text(collation="C"), nullable=False),
    Column("shards", SmallInteger, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("idle_timeout", BigInteger),
    # When it is stopped unless somebody calls it first.
    Column("idle_at", BigInteger),
    # The API token that started it, if one did.
    Column("started_by_token", Integer),
    UniqueConstraint("game_id", "name"),
    Index(None, "idle_at", postgresql_where=text("idle_at IS NOT NULL")),
)

shards = Table(
    "shards",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("game_id", Integer, nullable=False),
    Column("instance_id", BigInteger, nullable=False),
    Column("number", SmallInteger, nullable=False),
    Column("format", SmallInteger, nullable=False),
    # The game revision that it has caught up with, and the world version that it plays.
    Column("revision", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("due_at", BigInteger),
    Column("worked_at", BigInteger, nullable=False),
    # Set when the shard as a whole failed: it is left alone until then.
    Column("retry_at", BigInteger),
    Column("error", Text),
    Column("live", Integer, nullable=False),
    # Objects a minute as of worked_at. It fades by a factor of e each minute.
    Column("spawn_rate", Float, nullable=False),
    # How many events it has ever written, and the tag of the row that holds the last.
    Column("feed_end", BigInteger, nullable=False),
    Column("feed_tag", BigInteger, nullable=False),
    Column("head", LargeBinary, nullable=False),
    Index(None, "due_at", postgresql_where=text("due_at IS NOT NULL")),
    Index(None, "game_id", "revision"),
)

pages = Table(
    "pages",
    metadata,
    Column("shard_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", Text(collation="C"), primary_key=True),
    Column("due_at", BigInteger),
    Column("body", LargeBinary, nullable=False),
    # What an object page holds, for filtered snapshots. See `objects`.
    Column("labels", Text(collation="C")),
    Index(None, "shard_id", "due_at", postgresql_where=text("due_at IS NOT NULL")),
)

# Object pages whose objects are all gone.
history = Table(
    "history",
    metadata,
    Column("shard_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", Text(collation="C"), primary_key=True),
    Column(
        "written_at",
        DateTime(timezone=True),
        primary_key=True,
        server_default=func.statement_timestamp(),
    ),
    Column("body", LargeBinary, nullable=False),
    Index(None, "written_at"),
)

# A row holds the shard's events number `first` to `first + count - 1`, as JSON Lines.
feed = Table(
    "feed",
    metadata,
    Column("shard_id", BigInteger, primary_key=True, autoincrement=False),
    Column("first", BigInteger, primary_key=True, autoincrement=False),
    Column("count", Integer, nullable=False),
    Column("tag", BigInteger, nullable=False),
    Column("previous_tag", BigInteger, nullable=False),
    Column(
        "written_at",
        DateTime(timezone=True),
        nullable=False,
        server_default=func.statement_timestamp(),
    ),
    Column("body", LargeBinary, nullable=False),
    Index(None, "written_at"),
)

# Instances that can still be revived. Their pages, history and feed stay where they were.
stopped_instances = Table(
    "stopped_instances",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("game_id", Integer, nullable=False),
    Column("name", Text(collation="C"), nullable=False),
    Column("stopped_at", BigInteger, nullable=False),
    Column("stopped_by", Text, nullable=False),
    Column("live", BigInteger, nullable=False),
    # Its rows of `instances` and `shards`. A column that is added to those later comes back null.
    Column("instance", JSONB, nullable=False),
    Column("shards", JSONB, nullable=False),
    Index(None, "game_id", "name"),
    Index(None, "game_id", "id"),
    Index(None, "stopped_at"),
)

# Shards of instances that are no longer kept, whose pages, history and feed are to be deleted.
stopped_shards = Table(
    "stopped_shards",
    metadata,
    Column("shard_id", BigInteger, primary_key=True, autoincrement=False),
)

# One row, about the deployment as a whole.
deployment = Table(
    "deployment",
    metadata,
    # Random. With the database's name, it keeps this fleet apart from others in Redis.
    Column("identity", Text, primary_key=True),
    # When a web process last showed that it could answer calls.
    Column("attended_at", BigInteger, nullable=False),
)
