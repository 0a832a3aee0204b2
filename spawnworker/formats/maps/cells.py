"""What a spreadsheet's cells mean: numbers in either notation, and text that must stay text."""

import re
from collections.abc import Iterable

from spawnworker.definition.values import Json
from spawnworker.definition.wording import show
from spawnworker.formats.maps.markers import tidy
from spawnworker.formats.markup import scalar

_GROUPING = re.compile("(?<=[0-9])[ \u00a0\u202f'\u2019](?=[0-9]{3}(?![0-9]))")
_USUAL = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[0-9]{{1,20}}|[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}}){{1,6}}|(?=[{mark}][0-9]))"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_ACTIVE = tuple("=+-@\t\r'")
_LOOKS_NUMERIC = re.compile("[0-9.,][-0-9.,:/eE+]*")


class Notation:
    """One file's way of writing numbers, learnt from those that can be read only one way."""

    def __init__(self, numbers: Iterable[str], props: Iterable[str], delimiter: str) -> None:
        marks = _marks_in(numbers)
        # Where commas part the cells, a prop such as "1,2" is likelier a list than a number.
        self._marks = marks if marks or delimiter == "," else _marks_in(props)

    def number(self, cell: str, *, below_1000: bool = False) -> float:
        if _USUAL.fullmatch(cell) and "," not in self._marks:  # Nearly all of a file is this.
            number = float(cell)
            return int(number) if number.is_integer() else number
        text = _plain(cell)
        readings = _readings(text)
        if not readings:
            raise ValueError(f"must be a number, not {show(cell)}")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        mark = "," if "," in text else "."
        if below_1000 or self._marks == {mark} or (mark == "." and not self._marks):
            return readings[mark]
        small, large = sorted(readings.values(), key=abs)
        raise ValueError(
            f"{show(cell)} may mean {small} or {large}: "
            "write all numbers with a decimal point, and with no separator of thousands"
        )

    def prop(self, cell: str) -> Json:
        if (text := as_text(cell)) != cell:
            return text
        if self._marks == {","} and "," in cell and "," in (readings := _readings(cell)):
            return readings[","]
        return tidy(scalar(cell))


def _plain(cell: str) -> str:
    return _GROUPING.sub("", cell.removeprefix("'").replace("\u2212", "-"))


def _readings(text: str) -> dict[str, float]:
    """The number that the text is with each decimal mark."""
    return {
        mark: tidy(float(text.replace(other, "").replace(mark, ".")))
        for mark, other in (".,", ",.")
        if _NUMBER[mark].fullmatch(text)
    }


def _marks_in(cells: Iterable[str]) -> set[str]:
    marks: set[str] = set()
    for cell in cells:
        if ("," in cell and "," not in marks) or ("." in cell and "." not in marks):
            readings = _readings(_plain(cell))
            marks |= readings.keys() if len(readings) == 1 else set()
    return marks


def guarded(text: str) -> str:
    """The cell that a spreadsheet shows as this text, and neither runs nor takes for a number."""
    return f"'{text}" if _needs_guard(text) else text


def as_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def _needs_guard(text: str) -> bool:
    is_flag = text.lower() in ("true", "false")
    return is_flag or text.startswith(_ACTIVE) or bool(_LOOKS_NUMERIC.fullmatch(text))
