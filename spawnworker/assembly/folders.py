"""Where the files that a game refers to are found."""

import errno
import glob
import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

from spawnworker.definition.limits import MOST_FILE_BYTES


class Folder(ABC):
    """Each path is relative to `beside`, the name of the file that holds it."""

    @abstractmethod
    def find(self, pattern: str, beside: str) -> list[str]:
        """The names of the file at this path or, failing that, of those that match it."""

    @abstractmethod
    def read(self, name: str) -> bytes:
        """Raises OSError. A file that is too large comes back just long enough to be refused."""

    @abstractmethod
    def locate(self, path: str, beside: str) -> str:
        """The name that a path stands for, whether or not there is such a file."""

    def identity(self, name: str) -> str:
        """The same for two names of one file."""
        return name

    def open(self, path: str, beside: str) -> tuple[str, bytes]:
        name = self.locate(path, beside)
        return name, self.read(name)


class Disk(Folder):
    def find(self, pattern: str, beside: str) -> list[str]:
        if os.path.isfile(name := self.locate(pattern, beside)):  # noqa: PTH113
            return [name]
        found = glob.glob(_slashed(pattern), root_dir=Path(beside).parent, recursive=True)  # noqa: PTH207
        names = (self.locate(path, beside) for path in found)
        return sorted(name for name in names if Path(name).is_file())

    def read(self, name: str) -> bytes:
        path = Path(name)
        if path.exists() and not path.is_file():  # A pipe would keep us waiting for ever.
            raise OSError(errno.EINVAL, "It is not a plain file")
        return read_capped(path)

    def locate(self, path: str, beside: str) -> str:
        return (Path(beside).parent / _slashed(path)).as_posix()

    def identity(self, name: str) -> str:
        return os.path.realpath(name)


class Upload(Folder):
    """Files in memory. No path leads out of them."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = {_tidied(name): data for name, data in files.items()}
        self.opened: set[str] = set()
        # A browser sends no folders with files that were picked one by one.
        self._is_flat = not any("/" in name for name in self.files)

    def find(self, pattern: str, beside: str) -> list[str]:
        if (name := self.locate(pattern, beside)) in self.files:
            return [name]
        steps = self.locate(pattern, glob.escape(beside)).split("/")
        return sorted(name for name in self.files if _matches(name.split("/"), steps))

    def read(self, name: str) -> bytes:
        if name not in self.files:
            raise OSError(errno.ENOENT, "It is not among the uploaded files")
        self.opened.add(name)
        return self.files[name]

    def locate(self, path: str, beside: str) -> str:
        name = _tidied(posixpath.join(posixpath.dirname(beside), _slashed(path)))
        return posixpath.basename(name) if self._is_flat else name


def read_capped(path: Path) -> bytes:
    """Just enough of a file that is too large for it to be refused."""
    with path.open("rb") as file:
        return file.read(MOST_FILE_BYTES + 1)


def _slashed(path: str) -> str:
    """A game file that was written on Windows works everywhere."""
    return path.replace("\\", "/")


def _tidied(name: str) -> str:
    return posixpath.normpath(normalize("NFC", _slashed(name)))  # macOS takes accents apart.


def _matches(parts: Sequence[str], steps: Sequence[str]) -> bool:
    """As `glob` has it: `**` is any number of folders, and no wildcard finds a hidden name."""
    reached = {0}
    for step in steps:
        if step == "**":
            for at in range(min(reached, default=len(parts)), len(parts)):
                if at in reached and not parts[at].startswith("."):
                    reached.add(at + 1)
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(parts)
                and fnmatchcase(parts[at], step)
                and (step.startswith(".") or not parts[at].startswith("."))
            }
    return len(parts) in reached
