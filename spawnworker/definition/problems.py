"""What checking a game file finds: errors, which stop it, and warnings, which don't."""

from collections.abc import Iterable
from dataclasses import dataclass

from spawnworker.definition.limits import MOST_ERRORS, MOST_NAME_LENGTH
from spawnworker.definition.wording import show
from spawnworker.errors import Invalid, TooLarge

# The keys and list indexes that lead to a value in a document.
Path = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Problem:
    file: str | None
    line: int | None
    path: Path
    text: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return ": ".join(filter(None, (place, spell_path(self.path), self.text)))

    def as_json(self) -> dict[str, str | int | None]:
        path = spell_path(self.path)
        return {"file": self.file, "line": self.line, "path": path, "text": self.text}


@dataclass(frozen=True, slots=True)
class Caution:
    code: str
    spawner: str
    text: str

    def __str__(self) -> str:
        return f"{self.spawner}: {self.text} [{self.code}]"


class InvalidGame(Invalid):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class OversizedGame(InvalidGame, TooLarge):
    """The file is too large to be looked at."""


class Findings:
    """Collects the errors of one document, up to a limit."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._broken: set[Path] = set()
        self._around_broken: set[Path] = set()
        self._as_written: dict[Path, str | int] = {}

    @property
    def full(self) -> bool:
        return len(self.problems) > MOST_ERRORS

    def add(self, path: Path, text: str, *relies_on: Path) -> None:
        """Records an error, unless it may only follow from a part that could not be read."""
        if self.wanted(path, *relies_on):
            if len(self.problems) == MOST_ERRORS:
                path, text = (), f"there are more errors than these {MOST_ERRORS:,}"
            steps = (self._as_written.get(path[: at + 1], step) for at, step in enumerate(path))
            self.problems.append(Problem(None, None, tuple(steps), text))

    def wanted(self, path: Path, *relies_on: Path) -> bool:
        if self.full or not self._around_broken.isdisjoint(relies_on):
            return False
        return self._broken.isdisjoint(part for each in (path, *relies_on) for part in leads(each))

    def misspelled(self, path: Path, meant: str) -> None:
        """Checks go on under the key that was meant, but errors name the one in the file."""
        self._as_written[*path[:-1], meant] = path[-1]

    def unreadable(self, path: Path) -> None:
        self._broken.add(path)
        self._around_broken.update(leads(path))


def leads(path: Path) -> list[Path]:
    """The path itself, then each shorter one that leads to it."""
    return [path[:length] for length in range(len(path), -1, -1)]


def spell_path(path: Path) -> str:
    """Such as `spawners.coins.rules[0].count`."""
    return "".join(map(_spell_step, path)).removeprefix(".")


def _spell_step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    plain = step.isprintable() and 0 < len(step) <= MOST_NAME_LENGTH
    return f".{step if plain else show(step)}"
