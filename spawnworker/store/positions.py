"""Where players are: one row for each, which the next position overwrites."""

from collections.abc import Sequence
from itertools import product

import msgspec
import sqlalchemy as sa

from spawnworker.definition.geometry.nearby import Cell
from spawnworker.engine.context.players import CELLS, Players, Position
from spawnworker.engine.model.events import At
from spawnworker.store.bulk import array, columns, run
from spawnworker.store.tables import metadata

# A question about more cells than this reads the whole scene, once.
MOST_CELLS_READ = 400

# A player who stays in one cell changes no index. Nor is `seen_at` in one, for that reason.
positions = sa.Table(
    "positions",
    metadata,
    sa.Column("instance_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("player", sa.Text(collation="C"), primary_key=True),
    sa.Column("scene", sa.Text(collation="C"), nullable=False),
    sa.Column("cell_x", sa.BigInteger, nullable=False),
    sa.Column("cell_y", sa.BigInteger, nullable=False),
    sa.Column("at", sa.LargeBinary, nullable=False),
    sa.Column("seen_at", sa.BigInteger, nullable=False),
    sa.Index(None, "instance_id", "scene", "cell_x", "cell_y"),
)

_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(At).decode
_COLUMNS = "player, scene, at, seen_at"
_BY_PLAYER = f"""
    SELECT p.* FROM unnest(%s::text[]) wanted(id), LATERAL (
        SELECT {_COLUMNS} FROM positions
        WHERE instance_id = %s AND player = id COLLATE "C" LIMIT 1 {{lock}}
    ) p
"""
_ONE_ARRIVAL_AT_A_TIME = f"SELECT FROM pg_advisory_xact_lock({0x5370_506C}, %s::int)"
_IN_SCENE = f"SELECT {_COLUMNS} FROM positions WHERE instance_id = %s AND scene = %s"
_IN_CELLS = f"{_IN_SCENE} AND cell_x = ANY(%s::bigint[]) AND cell_y BETWEEN %s AND %s"
_WRITE = """
    INSERT INTO positions (instance_id, player, scene, cell_x, cell_y, at, seen_at)
    SELECT %s, * FROM unnest(
        %s::text[], %s::text[], %s::bigint[], %s::bigint[], %b::bytea[], %s::bigint[]
    )
    ON CONFLICT (instance_id, player) DO UPDATE SET
        scene = excluded.scene, cell_x = excluded.cell_x, cell_y = excluded.cell_y,
        at = excluded.at, seen_at = excluded.seen_at
"""


class StoredPlayers(Players):
    """Those of one step. Rows are read without a shard's lock, so any shard can ask who is near."""

    def __init__(self, connection: sa.Connection, instance_id: int, *, may_lock: bool) -> None:
        super().__init__()
        self._connection, self._instance_id, self._may_lock = connection, instance_id, may_lock
        self._changed: dict[str, Position | None] = {}
        self._scenes: set[str] = set()
        self._cells_read: set[tuple[str, Cell]] = set()

    def put(self, id: str, position: Position | None) -> None:
        super().put(id, position)
        self._changed[id] = position

    def read(self, ids: Sequence[str], to_change: bool) -> None:
        locks = to_change and self._may_lock
        # In order, since two servers may report the same players.
        if wanted := sorted(
            id for id in ids if id not in (self._changed if locks else self._known)
        ):
            query = _BY_PLAYER.format(lock="FOR NO KEY UPDATE" if locks else "")
            found = dict(self._select(query, [array(wanted), self._instance_id]))
            if locks and (new := [id for id in wanted if id not in found]):
                # They have no row to lock, and another server may be reporting them elsewhere.
                run(self._connection, _ONE_ARRIVAL_AT_A_TIME, [self._instance_id % 2**31])
                found |= self._select(query, [array(new), self._instance_id])
            for id in wanted:
                self._enter(id, found.get(id))

    def read_near(self, scene: str, ranges: Sequence[tuple[range, range]]) -> None:
        if sum(len(xs) * len(ys) for xs, ys in ranges) > MOST_CELLS_READ:
            self.read_scene(scene)
        for xs, ys in ranges if scene not in self._scenes else ():
            cells = {(scene, cell) for cell in product(xs, ys)}
            if not cells <= self._cells_read:
                self._cells_read |= cells
                values = [self._instance_id, scene, array(xs), ys[0], ys[-1]]
                for each in self._select(_IN_CELLS, values):
                    self.learn(*each)

    def read_scene(self, scene: str) -> None:
        if scene not in self._scenes:
            self._scenes.add(scene)
            for each in self._select(_IN_SCENE, [self._instance_id, scene]):
                self.learn(*each)

    def write(self) -> None:
        rows = [
            (id, each.scene, *CELLS.cell(each.at), _encode(each.at), each.seen_at)
            for id, each in sorted(self._changed.items())
            if each is not None
        ]
        if rows:
            run(self._connection, _WRITE, [self._instance_id, *columns(rows)])
        if gone := [id for id, each in self._changed.items() if each is None]:
            query = "DELETE FROM positions WHERE instance_id = %s AND player = ANY(%s::text[])"
            run(self._connection, query, [self._instance_id, array(gone)])

    def _select(self, query: str, values: list[object]) -> list[tuple[str, Position]]:
        rows = run(self._connection, query, values)
        return [(id, Position(scene, _decode(at), seen_at)) for id, scene, at, seen_at in rows]


def lapsed(connection: sa.Connection, before: int, limit: int) -> list[tuple[str, str, list[str]]]:
    """The game, the instance and the players, for running instances with some not seen since."""
    query = """
        SELECT g.name, i.name, array_agg(player) FROM (
            SELECT instance_id, player FROM positions
            WHERE seen_at < %s AND instance_id IN (SELECT id FROM instances) LIMIT %s
        ) p JOIN instances i ON i.id = instance_id JOIN games g ON g.id = i.game_id
        GROUP BY g.name, i.name
    """
    return run(connection, query, [before, limit])
