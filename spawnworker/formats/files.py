"""Reading the files of an import, and writing results whole or not at all."""

import os
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.errors import Invalid


@dataclass(frozen=True, slots=True)
class NamedFile:
    name: str  # Relative to its pack, with forward slashes.
    data: bytes | None  # None for a file that was not worth opening.
    path: Path | None = None  # Where it lies, unless it was uploaded.

    @property
    def label(self) -> str:
        """What messages call it."""
        return str(self.path or self.name)

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> "NamedFile":
        with path.open("rb") as file:
            # One byte over the limit is enough to have the file refused.
            return cls(name or path.name, file.read(MOST_FILE_BYTES + 1), path)


def gather(paths: Iterable[Path]) -> list[NamedFile]:
    """Every file at or under these paths, once, named from the folder that was given."""
    found: dict[str, tuple[Path, str, bool]] = {}
    for given in paths:
        if not given.is_dir():
            found.setdefault(os.path.realpath(given), (given, given.name, True))
            continue
        for path in sorted(_walk(given)):
            name = path.relative_to(given).as_posix()
            is_xml = path.suffix.lower() == ".xml" and not name.startswith(".") and "/." not in name
            found.setdefault(os.path.realpath(path), (path, name, is_xml and path.is_file()))

    uses = Counter(name for _, name, _ in found.values())
    files = []
    for real, (path, name, wanted) in found.items():
        if uses[name] > 1:
            name = Path(real).relative_to(os.path.commonpath(list(found))).as_posix()
        name = os.fsencode(name).decode(errors="replace")
        files.append(NamedFile.read(path, name) if wanted else NamedFile(name, None, path))
    return files


def _walk(top: Path) -> Iterator[Path]:
    """Follows links to folders, but enters no folder twice."""

    def fail(error: OSError) -> None:
        raise error

    entered = set()
    for folder, folders, names in os.walk(top, onerror=fail, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
        else:
            entered.add(real)
            yield from (Path(folder, name) for name in names)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files by their relative paths. None is replaced until all of them are on the disk."""
    root = folder.resolve()
    targets = {(root / name).resolve(): name for name in files}
    for target, name in targets.items():
        if not target.is_relative_to(root):
            raise Invalid(f"{name} leads outside {folder}")
        if target.exists() and not target.is_file():
            raise Invalid(f"{folder / name} is in the way: it is not a plain file")

    drafts: dict[Path, Path] = {}
    try:
        for target, name in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.part")
            drafts[target].write_bytes(files[name])
            if target.exists():
                drafts[target].chmod(target.stat().st_mode)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise Invalid(f"cannot write {target}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
