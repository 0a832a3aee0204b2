"""Stopped instances, which are kept for a while and can be revived.

A stop moves the instance's row and its shards' rows into one row of `stopped_instances`, out of
the way of ticks and calls. Its pages, history and feed are not touched until it is forgotten.
"""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from spawnworker.store.bulk import array, run
from spawnworker.store.database import NOW
from spawnworker.store.instances import NEXT_IDLE_AT, storable
from spawnworker.store.tables import SHARD_IDS_PER_INSTANCE


class Stopped(NamedTuple):
    id: int  # of the stop
    name: str
    started_at: int
    stopped_at: int
    stopped_by: str
    live: int


def put_aside(connection: Connection, ids: Collection[int], actor: str) -> None:
    """Stops these instances. It waits for the transactions that hold their shards."""
    query = f"""
        WITH gone AS (DELETE FROM instances WHERE id = ANY(%s::bigint[]) RETURNING *),
        own AS (
            DELETE FROM shards WHERE id = ANY(ARRAY(
                SELECT id FROM shards WHERE id = ANY(ARRAY(
                    SELECT id * {SHARD_IDS_PER_INSTANCE} + generate_series(0, shards - 1) FROM gone
                )) ORDER BY id FOR UPDATE
            )) RETURNING *
        )
        INSERT INTO stopped_instances
            (game_id, name, stopped_at, stopped_by, live, instance, shards)
        SELECT game_id, name, {NOW}, %s, packed.live, to_jsonb(gone), packed.shards
        FROM gone JOIN (
            SELECT instance_id AS id, sum(live) AS live, jsonb_agg(own) AS shards
            FROM own GROUP BY instance_id
        ) packed USING (id)
    """
    run(connection, query, [array(ids), actor])


def page(
    connection: Connection,
    game_id: int,
    kept_for: int,
    *,
    name: str | None = None,
    id: int | None = None,
    after: int | None = None,
    limit: int,
) -> list[Stopped]:
    """The latest first. `after` is the id of the last on the page before."""
    wanted: dict[str, list[object]] = {
        "game_id = %s": [game_id],
        f"stopped_at > (SELECT {NOW} - %s::bigint)": [kept_for],
    }
    if name is not None:
        wanted["name = %s"] = [storable(name)]
    if id is not None:
        wanted["id = %s"] = [id]
    if after is not None:
        wanted["id < %s"] = [after]
    query = f"""
        SELECT id, name, (instance->>'started_at')::bigint, stopped_at, stopped_by, live
        FROM stopped_instances WHERE {" AND ".join(wanted)}
        ORDER BY id DESC LIMIT %s
    """
    values = [value for each in wanted.values() for value in each]
    return [Stopped(*row) for row in run(connection, query, [*values, limit])]


def bring_back(connection: Connection, id: int) -> bool:
    """False if it is no longer kept, or an instance runs under its name."""
    query = """
        WITH kept AS (SELECT * FROM stopped_instances WHERE id = %s FOR UPDATE),
        revived AS (
            INSERT INTO instances
            SELECT own.* FROM kept, jsonb_populate_record(NULL::instances, instance) own
            ON CONFLICT DO NOTHING RETURNING id
        ),
        unpacked AS (
            INSERT INTO shards
            SELECT own.* FROM kept, revived,
                jsonb_populate_recordset(NULL::shards, kept.shards) own
        )
        DELETE FROM stopped_instances USING revived
        WHERE stopped_instances.id = (SELECT id FROM kept) RETURNING revived.id
    """
    if not (revived := run(connection, query, [id])):
        return False
    run(connection, f"UPDATE instances SET idle_at = {NEXT_IDLE_AT} WHERE id = %s", revived[0])
    # Its players get their time to be reported again, or what stands near them would despawn.
    run(connection, f"UPDATE positions SET seen_at = {NOW} WHERE instance_id = %s", revived[0])
    return True


def forget_older(connection: Connection, age: int, limit: int) -> bool:
    """Leaves their other rows to be pruned. Returns whether there may be more."""
    query = f"""
        WITH gone AS (
            DELETE FROM stopped_instances WHERE id = ANY(ARRAY(
                SELECT id FROM stopped_instances WHERE stopped_at <= (SELECT {NOW} - %s::bigint)
                ORDER BY stopped_at LIMIT %s FOR UPDATE SKIP LOCKED
            ))
            RETURNING (instance->>'id')::bigint AS id, (instance->>'shards')::int AS shards
        ),
        unplaced AS (DELETE FROM positions WHERE instance_id IN (SELECT id FROM gone)),
        noted AS (
            INSERT INTO stopped_shards
            SELECT id * {SHARD_IDS_PER_INSTANCE} + generate_series(0, shards - 1) FROM gone
        )
        SELECT count(*) FROM gone
    """
    return bool(run(connection, query, [age, limit])[0][0] == limit)
