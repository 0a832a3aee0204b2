"""Merging files into one document, and tracing its errors back to the files that hold them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from spawnworker.assembly.folders import Folder
from spawnworker.definition import Checked, InvalidGame, Problem, check_document
from spawnworker.definition.checking import check_reading
from spawnworker.definition.layout import layout_of
from spawnworker.definition.limits import MOST_FILE_BYTES, MOST_FILES, MOST_PLACES, TOO_MANY_PLACES
from spawnworker.definition.model import Game
from spawnworker.definition.problems import Path, leads, spell_path
from spawnworker.definition.reading import Reading, read
from spawnworker.definition.values import Document, Json, read_paths
from spawnworker.definition.wording import show

if TYPE_CHECKING:
    from spawnworker.formats.maps import MapFile, Marker

_ONLY_OF_THE_MAIN_FILE = ("game", "$schema", "exported_from")
_TOO_LARGE = f"with the files that it refers to, the game is larger than {MOST_FILE_BYTES >> 20} MB"


def paths_in(value: Json) -> tuple[str, ...]:
    """Raises ValueError."""
    return () if value is None else read_paths(value)


class Assembly:
    """One loading of a game."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._document: Document = {}
        self._readings: dict[str, Reading] = {}  # by the identity of each file
        self._homes: dict[Path, Reading] = {}  # the file that gave each setting and each name
        self._markers: dict[str, dict[str, tuple[MapFile, Marker]]] = {}  # by scene and place
        self._in_game_files: defaultdict[str, list[Problem]] = defaultdict(list)
        self._in_other_files: list[Problem] = []
        self._remarks: list[Problem] = []
        self._bytes_left = MOST_FILE_BYTES

    def checked(self, main: Reading) -> Checked:
        if not isinstance(document := main.document, dict) or not (
            "include" in document
            or any("places_from" in each for each in _scenes(document).values())
        ):
            return check_reading(main)
        try:
            self._gather(main)
            for name, scene in _scenes(self._document).items():
                if "places_from" in scene:
                    self._add_maps(name, scene)
        except InvalidGame as error:
            return Checked.refusing(error)
        # What a missing file would have defined must not be reported as unknown too.
        if not (errors := self._errors()):
            checked = check_document(self._document)
            for problem in checked.errors:
                self._trace(problem, main)
            if not (errors := self._errors()):
                return replace(checked, remarks=list(dict.fromkeys(self._remarks)))
        return Checked(None, self._document, errors)

    def _gather(self, main: Reading) -> None:
        """Each file is merged once, however many patterns lead to it."""
        self._readings[self._folder.identity(main.source)] = main
        self._homes[()] = main
        pending = [main]
        for reading in pending:
            document = {} if reading.document is None else reading.document
            if not isinstance(document, dict):
                self._fail(reading, (), f"a game file is a mapping, not {show(document)}")
                continue
            left_out = ("include", *(() if reading is main else _ONLY_OF_THE_MAIN_FILE))
            own = {key: value for key, value in document.items() if key not in left_out}
            self._merge(self._document, own, (), reading)
            for name in self._find(reading, ("include",), document.get("include")):
                if (identity := self._folder.identity(name)) not in self._readings:
                    pending += self._include(name, identity, reading)

    def _include(self, name: str, identity: str, by: Reading) -> list[Reading]:
        self._readings[identity] = Reading(name, "", by.layout)  # One that fails is tried once.
        if (data := self._read(name, by, ("include",))) is None:
            return []
        self._spend(len(data), name)
        if len(self._readings) > MOST_FILES:
            text = f"a game may include at most {MOST_FILES:,} files"
            raise InvalidGame([Problem(by.source, None, ("include",), text)])
        try:
            self._readings[identity] = read(data, name)
        except InvalidGame as error:
            self._in_other_files += error.problems
            return []
        return [self._readings[identity]]

    def _merge(self, whole: Document, part: Document, path: Path, reading: Reading) -> None:
        """`world` and the mappings of names add up. Anything else may be given only once."""
        are_names = layout_of(Game).at(path).holds_names
        for key, value in part.items():
            at = (*path, key)
            adds_up = not are_names and (at == ("world",) or layout_of(Game).at(at).holds_names)
            if value is None and not are_names:
                continue
            self._homes.setdefault(at, reading)
            if adds_up and isinstance(value, dict) and isinstance(whole.setdefault(key, {}), dict):
                self._merge(whole[key], value, at, reading)
            elif key not in whole:
                whole[key] = value
            elif are_names:
                self._fail(reading, at, f"{show(key)} is also given in {self._homes[at].source}")
            elif whole[key] != value:
                self._fail(reading, at, f"{self._homes[at].source} gives this another value")

    def _add_maps(self, name: str, written: Document) -> None:
        # Most games have no maps, and need not wait for their readers to load.
        from spawnworker.formats.maps import MapFile, read_places

        path = ("world", "scenes", name)
        home, at = self._homes[path], (*path, "places_from")
        # A copy, as a YAML alias may have given two scenes the same mapping.
        scene = {key: value for key, value in written.items() if key != "places_from"}
        self._document["world"]["scenes"][name] = scene
        if not isinstance(own := scene.get("places") or {}, dict):
            return
        places = scene["places"] = dict(own)
        markers = self._markers[name] = {}
        geo = self._document["world"].get("coordinates") == "geo"
        for source in self._find(home, at, written["places_from"]):
            if (data := self._read(source, home, at)) is None:
                continue
            file = MapFile(source, data, geo, self._folder.open)
            try:
                found = read_places(file)
            except InvalidGame as error:
                self._in_other_files += error.problems
                continue
            self._remarks += file.remarks()
            for place, marker in found.items():
                if place in places:
                    other = markers[place][0].name if place in markers else home.source
                    text = f"the place {show(place)} is also given in {other}"
                    self._in_other_files.append(file.problem(marker, text))
                else:
                    places[place], markers[place] = marker.place, (file, marker)
            if len(places) > MOST_PLACES:
                raise file.refusal(TOO_MANY_PLACES)
            self._spend(_size({place: marker.place for place, marker in found.items()}), source)

    def _find(self, reading: Reading, at: Path, written: Json) -> list[str]:
        try:
            patterns = paths_in(written)
        except ValueError as error:
            self._fail(reading, at, str(error))
            return []
        names: dict[str, str] = {}
        for index, pattern in enumerate(patterns):
            if not (found := self._folder.find(pattern, reading.source)):
                where = (*at, index) if isinstance(written, list) else at
                missing = self._folder.locate(pattern, reading.source)
                self._fail(reading, where, f"there is no file {show(missing)}")
            for name in found:
                names.setdefault(self._folder.identity(name), name)
        return list(names.values())

    def _read(self, name: str, wanted_by: Reading, at: Path) -> bytes | None:
        try:
            return self._folder.read(name)
        except OSError as error:
            self._fail(wanted_by, at, f"cannot read {show(name)}: {error.strerror}")
            return None

    def _spend(self, size: int, source: str) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise InvalidGame([Problem(source, None, (), _TOO_LARGE)])

    def _fail(self, reading: Reading, path: Path, text: str) -> None:
        self._in_game_files[reading.source].append(Problem(None, None, path, text))

    def _trace(self, problem: Problem, main: Reading) -> None:
        match problem.path:
            case ("world", "scenes", str(scene), "places", str(place), *rest) if (
                place in self._markers.get(scene, ())
            ):
                file, marker = self._markers[scene][place]
                text = ": ".join(filter(None, (spell_path(tuple(rest)), problem.text)))
                self._in_other_files.append(file.problem(marker, text))
            case path:
                home = next((self._homes[at] for at in leads(path) if at in self._homes), main)
                self._fail(home, path, problem.text)

    def _errors(self) -> list[Problem]:
        located = [
            problem
            for reading in self._readings.values()
            for problem in reading.locate(self._in_game_files[reading.source])
        ]
        return list(dict.fromkeys(located + self._in_other_files))


def _scenes(document: Document) -> dict[str, Document]:
    """Those that are mappings. The checks will tell of the rest."""
    world = document.get("world")
    scenes = world.get("scenes") if isinstance(world, dict) else None
    if not isinstance(scenes, dict):
        return {}
    return {name: scene for name, scene in scenes.items() if isinstance(scene, dict)}


def _size(places: Document) -> int:
    try:
        return len(msgspec.json.encode(places))
    except (UnicodeError, RecursionError, OverflowError):
        return 0  # The checks will refuse it, and say where.
