"""Idle time counts only while a call could have been answered.

Web processes show that it could, by attending twice a second. An instance is idle only as of the
last attendance, and the first one after a gap gives the gap back to every instance. The
same goes for the positions of players.
"""

from sqlalchemy import Connection, Engine

from spawnworker.store.bulk import run
from spawnworker.store.database import NOW, ask
from spawnworker.store.instances import NEXT_IDLE_AT

ATTENDANCE_INTERVAL = 500
_OUTAGE = 3 * ATTENDANCE_INTERVAL
# Clients back off during an outage, so they get this much more to come back.
_GRACE = 30_000

# One statement, so that a process that freezes holds no lock. With nothing that may idle or lapse,
# or if another process has just attended, it writes nothing. Reports lock their instance before
# their players, and counting `given_back` makes it keep that order.
_ATTEND = f"""
    WITH absence AS (
        SELECT {NOW} - attended_at AS gap FROM deployment
        WHERE abs({NOW} - attended_at) > {ATTENDANCE_INTERVAL // 2}
          AND ((SELECT min(idle_at) FROM instances) IS NOT NULL OR EXISTS (SELECT FROM positions))
        FOR UPDATE SKIP LOCKED
    ),
    given_back AS (
        UPDATE instances SET idle_at = least(idle_at + gap + {_GRACE}, {NEXT_IDLE_AT})
        FROM absence WHERE gap > {_OUTAGE} AND idle_at IS NOT NULL RETURNING id
    ),
    positions_kept AS (
        UPDATE positions SET seen_at = least(seen_at + gap + {_GRACE}, {NOW}) FROM absence
        WHERE gap > {_OUTAGE} AND positions.ctid = ANY(ARRAY(
            SELECT ctid FROM positions
            WHERE (SELECT gap FROM absence) > {_OUTAGE} AND (SELECT count(*) FROM given_back) >= 0
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    )
    UPDATE deployment SET attended_at = attended_at + gap FROM absence
"""


def attend(engine: Engine) -> None:
    ask(engine, _ATTEND)


def attended_until(connection: Connection) -> int:
    return int(run(connection, f"SELECT least(attended_at, {NOW}) FROM deployment", [])[0][0])


def lock_idle(connection: Connection, limit: int) -> list[tuple[int, int, str]]:
    """The id, game and name of instances that nobody has called for too long."""
    query = f"""
        SELECT id, game_id, name FROM instances
        WHERE idle_at <= (SELECT least(attended_at, {NOW}) FROM deployment)
        ORDER BY idle_at LIMIT %s FOR UPDATE SKIP LOCKED
    """
    return run(connection, query, [limit])
