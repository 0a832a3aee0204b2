"""Adding ledgers to the tables of statistics."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import add

from sqlalchemy import Connection

from spawnworker.definition.times import DAY, HOUR, MINUTE
from spawnworker.operations.statistics.grid import Grid
from spawnworker.operations.statistics.retention import floor
from spawnworker.store import statistics
from spawnworker.store.ledgers import Noted

# By spawner, type, scene and place, the numbers that `statistics.COUNTS` names.
Counts = dict[tuple[str, str, str, str], list[int]]
Shifts = list[tuple[int, str, int]]

MOST_KEY_BYTES = 2_600


def fold(connection: Connection, batch: Sequence[Noted]) -> None:
    _fold_counts(connection, batch)
    _fold_takings(connection, batch)
    _fold_draws(connection, batch)
    _fold_shifts(connection, batch)
    _fold_activity(connection, batch)


def _fold_counts(connection: Connection, batch: Sequence[Noted]) -> None:
    by_instance: defaultdict[tuple[int, int, str], Counts] = defaultdict(dict)
    for game_id, _, _, step in batch:
        hour = next_hour = 0
        for time, spawner, type, scene, place, what, number, life in step.ledger.counts:
            if not hour <= time < next_hour:
                hour, next_hour = floor(time, HOUR), floor(time, HOUR) + HOUR
                counts = by_instance[game_id, hour, step.instance]
            numbers = counts.setdefault((spawner, type, scene, place), [0, 0, 0, 0, 0, 0])
            numbers[what] += number
            numbers[-1] += life

    alike: defaultdict[tuple[int, int], defaultdict[tuple[str, ...], list[list[int]]]]
    alike = defaultdict(lambda: defaultdict(list))
    for (game_id, hour, _), counts in by_instance.items():
        of_hour = alike[game_id, hour]
        for key, numbers in counts.items():
            of_hour[key].append(numbers)
    hours, days = defaultdict(list), defaultdict(list)
    for (game_id, hour), of_hour in alike.items():
        for names, parts in of_hour.items():
            hours[game_id, hour, *_indexable(names)].append(total := summed(parts))
            days[game_id, floor(hour, DAY), *names[:2]].append(total)

    for table, rows in ((statistics.hours, hours), (statistics.days, days)):
        statistics.add(connection, table, {key: summed(parts) for key, parts in rows.items()})
    statistics.merge(connection, statistics.by_instance, by_instance, Counts, _absorb)


def _indexable(names: tuple[str, ...]) -> tuple[str, ...]:
    """Four of the longest names in four-byte letters overflow an index, so the place is cut."""
    if len("".join(names).encode()) <= MOST_KEY_BYTES:
        return names
    return *names[:3], names[3][:40] + "…"


def summed(parts: Sequence[Sequence[int]]) -> list[int]:
    return [sum(column) for column in zip(*parts, strict=True)]


def _absorb(stored: Counts, new: Counts) -> None:
    for key, numbers in new.items():
        stored[key] = list(map(add, stored[key], numbers)) if key in stored else numbers


def _fold_takings(connection: Connection, batch: Sequence[Noted]) -> None:
    grids: defaultdict[tuple[int, int, str], Grid] = defaultdict(Grid)
    for game_id, _, _, step in batch:
        for time, scene, type, at in step.ledger.takings:
            grids[game_id, floor(time, DAY), scene].add(type, at)
    for grid in grids.values():
        grid.bound()
    statistics.merge(connection, statistics.heat, grids, Grid, Grid.absorb)


def _fold_draws(connection: Connection, batch: Sequence[Noted]) -> None:
    by_day: defaultdict[tuple[int, int], Counter[tuple[str, int, int]]] = defaultdict(Counter)
    for game_id, _, _, step in batch:
        if step.ledger.draws:
            by_day[game_id, floor(step.time, DAY)].update(step.ledger.draws)
    rows = {(*day, *draw): [n] for day, drawn in by_day.items() for draw, n in drawn.items()}
    statistics.add(connection, statistics.draws, rows)


def _fold_shifts(connection: Connection, batch: Sequence[Noted]) -> None:
    by_instance: defaultdict[int, Shifts] = defaultdict(list)
    for *_, step in batch:
        by_instance[step.instance_id] += step.ledger.shifts
    rows = [(id, each[-1][0], statistics.pack(each)) for id, each in by_instance.items() if each]
    statistics.append_shifts(connection, rows)


def _fold_activity(connection: Connection, batch: Sequence[Noted]) -> None:
    minutes: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0, 0, 0])
    for game_id, _, _, step in batch:
        spawned, errors, steps, lateness, worst = row = minutes[game_id, floor(step.time, MINUTE)]
        row[:2] = spawned + step.spawned, errors + len(step.ledger.failures)
        if step.lateness is not None:
            row[2:] = steps + 1, lateness + step.lateness, max(worst, step.lateness)
    statistics.add(connection, statistics.minutes, minutes)
