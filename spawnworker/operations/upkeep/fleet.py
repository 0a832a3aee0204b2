"""Games and their instances at a glance: health, live objects and spawn rate."""

from dataclasses import dataclass

from sqlalchemy import Connection

from spawnworker.definition.model import World
from spawnworker.definition.revision import Revision
from spawnworker.engine.model.views import Gauge
from spawnworker.engine.queries.instance import RateInForce, current_rates, rates_in_force, view_of
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at, peek
from spawnworker.store import fleet, instances
from spawnworker.store.database import transaction
from spawnworker.store.fleet import InstanceRow, Totals
from spawnworker.store.instances import not_running

INSTANCES_PER_GAME = 8


@dataclass(frozen=True, slots=True)
class Listing:
    totals: Totals
    instances: list[InstanceRow]
    matching: int
    rates: dict[str, list[RateInForce]]  # by instance


@dataclass(frozen=True, slots=True)
class Overview:
    games: list[Totals]
    shown: list[Listing]  # one page of games, with their first instances


@dataclass(frozen=True, slots=True)
class Running:
    """An instance, with the definitions that it plays."""

    row: InstanceRow
    revision: Revision

    @property
    def world(self) -> World:
        return self.revision.worlds[self.row.version]


def overview(backend: Backend, offset: int, limit: int) -> Overview:
    with transaction(backend.db, snapshot=True) as connection:
        now = backend.now(connection)
        games = fleet.totals(connection, now)
        shown = [
            _listing(backend, connection, now, game, "", 0, INSTANCES_PER_GAME)
            for game in games[offset : offset + limit]
        ]
    return Overview(games, shown)


def listing(backend: Backend, game: str, search: str, offset: int, limit: int) -> Listing:
    with transaction(backend.db, snapshot=True) as connection:
        game_id, _ = backend.games.find(connection, game)
        now = backend.now(connection)
        [totals] = fleet.totals(connection, now, game_id)
        if not search.isprintable():  # no name holds such text, and PostgreSQL refuses some of it
            return Listing(totals, [], 0, {})
        return _listing(backend, connection, now, totals, search, offset, limit)


def _listing(
    backend: Backend,
    connection: Connection,
    now: int,
    game: Totals,
    search: str,
    offset: int,
    limit: int,
) -> Listing:
    rows, matching = fleet.page_of_instances(connection, now, game, search, offset, limit)
    if not rows:
        return Listing(game, rows, matching, {})
    _, revision = backend.games.find(connection, game.name)
    own = fleet.own_rates(connection, game.id, [row.name for row in rows])
    rates = {name: current_rates(own[name], revision.rates, now) for name in own}
    return Listing(game, rows, matching, rates)


def running(backend: Backend, game: str, instance: str) -> Running:
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision = backend.games.find(connection, game)
        now = backend.now(connection)
        row = instance.isprintable() and fleet.instance(connection, now, game_id, instance)
    if not row:
        raise not_running(game, instance)
    return Running(row, revision)


def rates(backend: Backend, game: str, instance: str) -> list[RateInForce]:
    with look_at(backend, game, instance) as (hand, now, _):
        return hand.step(now).look(rates_in_force)


def caps_in_game(backend: Backend, game: str) -> list[Gauge]:
    """The caps over all instances, as any of them sees them. None are shown while none runs."""
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision = backend.games.find(connection, game)
        if not any(cap.in_game for cap in revision.caps.values()):
            return []
        # Peeking does not count as a call, so it keeps no idle instance alive.
        some, now = peek(backend, connection, instances.page(connection, game_id, "", 1))
        gauges = some[0].step(now).look(view_of).caps if some else []
    return [gauge for gauge in gauges if gauge.limit in ("per_day", "total")]
