"""Checks rules, with their places and conditions, against the world."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from spawnworker.definition.checks.areas import check_area
from spawnworker.definition.limits import MOST_NESTING
from spawnworker.definition.model import (
    ONCE,
    Area,
    Condition,
    Entry,
    ObjectType,
    Rule,
    ToPlayer,
    Where,
    World,
)
from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.needs import Needs, Survey
from spawnworker.definition.problems import Findings, Path
from spawnworker.definition.wording import show, unknown

NOT_KEPT = "what a player is given is not kept: use count"
_TYPES = ("world", "types")


class Setting(NamedTuple):
    """Where a list of rules is used. A kit's is not known until a rule uses the kit."""

    scene: str | None = None
    has_player: bool = True
    owner: Path = ()


class RuleChecks:
    def __init__(
        self, world: World, survey: Survey, spawners: Collection[str] | None, findings: Findings
    ) -> None:
        """With `spawners` as None, the names in `alive` conditions are taken on trust."""
        self._world, self._survey, self._spawners = world, survey, spawners
        self._findings = findings
        self._fail = findings.add
        self._ids: set[str] = set()
        self._kits_in_scenes: set[tuple[str, str | None]] = set()
        self.met_alive = False

    def rules(self, rules: Iterable[Rule], path: Path, setting: Setting, *, own: bool) -> None:
        """`own` is for the list that a spawner holds itself: only its rules may `keep`."""
        self._ids = set()
        for index, rule in enumerate(rules):
            self.rule(rule, (*path, index), setting, own=own)

    def rule(self, rule: Rule, path: Path, setting: Setting, *, own: bool = False) -> None:
        self._subject(rule, path, setting)
        self._seats(rule, path, own=own)
        if rule.id:
            if rule.id in self._ids:
                self._fail((*path, "id"), f"another rule has the id {show(rule.id)} already")
            self._ids.add(rule.id)
        if rule.where:
            self.where(rule.where, (*path, "where"), setting)
        if rule.only_if:
            self.conditions(rule.only_if, (*path, "only_if"), setting)
        if rule.pick or rule.contains:
            for key, inner in (("pick", rule.pick or ()), ("contains", rule.contains)):
                for index, each in enumerate(inner):
                    self.rule(each, (*path, key, index), setting)

    def where(self, where: Where, path: Path, setting: Setting) -> None:
        self.mentions(where.mentions(), path, setting)
        for keys, area in where.areas():
            self.area(area, (*path, *keys))

    def mentions(self, mentions: Iterable[Mention], path: Path, setting: Setting) -> None:
        for what, name, keys in mentions:
            at = (*path, *keys)
            match what:
                case "type":
                    self._type(name, at)
                case "place" | "path":
                    self._in_scene(what, name, at, setting)
                case "difficulty":
                    self.known(what, name, self._world.difficulties, at, ("world", "difficulties"))
                case "spawner" if self._spawners is not None:
                    self.met_alive = True
                    self.known(what, name, self._spawners, at, ("spawners",))
                case "any spawner" if self._spawners is not None:
                    self.known("spawner", name, self._spawners, at, ("spawners",))
                case "player":
                    self._needs_player(name, at, setting)

    def needs_in_scene(self, needs: Needs, path: Path, setting: Setting, whose: str) -> None:
        for what, names in (("place", needs.places), ("path", needs.paths)):
            for each in sorted(names):
                self._in_scene(what, each, path, setting, label=f"{what} {whose}:")

    def area(self, area: Area, path: Path) -> None:
        check_area(area, path, self._findings, geo=self._world.coordinates == "geo")

    def conditions(
        self, conditions: Iterable[Condition], path: Path, setting: Setting, depth: int = 1
    ) -> None:
        for index, condition in enumerate(conditions):
            self._condition(condition, (*path, index), setting, depth)

    def known(self, what: str, name: str, names: Collection[str], path: Path, home: Path) -> bool:
        """Whether the name is among those listed at `home`. If not, that is an error at `path`."""
        if name in names:
            return True
        if self._findings.wanted(path, (*home, name)):  # Finding the nearest name takes time.
            self._fail(path, unknown(what, name, names))
        return False

    def _subject(self, rule: Rule, path: Path, setting: Setting) -> None:
        nothing = isinstance(rule, Entry) and rule.nothing
        if (rule.type, rule.kit, rule.pick, nothing or None).count(None) != 3:
            keys = (
                "type, kit, pick and nothing" if isinstance(rule, Entry) else "type, kit and pick"
            )
            self._fail(path, f"a rule has exactly one of {keys}", path)
        if rule.type and self._type(rule.type, (*path, "type")).payload:
            self._fail((*path, "type"), f"{show(rule.type)} is a payload, which cannot be spawned")
        if rule.kit and self.known("kit", rule.kit, self._survey.kits, (*path, "kit"), ("kits",)):
            self._kit(rule.kit, (*path, "kit"), setting)
        if rule.pick and not any(entry.weight for entry in rule.pick):
            self._fail((*path, "pick"), "every weight is 0, so nothing could be drawn")

    def _type(self, name: str, path: Path) -> ObjectType:
        types = self._world.types
        return types[name] if self.known("type", name, types, path, _TYPES) else ObjectType()

    def _seats(self, rule: Rule, path: Path, *, own: bool) -> None:
        if rule.keep is None:
            if rule.more and rule.more.up_to < rule.count.low:
                self._fail((*path, "more", "up_to"), "up_to is below count")
            if rule.respawn:
                self._fail((*path, "respawn"), "respawn goes with keep", (*path, "keep"))
        elif not own or rule.kit:
            self._fail(
                (*path, "keep"), "keep is for a spawner's own type and pick rules: use count"
            )
        elif rule.more:
            self._fail((*path, "more"), "more goes with count, not with keep")
        elif rule.count is not ONCE:
            self._fail((*path, "count"), "a rule has count or keep, not both")
        elif rule.pick:
            self._kept_entries(rule.pick, (*path, "pick"))

    def _kept_entries(self, entries: Iterable[Entry], path: Path) -> None:
        for index, entry in enumerate(entries):
            if entry.kit or entry.nothing or entry.count != ONCE or entry.more:
                self._fail((*path, index), "under keep, each entry is one object of a type")
            if isinstance(entry.where, ToPlayer):
                self._fail((*path, index, "where"), NOT_KEPT)
            self._kept_entries(entry.pick or (), (*path, index, "pick"))

    def _kit(self, name: str, path: Path, setting: Setting) -> None:
        needs, within = self._survey.of_kit(name), f"kit {show(name)}"
        self.met_alive |= bool(needs.spawners)
        if (name, setting.scene) not in self._kits_in_scenes:
            self._kits_in_scenes.add((name, setting.scene))
            self.needs_in_scene(needs, path, setting, f"of {within}")
        if needs.player:
            self._needs_player(f"{within} has where: player or species, which", path, setting)

    def _in_scene(
        self, what: str, name: str, path: Path, setting: Setting, label: str | None = None
    ) -> None:
        if setting.scene and (scene := self._world.scenes.get(setting.scene)):
            names = scene.places if what == "place" else scene.paths
            home = ("world", "scenes", setting.scene, f"{what}s")
            self.known(label or what, name, names, path, home)

    def _needs_player(self, what: str, path: Path, setting: Setting) -> None:
        if not setting.has_player:
            text = f"{what} needs an event's player, so it goes with when: {{event: NAME}}"
            self._fail(path, text, (*setting.owner, "when"))

    def _condition(self, condition: Condition, path: Path, setting: Setting, depth: int) -> None:
        if depth > MOST_NESTING:
            self._fail(path, f"conditions are nested more than {MOST_NESTING} deep")
            return
        self.mentions(condition.mentions(), path, setting)
        for keys, part in condition.parts():
            self._condition(part, (*path, *keys), setting, depth + 1)
