"""Writing a game's spawners back as L2J spawn lists."""

from collections import defaultdict
from pathlib import PureWindowsPath

from spawnworker.definition import check_document
from spawnworker.definition.model import (
    Area,
    AtPlace,
    Document,
    Game,
    NextMatch,
    Rule,
    Spawner,
    World,
)
from spawnworker.definition.problems import Path, Problem
from spawnworker.definition.wording import counted
from spawnworker.formats.account import FormatError
from spawnworker.formats.l2j.dialects import ONLY_GROUPED, Dialect
from spawnworker.formats.l2j.gaps import gaps_in_spawner, gaps_in_world
from spawnworker.formats.l2j.list_writing import ListWriter
from spawnworker.formats.l2j.naming import scene_names
from spawnworker.formats.names import Names
from spawnworker.memory import collector_paused


@collector_paused()
def export_l2j(document: Document, dialect: Dialect | None = None) -> dict[str, bytes]:
    """The files by their relative paths. Raises FormatError with all that they cannot say."""
    game = check_document(document).valid()
    problems: list[Problem] = []

    def cannot_say(path: Path, what: str) -> None:
        problems.append(Problem(None, None, path, f"L2J cannot say {what}"))

    for where, what in gaps_in_world(game):
        cannot_say(where, what)
    scatters = {rule.scatter for each in game.spawners.values() for rule in each.rules} - {None, 0}
    scatter = scatters.pop() if len(scatters) == 1 else None
    lists: defaultdict[str, dict[str, Spawner]] = defaultdict(dict)
    for name, spawner in game.spawners.items():
        for where, what in gaps_in_spawner(spawner, scatter):
            cannot_say(("spawners", name, *where), what)
        is_plain = not spawner.has_copies and all(rule.type for rule in spawner.rules)
        if game.world.coordinates == "flat" and is_plain:
            lists[_path(spawner.source, spawner.scene)][name] = spawner

    dialect = dialect or ("grouped" if _is_of_later_chronicle(game) else "flat")
    sources = {} if dialect == "grouped" else _set_disabled_apart(lists)
    scenes = {path: next(iter(spawners.values())).scene for path, spawners in lists.items()}
    for scene in _scenes_of_places_alone(game):
        scenes.setdefault(_path(None, scene), scene)
    scenes = dict(sorted(scenes.items(), key=lambda item: item[0].split("/")))

    zones = Names()
    files = {
        path: ListWriter(game.world, dialect, zones, cannot_say).write(
            path, scene, scene == implied, lists[path], sources.get(path)
        )
        for (path, scene), implied in zip(scenes.items(), scene_names(list(scenes)), strict=True)
    }
    if problems := list(dict.fromkeys(problems)):
        raise FormatError(
            f"nothing was exported, because of {counted(len(problems), 'error')}:", problems
        )
    return files


def _path(source: str | None, scene: str) -> str:
    # A hidden file would be passed over by the next import.
    path = PureWindowsPath(source or f"Others/{scene.lstrip('.')[:60] or 'scene'}.xml").as_posix()
    return path if path.lower().endswith(".xml") else f"{path}.xml"


def _set_disabled_apart(lists: dict[str, dict[str, Spawner]]) -> dict[str, str]:
    """The flat dialect can switch off only a whole file. Returns what each new file came from."""
    sources = {}
    for path, spawners in list(lists.items()):
        disabled = [name for name, spawner in spawners.items() if not spawner.enabled]
        if 0 < len(disabled) < len(spawners):
            apart = path
            while apart in lists:
                apart = f"{apart[:-4]}.disabled.xml"
            lists[apart], sources[apart] = {name: spawners.pop(name) for name in disabled}, path
    return sources


def _scenes_of_places_alone(game: Game) -> list[str]:
    """A scene with neither spawners nor areas gets no file, as L2J refuses an empty list."""
    filled = {name for spawner in game.spawners.values() for name in spawner.scenes_in(game.world)}
    return [
        name
        for name, scene in game.world.scenes.items()
        if name not in filled and any(place.area for place in scene.places.values())
    ]


def _is_of_later_chronicle(game: Game) -> bool:
    """Whether the game uses what only the grouped dialect has."""
    return bool(_scenes_of_places_alone(game)) or any(
        _needs_grouped(game.world, spawner, rule)
        for spawner in game.spawners.values()
        if not spawner.has_copies
        for rule in spawner.rules
    )


def _needs_grouped(world: World, spawner: Spawner, rule: Rule) -> bool:
    scene = world.scenes[spawner.scene]
    where = rule.where or spawner.where or scene.area
    area = scene.places[where.place].area if isinstance(where, AtPlace) else where
    props = world.types[rule.type].props | rule.props if rule.type else {}
    has_pattern = isinstance(rule.respawn, NextMatch)
    return (
        has_pattern
        or not ONLY_GROUPED.isdisjoint(props)
        or (isinstance(area, Area) and bool(area.one_of))
    )
