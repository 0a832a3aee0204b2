"""What an import has to tell: its errors, all at once, or the game and how it came about."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import msgspec

from spawnworker.definition import Document, Problem, check_document
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.problems import Path, leads
from spawnworker.definition.values import Json
from spawnworker.definition.wording import counted
from spawnworker.errors import Invalid

Progress = Callable[[int, int], object]  # Called with the files done and their total.
Kind = Literal["repaired", "disabled", "kept in props", "left out", "passed over", "note"]


class Origin(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Remark(NamedTuple):
    """Something that did not stop the import, but that its user should know."""

    kind: Kind
    file: str
    line: int | None
    text: str

    def __str__(self) -> str:
        return f"{Origin(self.file, self.line)}: {self.kind}: {self.text}"


@dataclass(frozen=True)
class Imported:
    document: Document
    summary: list[str]
    remarks: list[Remark]


class FormatError(Invalid):
    """Files could not be imported, or a game could not be exported."""

    def __init__(self, heading: str, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join([heading, *map(str, self.problems)]))


@dataclass
class Account:
    problems: list[Problem] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    _unknown: set[str] = field(default_factory=set)

    def error(self, origin: Origin, text: str) -> None:
        self.problems.append(Problem(origin.file, origin.line, (), text))

    def remark(self, kind: Kind, origin: Origin, text: str) -> None:
        self.remarks.append(Remark(kind, origin.file, origin.line, text))

    def unknown(self, origin: Origin, what: str) -> None:
        """Mention an unknown attribute or element where it first occurs, as it may be a typo."""
        if what not in self._unknown:
            self._unknown.add(what)
            self.remark("kept in props", origin, f"{what} is unknown, here and wherever it recurs")

    def stop_on_errors(self) -> None:
        if problems := sorted(dict.fromkeys(self.problems), key=_position):
            heading = f"nothing was imported, because of {counted(len(problems), 'error')}:"
            raise FormatError(heading, problems)

    def nothing_found(self, what: str) -> FormatError:
        """`what` ends the sentence "No file ..."."""
        problems = [Problem(each.file, each.line, (), each.text) for each in self.remarks]
        return FormatError(f"nothing was imported, because no file {what}.", problems)

    def close(
        self, document: Document, summary: list[str], origins: Mapping[Path, Origin]
    ) -> Imported:
        """Check the game. `origins` says where its parts came from, by their paths in it."""
        self.stop_on_errors()
        for problem in check_document(document).errors:
            file, line = next(
                (origins[at] for at in leads(problem.path) if at in origins), (None, None)
            )
            self.problems.append(replace(problem, file=file, line=line))
        self.stop_on_errors()
        return Imported(document, summary, sorted(self.remarks, key=_position))


class SizeBudget:
    """An import repeats parts of its files, so a small one could ask for a huge game."""

    def __init__(self, account: Account) -> None:
        self._account, self._left = account, MOST_FILE_BYTES

    def take(self, origin: Origin, value: Json, copies: int = 1) -> None:
        self._left -= len(msgspec.json.encode(value)) * copies
        if self._left < 0:
            self._account.error(origin, f"the game would grow past {MOST_FILE_BYTES >> 20} MB here")
            self._account.stop_on_errors()


def _position(entry: Problem | Remark) -> tuple[str, int]:
    return entry.file or "", entry.line or 0
