"""Writing spawners as the blocks of one spawn list."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from lxml import etree

from spawnworker.definition.model import Area, AtPlace, Document, Rule, Spawner, World
from spawnworker.definition.problems import Path
from spawnworker.formats.l2j.gaps import period_of
from spawnworker.formats.l2j.hints import add_hints
from spawnworker.formats.l2j.props import write_ai_data
from spawnworker.formats.l2j.reading import DAY_AND_NIGHT, PERIOD_GROUPS
from spawnworker.formats.l2j.row_writing import spots_of, write_row
from spawnworker.formats.l2j.shapes import write_shape
from spawnworker.formats.markup import Element, add
from spawnworker.formats.names import Names

_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


class ListWriter:
    def __init__(
        self, world: World, grouped: bool, zones: Names, cannot_say: Callable[[Path, str], None]
    ) -> None:
        self._world, self._grouped, self._cannot_say = world, grouped, cannot_say
        self._zones = zones  # L2J knows territories by name across all files.
        self._root = etree.Element("list", nsmap={"xsi": _XSI})
        self._places: dict[tuple[str, str], str] = {}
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
        enabled = not spawners or any(spawner.enabled for spawner in spawners.values())
        if not self._grouped:
            self._root.set("enabled", str(enabled).lower())
        schema = "../" * (path.count("/") + 1) + "xsd/spawns.xsd"
        self._root.set(f"{{{_XSI}}}noNamespaceSchemaLocation", schema)
        add_hints(self._root, scene=None if named else scene, source=source)
        for name, spawner in spawners.items():
            block = self._write_block(name, spawner)
            if self._grouped and not spawner.enabled:
                block.set("spawnByDefault", "false")
            add_hints(block, scene=_unless(spawner.scene, scene), notes=spawner.notes)
            self._root.append(block)
        for place, details in self._world.scenes[scene].places.items():
            if details.area and not spawners:
                try:
                    self._zone_of(scene, AtPlace(place))
                except ValueError as error:
                    self._cannot_say(("world", "scenes", scene, "places", place), str(error))

        etree.indent(self._root, "\t")
        for row, name in self._comments:
            comment = etree.Comment(f" {name} ")
            row.addnext(comment)
            comment.tail, row.tail = comment.tail or row.tail, " "
        return _DECLARATION + etree.tostring(self._root, encoding="utf-8") + b"\n"

    def _write_block(self, name: str, spawner: Spawner) -> Element:
        block = etree.Element("spawn", name=name)
        props = [self._world.types[rule.type or ""].props | rule.props for rule in spawner.rules]
        period = period_of(spawner)
        period_group = None
        if self._grouped and period and not any("ai" in each or "group" in each for each in props):
            period_group, period = PERIOD_GROUPS[period], None
            block.set("ai", DAY_AND_NIGHT)
        elif (ai := _shared_text(props, "ai")) and ai.lower() != DAY_AND_NIGHT.lower():
            block.set("ai", ai)
            props = [_without(each, "ai") for each in props]

        try:
            zone = self._write_default(block, name, spawner)
        except ValueError as error:
            self._cannot_say(("spawners", name, "where"), str(error))
            return block
        holder, last_group = block, None
        ai_data: Document = {}
        for index, (rule, own) in enumerate(zip(spawner.rules, props, strict=True)):
            group = period_group
            if self._grouped and (text := _shared_text([own], "group")):
                group, own = text, _without(own, "group")
            if group != last_group:
                values = {"name": group, "spawnByDefault": False if period_group else None}
                holder, last_group = add(block, "group", values) if group else block, group
            try:
                ai_data = _update_ai_data(holder, ai_data, own.get("ai_data", {}))
                row = self._write_rule(holder, name, spawner, rule, _without(own, "ai_data"), zone)
            except ValueError as error:
                self._cannot_say(("spawners", name, "rules", index), str(error))
                continue
            if period:
                row.set("periodOfDay", period)
        return block

    def _write_default(self, block: Element, name: str, spawner: Spawner) -> str | None:
        """Give the block its territory. Returns a zone for rows to name, if they must."""
        where = self._where(spawner, None)
        if isinstance(where, Area) and not spots_of(where):
            # What a block bans would hold for the rows that name other zones too.
            others = (self._where(spawner, rule) for rule in spawner.rules if rule.where)
            if where.excepts and any(not _is_points(other) for other in others):
                return self._define(name, where)
            self._write_territories(block, self._zones.claim(name), where)
        elif isinstance(where, AtPlace):
            zone = self._zone_of(spawner.scene, where)
            if self._grouped:
                return zone
            block.set("zone", zone)
        return None

    def _write_rule(
        self,
        holder: Element,
        name: str,
        spawner: Spawner,
        rule: Rule,
        props: Document,
        zone: str | None,
    ) -> Element:
        where = self._where(spawner, rule)
        if where is None and (spawner.enabled or any(each.where for each in spawner.rules)):
            raise ValueError("a rule with no position or territory")
        spots = spots_of(where) if isinstance(where, Area) else []
        row = write_row(holder, rule, spots, props, self._grouped)
        if rule.where and isinstance(where, AtPlace):
            zone = self._zone_of(spawner.scene, where)
        elif rule.where and isinstance(where, Area) and not spots:
            zone = self._define(name, where)
        if zone and not spots:
            row.set("zone", zone)

        title = self._world.types[rule.type or ""].name or ""
        fits_comment = title == " ".join(title.split()) and title.isprintable()
        fits_comment = fits_comment and "--" not in title and "<" not in title
        if title and fits_comment:
            self._comments.append((row, title))
        is_found_again = fits_comment and props.get("db_name", title) == title
        hint = None if is_found_again else title
        add_hints(row, name=hint, scatter=rule.scatter or None, id=rule.id)
        return row

    def _where(self, spawner: Spawner, rule: Rule | None) -> Area | AtPlace | None:
        scene = self._world.scenes[spawner.scene]
        where = (rule and rule.where) or spawner.where or scene.area
        if isinstance(where, AtPlace):
            if not (area := scene.places[where.place].area):
                raise ValueError("a place without an area")
            return area if spots_of(area) else where
        if where is None or isinstance(where, Area):
            return where
        raise ValueError("paths, origins, spots or players as places to spawn")

    def _zone_of(self, scene: str, where: AtPlace) -> str:
        key = scene, where.place
        if key not in self._places:
            area = self._world.scenes[scene].places[where.place].area
            assert area
            is_free = where.place not in self._places.values()
            self._places[key] = self._define(where.place, area, reserved=is_free)
        return self._places[key]

    def _define(self, wanted: str, area: Area, *, reserved: bool = False) -> str:
        """A block without rows, whose territory others refer to."""
        zone = wanted if reserved else self._zones.claim(wanted)
        self._write_territories(add(self._root, "spawn"), zone, area)
        return zone

    def _write_territories(self, block: Element, zone: str, area: Area) -> None:
        holder = add(block, "territories") if self._grouped else block
        if not self._grouped:
            block.set("zone", zone)
        # Without a name of its own, a territory answers to its block's name as well.
        name = zone if self._grouped or block.get("name", zone) != zone else None
        for member in _members(replace(area, excepts=())):
            write_shape(holder, "territory", member, name)
        for banned in area.excepts:
            for member in _members(banned):
                write_shape(holder, "banned_territory", member)


def _members(area: Area) -> list[Area]:
    members = [replace(each, z=each.z or area.z) for each in area.one_of or (area,)]
    if area.excepts or any(each.one_of or each.excepts for each in members):
        raise ValueError("one_of or except inside another one_of or except")
    return members


def _is_points(where: Area | AtPlace | None) -> bool:
    return isinstance(where, Area) and bool(spots_of(where))


def _update_ai_data(holder: Element, in_force: Document, wanted: object) -> Document:
    if not isinstance(wanted, dict) or not in_force.keys() <= wanted.keys():
        raise ValueError("ai_data that lacks a setting of an earlier rule, since AIData adds up")
    if wanted != in_force:
        write_ai_data(holder, wanted)
    return wanted


def _shared_text(props: list[Document], key: str) -> str | None:
    text = props[0].get(key)
    is_plain = isinstance(text, str) and text.isprintable() and text == text.strip()
    return text if is_plain and all(each.get(key) == text for each in props) else None


def _without(props: Document, key: str) -> Document:
    return {other: value for other, value in props.items() if other != key}


def _unless(value: str, usual: str) -> str | None:
    return None if value == usual else value
