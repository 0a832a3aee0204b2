"""The rows of a CSV file, as people and their spreadsheets save it."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.reading import decode
from spawnworker.definition.values import Document
from spawnworker.definition.wording import counted, show
from spawnworker.formats.maps.cells import Notation, as_text
from spawnworker.formats.maps.extras import EXTRAS, add_extras
from spawnworker.formats.maps.markers import MapFile, Marker, describe, split_tags
from spawnworker.formats.maps.spelling import circle_of

Row = dict[str, str]  # the cells that are not empty, by column

AXES = {False: ("x", "y", "z"), True: ("lat", "lon")}  # by whether the world is geo
_MEASURES = ("radius", "heading", "weight")
_OTHER_SPELLINGS = {"latitude": "lat", "longitude": "lon", "lng": "lon", "long": "lon"}
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
_RANGE = re.compile(r"(-?[0-9.,]+)\s*[-\u2013]\s*(-?[0-9.,]+)")

csv.field_size_limit(MOST_FILE_BYTES)


def own_columns(geo: bool) -> tuple[str, ...]:
    """Those that are not props, in the order of an export."""
    return ("id", "name", *AXES[geo], *_MEASURES, "tags", EXTRAS)


def column_name(cell: str) -> str:
    name = as_text(cell.strip()).lower()
    return _OTHER_SPELLINGS.get(name, name)


def read_spreadsheet(file: MapFile) -> Iterator[Marker]:
    lines = io.StringIO(decode(file.data, file.name, "; save it as CSV UTF-8"), newline="")
    header_line, delimiter, columns = _header(lines, file)
    rows = list(_rows(lines, header_line, delimiter, columns, file))
    if rows and _TOTAL.fullmatch(next(iter(rows[-1][1].values()), "")):
        file.remark("passed over the totals", rows.pop()[0])
    own, numeric = own_columns(file.geo), (*AXES[file.geo], *_MEASURES)
    notation = Notation(
        (row[key] for _, row in rows for key in numeric if key in row),
        (cell for _, row in rows for key, cell in row.items() if key not in own),
        delimiter,
    )
    for marker, row in rows:
        try:
            props = {key: notation.prop(cell) for key, cell in row.items() if key not in own}
            if _fill(marker, row, props, notation, file):
                yield marker
        except ValueError as error:
            file.error(marker, str(error))


def _header(lines: Iterator[str], file: MapFile) -> tuple[int, str, list[str]]:
    """The first line that names both axes: its number, its delimiter and its columns."""
    wanted, other = set(AXES[file.geo][:2]), set(AXES[not file.geo][:2])
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = list(map(column_name, cells))
            if wanted.issubset(columns):
                for name, uses in Counter(filter(None, columns)).items():
                    if uses > 1:
                        raise file.refusal(f"the column {show(name)} is there twice", number)
                return number, delimiter, columns
            if other.issubset(columns):
                advice = "it needs lat and lon" if file.geo else "set coordinates: geo"
                world = "geo" if file.geo else "flat"
                found = " and ".join(AXES[not file.geo][:2])
                raise file.refusal(f"it has {found}, but the world is {world}: {advice}", number)
    raise file.refusal(f"no header names the columns {' and '.join(AXES[file.geo][:2])}", 1)


def _rows(
    lines: Iterator[str], header_line: int, delimiter: str, columns: list[str], file: MapFile
) -> Iterator[tuple[Marker, Row]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    axis = columns.index(AXES[file.geo][0])
    line = header_line + 1
    try:
        for written in reader:
            marker, line = Marker("", line), header_line + reader.line_num + 1
            cells = [cell.strip() for cell in written]
            if len(cells) > axis and column_name(cells[axis]) == columns[axis]:
                continue  # The header again, where two lists were joined.
            if any(cells[len(columns) :]):
                advice = f"put a cell that holds {show(delimiter)} in quotes"
                found = counted(len(cells), "cell")
                file.error(marker, f"{found} stand under {len(columns)} columns: {advice}")
            elif row := {key: cell for key, cell in zip(columns, cells, strict=False) if cell}:
                if row.pop("", None):
                    file.remark("passed over cells under no header", marker)
                yield marker, row
    except csv.Error:
        text = "a quote is not closed, or text follows it; write a quote inside a cell twice"
        raise file.refusal(text, line) from None


def _fill(marker: Marker, row: Row, props: Document, notation: Notation, file: MapFile) -> bool:
    """Whether the row makes a place."""
    axes = [axis for axis in AXES[file.geo] if axis in row]
    if not axes and EXTRAS not in row:
        file.remark("passed over rows without a position", marker)
        return False
    own_id, name = as_text(row.get("id", "")), as_text(row.get("name", ""))
    marker.text, marker.is_id = own_id or name, bool(own_id)
    place = marker.place
    if own_id and name:
        place["name"] = name

    numbers = {key: _number(key, row[key], notation) for key in (*axes, *_MEASURES) if key in row}
    if axes:
        for axis in AXES[file.geo][:2]:
            if axis not in row:
                raise ValueError(f"{axis} is empty")
        point = {axis: numbers[axis] for axis in axes}
        place["area"] = {"at": point if file.geo else list(point.values())}
        if "radius" in numbers:
            place["area"]["radius"] = numbers["radius"]
    place |= {key: numbers[key] for key in ("heading", "weight") if key in numbers}
    describe(marker, split_tags(as_text(row.get("tags", ""))), props)

    if EXTRAS in row:
        try:
            extras = json.loads(row[EXTRAS])
        except (ValueError, RecursionError):
            extras = None
        if not add_extras(marker, extras, lambda exact: circle_of(exact) == place.get("area")):
            raise ValueError(
                f"the position was changed, but the shape in the column {EXTRAS} was not: "
                "change both, or take its area out of that column"
            )
    return True


def _number(key: str, cell: str, notation: Notation) -> float | str:
    try:
        if key in ("radius", "heading") and (ends := _RANGE.fullmatch(as_text(cell))):
            return "-".join(str(notation.number(end)) for end in ends.groups())
        return notation.number(cell, below_1000=key in AXES[True])
    except ValueError as error:
        raise ValueError(f"{key} {error}") from None
