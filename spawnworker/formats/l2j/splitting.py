"""Cutting a block into spawners, so that a small change to it touches few of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from spawnworker.definition.limits import CEILING
from spawnworker.formats.l2j.rows import SpawnRow
from spawnworker.formats.names import to_name

Part = tuple[
    tuple[str, ...], list[SpawnRow]
]  # The words that tell it from the others, and its rows.

_TILE_BITS = 15
_TILE_AT_ORIGIN = (20, 18)  # As L2J numbers its map.


def split(rows: list[SpawnRow]) -> Iterator[Part]:
    by_state = _grouped(rows, _state)
    for state, alike in by_state.items():
        words = (state,) if state and len(by_state) > 1 else ()
        yield from _under_ceiling(words, alike, _CUTS)


def position(row: SpawnRow) -> list[int] | None:
    return row.spots[0] if row.spots else row.ground.corner if row.ground else None


def _state(row: SpawnRow) -> str:
    """What all rows of a spawner share: when they are there, and whether they are enabled."""
    words = [row.period] if row.period else []
    if not (row.spots or row.ground):
        words.append("unplaced")
    elif row.switched_off_in is not None:
        words += [to_name(row.switched_off_in), "off"]
    return "-".join(filter(None, words))


def _tile(row: SpawnRow) -> str:
    if not (at := position(row)):
        return ""
    return "_".join(str((at[axis] >> _TILE_BITS) + _TILE_AT_ORIGIN[axis]) for axis in (0, 1))


def _quarter(bit: int, row: SpawnRow) -> str:
    x, y, *_ = position(row) or (0, 0)
    return "ns"[y >> bit & 1] + "we"[x >> bit & 1]


# By map tile, then by NPC, then by ever smaller quarters of the tile.
_CUTS: Sequence[Callable[[SpawnRow], str]] = (
    _tile,
    lambda row: str(row.npc),
    *(partial(_quarter, bit) for bit in reversed(range(_TILE_BITS))),
)


def _under_ceiling(
    words: tuple[str, ...], rows: list[SpawnRow], cuts: Sequence[Callable[[SpawnRow], str]]
) -> Iterator[Part]:
    if sum(row.count for row in rows) <= CEILING:
        yield words, rows
    elif len(cuts) <= _TILE_BITS and len({tuple((position(row) or ())[:2]) for row in rows}) == 1:
        for number, batch in enumerate(_batches(rows), 1):
            yield (*words, str(number)), batch
    else:
        for word, alike in sorted(_grouped(rows, cuts[0]).items()):
            yield from _under_ceiling((*words, word) if word else words, alike, cuts[1:])


def _batches(rows: list[SpawnRow]) -> Iterator[list[SpawnRow]]:
    """Rows of one NPC on one spot, filled up to the ceiling. A row may span several batches."""
    batch: list[SpawnRow] = []
    room = CEILING
    for row in sorted(rows, key=_apart_from_order):
        left = row.count
        while left:
            taken = min(left, room)
            batch.append(replace(row, count=taken))
            left, room = left - taken, room - taken
            if not room:
                yield batch
                batch, room = [], CEILING
    if batch:
        yield batch


def _apart_from_order(row: SpawnRow) -> tuple[int, str]:
    # AIData only ever gains settings from row to row, and an export needs it to stay that way.
    return len(row.props.get("ai_data", ())), repr((row.spots, row.heading, row.respawn, row.props))


def _grouped(rows: list[SpawnRow], key: Callable[[SpawnRow], str]) -> dict[str, list[SpawnRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
