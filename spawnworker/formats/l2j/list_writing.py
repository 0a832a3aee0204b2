"""Writing spawners as the blocks of one spawn list.

A flat block has one territory, which holds for all of its rows, so a spawner becomes one block
for each `where`. A grouped block has one group for each. No block refers to another.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from lxml import etree

from spawnworker.definition.model import Area, AtPlace, Document, Rule, Spawner, World
from spawnworker.definition.problems import Path
from spawnworker.formats.l2j.dialects import KNOWN_PROPS, Dialect, unsayable_props
from spawnworker.formats.l2j.gaps import period_of
from spawnworker.formats.l2j.hints import add_hints
from spawnworker.formats.l2j.props import write_ai_data
from spawnworker.formats.l2j.reading import DAY_AND_NIGHT, PERIOD_GROUPS
from spawnworker.formats.l2j.row_writing import spots_of, write_row
from spawnworker.formats.l2j.shapes import write_shape
from spawnworker.formats.markup import Element, add
from spawnworker.formats.names import Names, suffixed

T = TypeVar("T")

_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_OF_HOLDERS = ("ai", "group", "ai_data")  # Props that a row's block or group says for it.
_FLAT_HEIGHTS = range(-(2**15), 2**15)


class _Territory(NamedTuple):
    area: Area
    place: str | None


@dataclass(frozen=True)
class _Row:
    """A rule, with what its block and its group must say for it."""

    index: int
    rule: Rule
    props: Document
    spots: list[list[int]]
    territory: _Territory | None


class ListWriter:
    def __init__(
        self, world: World, dialect: Dialect, zones: Names, cannot_say: Callable[[Path, str], None]
    ) -> None:
        self._world, self._dialect, self._cannot_say = world, dialect, cannot_say
        self._grouped = dialect == "grouped"
        self._zones = zones  # L2J knows territories by name across all files.
        self._root = etree.Element("list", nsmap={"xsi": _XSI})
        self._comments: list[tuple[Element, str]] = []

    def write(
        self,
        path: str,
        scene: str,
        named: bool,
        spawners: Mapping[str, Spawner],
        source: str | None,
    ) -> bytes:
        """`named` says that the file's name gives the scene's. `source` stands in for its path."""
        if not self._grouped:
            enabled = any(spawner.enabled for spawner in spawners.values())
            self._root.set("enabled", str(enabled).lower())
        schema = "../" * (path.count("/") + 1) + "xsd/spawns.xsd"
        self._root.set(f"{{{_XSI}}}noNamespaceSchemaLocation", schema)
        add_hints(self._root, scene=None if named else scene, source=source)
        for name, spawner in spawners.items():
            self._write_spawner(name, spawner, None if spawner.scene == scene else spawner.scene)
        if not spawners:
            self._write_places(scene)

        etree.indent(self._root, "\t")
        for row, name in self._comments:
            comment = etree.Comment(f" {name} ")
            row.addnext(comment)
            comment.tail, row.tail = comment.tail or row.tail, " "
        return _DECLARATION + etree.tostring(self._root, encoding="utf-8") + b"\n"

    def _write_places(self, scene: str) -> None:
        for name, place in self._world.scenes[scene].places.items():
            path = ("world", "scenes", scene, "places", name)
            if place.area and self._grouped:
                self._write_territory(add(self._root, "spawn"), name, place.area, None, path)
            elif place.area:
                self._cannot_say(path, "a territory without rows in the flat dialect")

    def _write_spawner(self, name: str, spawner: Spawner, other_scene: str | None) -> None:
        rows = []
        for index, rule in enumerate(spawner.rules):
            try:
                rows.append(self._row(index, rule, spawner))
            except ValueError as error:
                self._cannot_say(("spawners", name, "rules", index), str(error))

        written: list[tuple[_Row, Element]] = []
        for number, alike in enumerate(_partition(rows, self._block_of), 1):
            block = add(self._root, "spawn", {"name": suffixed(name, str(number) * (number > 1))})
            if number == 1:
                add_hints(block, scene=other_scene, notes=spawner.notes)
            else:
                add_hints(block, continues=name)
            fill = self._fill_grouped if self._grouped else self._fill_flat
            written += fill(block, name, spawner, alike)

        in_order = [row for row, _ in written] == rows
        for row, holder in written:
            try:
                self._write_row(holder, row, spawner, None if in_order else row.index)
            except ValueError as error:
                self._cannot_say(("spawners", name, "rules", row.index), str(error))

    def _row(self, index: int, rule: Rule, spawner: Spawner) -> _Row:
        props = self._world.types[rule.type or ""].props | rule.props
        if "respawn_pattern" in props:  # It does nothing here, and would in L2J.
            raise ValueError("the prop respawn_pattern; write respawn: {cron: ...} in its place")
        for what in unsayable_props(props, self._dialect):
            raise ValueError(what)
        if self._grouped and period_of(spawner) and ("ai" in props or "group" in props):
            raise ValueError("a period with an ai or a group, as it needs both for itself")
        for key in ("ai", "group"):
            text = props.get(key, "_")
            if not text.isprintable() or text != text.strip() or text in ("", DAY_AND_NIGHT):
                raise ValueError(f"the prop {key} as it is")

        scene = self._world.scenes[spawner.scene]
        where, place = rule.where or spawner.where or scene.area, None
        if isinstance(where, AtPlace):
            place = where.place
            if not (where := scene.places[place].area):
                raise ValueError("a place without an area")
        if where is None:
            if spawner.enabled or any(each.where for each in spawner.rules):
                raise ValueError("a rule with no position or territory")
            return _Row(index, rule, props, [], None)
        if not isinstance(where, Area):
            raise ValueError("any where but an area or a place")
        if where.one_of and len(where.one_of) > 1 and not self._grouped:
            raise ValueError("one_of in the flat dialect")
        spots = spots_of(where)
        return _Row(index, rule, props, spots, None if spots else _Territory(where, place))

    def _block_of(self, row: _Row) -> object:
        if self._grouped:
            return row.props.get("ai")
        return row.territory, repr(sorted(row.props.get("ai_data", {}).items()))

    def _fill_flat(
        self, block: Element, name: str, spawner: Spawner, rows: list[_Row]
    ) -> list[tuple[_Row, Element]]:
        """Writes what comes before the rows. Returns each row with the element to hold it."""
        if ai_data := rows[0].props.get("ai_data"):
            try:
                write_ai_data(block, ai_data)
            except ValueError:
                self._cannot_say(("spawners", name, "rules", rows[0].index), "this ai_data")
        self._write_territory_of(rows[0], block, name)
        return [(row, block) for row in rows]

    def _fill_grouped(
        self, block: Element, name: str, spawner: Spawner, rows: list[_Row]
    ) -> list[tuple[_Row, Element]]:
        period = period_of(spawner)
        if ai := DAY_AND_NIGHT if period else rows[0].props.get("ai"):
            block.set("ai", ai)
        if not spawner.enabled:
            block.set("spawnByDefault", "false")
        # What a block bans holds in its groups too, so it has a territory only if all share it.
        placed = [row for row in rows if row.territory]
        shared = len({row.territory for row in placed}) == 1
        if shared:
            self._write_territory_of(placed[0], block, name)

        def group_of(row: _Row) -> tuple[str | None, _Territory | None]:
            group = PERIOD_GROUPS[period] if period else row.props.get("group")
            return group, None if shared else row.territory

        loose: list[tuple[_Row, Element]] = []
        in_groups: list[tuple[_Row, Element]] = []
        for alike in _partition(rows, group_of):
            group, territory = group_of(alike[0])
            if not (group or territory):
                loose = [(row, block) for row in alike]
                continue
            holder = add(block, "group", {"name": group, "spawnByDefault": period and False})
            if territory:
                self._write_territory_of(alike[0], holder, name)
            in_groups += [(row, holder) for row in alike]
        return loose + in_groups

    def _write_row(self, holder: Element, row: _Row, spawner: Spawner, index: int | None) -> None:
        props = {key: value for key, value in row.props.items() if key not in _OF_HOLDERS}
        # What an import did not know came from a server that does, and goes back as it came.
        foreign = {} if spawner.source else {k: props.pop(k) for k in props.keys() - KNOWN_PROPS}
        element = write_row(holder, row.rule, row.spots, props, self._grouped)
        if (group := holder.find("group")) is not None:
            group.addprevious(element)
        if not self._grouped and (period := period_of(spawner)):
            element.set("periodOfDay", period)

        title = self._world.types[row.rule.type or ""].name or ""
        fits_comment = title == " ".join(title.split()) and title.isprintable()
        fits_comment = fits_comment and "--" not in title and "<" not in title
        if title and fits_comment:
            self._comments.append((element, title))
        is_found_again = fits_comment and props.get("db_name", title) == title
        add_hints(
            element,
            name=None if is_found_again else title,
            scatter=row.rule.scatter or None,
            id=row.rule.id,
            rule=index,
            props=dict(sorted(foreign.items())) or None,
        )

    def _write_territory_of(self, row: _Row, holder: Element, name: str) -> None:
        if row.territory:
            area, place = row.territory
            path = ("where",) if row.rule.where is None else ("rules", row.index)
            self._write_territory(holder, place or name, area, place, ("spawners", name, *path))

    def _write_territory(
        self, holder: Element, name: str, area: Area, place: str | None, path: Path
    ) -> None:
        zone = self._zones.claim(name)
        if self._grouped:
            holder = add(holder, "territories")
        else:
            holder.set("zone", zone)
        try:
            shapes = [("territory", each) for each in _members(replace(area, excepts=()))]
            shapes += [("banned_territory", each) for cut in area.excepts for each in _members(cut)]
            for tag, shape in shapes:
                is_own = tag == "territory"
                element = write_shape(
                    holder, tag, shape, zone if is_own and self._grouped else None
                )
                add_hints(element, place=place if is_own else None)
                if not self._grouped and any(int(z) not in _FLAT_HEIGHTS for z in shape.z or ()):
                    raise ValueError("heights outside -32768 to 32767 in the flat dialect")
        except ValueError as error:
            self._cannot_say(path, str(error))


def _members(area: Area) -> list[Area]:
    members = [replace(each, z=each.z or area.z) for each in area.one_of or (area,)]
    if area.excepts or any(each.one_of or each.excepts for each in members):
        raise ValueError("one_of or except inside another one_of or except")
    return members


def _partition(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    """The items with equal keys together, in the order in which each key first comes."""
    parts: defaultdict[object, list[T]] = defaultdict(list)
    for item in items:
        parts[key(item)].append(item)
    return list(parts.values())
