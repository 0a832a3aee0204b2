"""Loading a game file together with the files that it refers to."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spawnworker.assembly.folders import Disk, Upload, read_capped
from spawnworker.assembly.merging import Assembly, paths_in
from spawnworker.definition import Checked, InvalidGame, Problem
from spawnworker.definition.reading import Reading, read
from spawnworker.definition.wording import listed
from spawnworker.memory import collector_paused

_GAME_FILES = (".yaml", ".yml", ".json")


@collector_paused()
def load_path(path: str | Path, data: bytes | None = None) -> Checked:
    """Checks a game file on the disk, unless its `data` is given. Raises OSError for that file."""
    try:
        main = read(read_capped(Path(path)) if data is None else data, str(path))
    except InvalidGame as error:
        return Checked.refusing(error)
    return Assembly(Disk()).checked(main)


@collector_paused()
def load_upload(files: Mapping[str, bytes]) -> Checked:
    """Checks a game that comes as files by their relative paths, or by bare names.

    No path is opened. The main file is the game file that no other includes.
    """
    upload = Upload(files)
    try:
        main = _main_file(upload)
    except InvalidGame as error:
        return Checked.refusing(error)
    checked = Assembly(upload).checked(main)
    unused = sorted(upload.files.keys() - upload.opened - {main.source})
    if checked.game is None or not unused:
        return checked
    more = f" and {len(unused) - 10:,} more" * (len(unused) > 10)
    text = f"passed over files that the game does not refer to: {', '.join(unused[:10])}{more}"
    return replace(checked, remarks=[*checked.remarks, Problem(None, None, (), text)])


def _main_file(upload: Upload) -> Reading:
    names = sorted(name for name in upload.files if _may_be_a_game_file(name))
    if len(only := names or list(upload.files)) == 1:
        return read(upload.files[only[0]], only[0])
    games: dict[str, Reading] = {}
    included: set[str] = set()
    unreadable: list[Problem] = []
    for name in names:
        try:
            reading = read(upload.files[name], name)
        except InvalidGame as error:
            if b"include" in upload.files[name]:
                raise  # It may be the main file, and a part must not pass for the whole.
            unreadable += error.problems
            continue
        if isinstance(document := reading.document, dict):
            if "game" in document:
                games[name] = reading
            with suppress(ValueError):
                for pattern in paths_in(document.get("include")):
                    included.update(set(upload.find(pattern, name)) - {name})
    if not games:
        text = "none of the files is a game file with the key 'game'"
        raise InvalidGame(unreadable or [Problem(None, None, (), text)])
    # Of files that include each other, the one nearest the top.
    top = min(name.count("/") for name in games)
    mains = sorted(games.keys() - included) or [name for name in games if name.count("/") == top]
    if len(mains) > 1:
        text = "are each a game: upload one, or let one include the rest"
        raise InvalidGame([Problem(None, None, (), f"{listed(mains[:10], 'and')} {text}")])
    return games[mains[0]]


def _may_be_a_game_file(name: str) -> bool:
    return name.lower().endswith(_GAME_FILES) and not name.rpartition("/")[2].startswith(".")
