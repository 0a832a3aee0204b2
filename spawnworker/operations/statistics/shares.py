"""What each table has drawn, beside its exact odds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log

import sqlalchemy as sa
from msgspec import Struct

from spawnworker.definition.model import Entry, Kits
from spawnworker.definition.revision import reach
from spawnworker.definition.times import DAY
from spawnworker.engine.rules.fingerprints import entry_label, is_conditional, table_fingerprint
from spawnworker.operations.backend import Backend
from spawnworker.operations.statistics.retention import floor
from spawnworker.store.database import transaction
from spawnworker.store.statistics import draws

# The chance that sound tables have any entry flagged in one answer, at most.
FALSE_ALARMS = 0.001


class EntryShare(Struct):
    """A `conditional` entry is out of the draw at times, so its share is never `suspicious`."""

    label: str
    odds: float
    drawn: int
    conditional: bool
    suspicious: bool = False


class TableShares(Struct):
    spawner: str
    draws: int
    entries: list[EntryShare]


class Shares(Struct):
    """Each table as it is now: draws from before a change to its entries are left out."""

    tables: list[TableShares]


def shares(backend: Backend, game: str, start: int = 0, spawner: str | None = None) -> Shares:
    """From the day of `start`, in all instances. Suspicious tables come first, then the busiest."""
    keys = draws.c.spawner, draws.c.fingerprint, draws.c.entry
    query = sa.select(*keys, sa.func.sum(draws.c.drawn)).group_by(*keys)
    query = query.where(draws.c.start >= floor(start, DAY))
    if spawner is not None:
        query = query.where(draws.c.spawner == spawner)
    drawn: defaultdict[str, defaultdict[int, Counter[int]]]
    drawn = defaultdict(lambda: defaultdict(Counter))
    with transaction(backend.db, snapshot=True) as connection:
        game_id, revision = backend.games.find(connection, game)
        for name, table, entry, n in connection.execute(query.where(draws.c.game_id == game_id)):
            drawn[name][table][entry] = int(n)

    tables = []
    for name in drawn.keys() & revision.named.keys():
        for rule in reach(revision.named[name].spawner.rules, revision.kits):
            if rule.pick and (counts := drawn[name].pop(table_fingerprint(rule), None)):
                entries = list(_entries(rule.pick, revision.kits, counts))
                tables.append(TableShares(name, counts.total(), entries))
    tested = sum(len(table.entries) for table in tables)
    for table in tables:
        flag(table.entries, FALSE_ALARMS / tested)
    tables.sort(key=lambda t: (not any(e.suspicious for e in t.entries), -t.draws, t.spawner))
    return Shares(tables)


def _entries(entries: Sequence[Entry], kits: Kits, counts: Counter[int]) -> Iterator[EntryShare]:
    total = sum(entry.weight for entry in entries)
    for index, entry in enumerate(entries):
        if entry.weight > 0:
            conditional = any(map(is_conditional, reach([entry], kits)))
            yield EntryShare(entry_label(entry), entry.weight / total, counts[index], conditional)


def flag(entries: Sequence[EntryShare], risk: float) -> None:
    """Compares the entries that are always in the draw with each other."""
    steady = [entry for entry in entries if not entry.conditional]
    drawn, odds = sum(entry.drawn for entry in steady), sum(entry.odds for entry in steady)
    for entry in steady:
        chance = entry.odds / odds
        surprise = _surprise(entry.drawn, drawn * chance)
        surprise += _surprise(drawn - entry.drawn, drawn * (1 - chance))
        # Chernoff's bound on both tails, which holds for rare entries and few draws too.
        entry.suspicious = surprise > log(2 / risk)


def _surprise(seen: int, expected: float) -> float:
    return seen * log(seen / max(expected, 1e-300)) if seen else 0
