"""Rules and spawners, made ready to run in one version of a world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any
from zlib import crc32

from spawnworker.definition.checks.sizes import Sizes
from spawnworker.definition.identity import Keys, RuleKey, numbered
from spawnworker.definition.limits import CEILING
from spawnworker.definition.matching import Site, own_keys
from spawnworker.definition.model import (
    ONCE,
    Around,
    AtOrigin,
    AtPlace,
    Entry,
    Kits,
    NearPlayers,
    ObjectType,
    OwnPlace,
    Repopulate,
    Rule,
    Scene,
    Spawner,
    Spots,
    Tagged,
    ToPlayer,
    Where,
    World,
    passed_down,
)
from spawnworker.definition.problems import Findings
from spawnworker.definition.revision import Saved, reach
from spawnworker.engine.model import copies
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.rules.fingerprints import table_fingerprint
from spawnworker.engine.rules.placement import Ground, Terrain
from spawnworker.engine.rules.ranges import Range

_NO_TYPE = ObjectType()


class Stage:
    """What the names in a rule are looked up in: a world, the kits and one scene."""

    def __init__(
        self,
        world: World,
        kits: Kits,
        scene: str,
        kit_keys: Mapping[str, Keys] | None = None,
        terrain: Terrain | None = None,
    ) -> None:
        self.kit_keys = kit_keys or {}
        self.world = world
        self.kits = kits
        self.scene = scene
        self.terrain = terrain or Terrain(scene, world.scenes.get(scene) or Scene())

    def lacks(self, rule: Rule) -> str | None:
        """An older version's `initial` rules, or a load, may name a kit that has been deleted."""
        if rule.type is not None and rule.type not in self.world.types:
            return f"type {rule.type}"
        return f"kit {rule.kit}" if rule.kit is not None and rule.kit not in self.kits else None

    def compile(
        self, rules: Sequence[Rule], where: Where | None = None, stored: Keys | None = None
    ) -> dict[str, CompiledRule]:
        keys = own_keys(rules, Site(self.scene, where), stored)
        return {
            key: CompiledRule(self, rule, key, rule.where or where, entry_keys=entries)
            for (key, entries), rule in zip(keys, rules, strict=True)
        }


class CompiledRule:
    """A rule. What lies below it is compiled on first use, as kits can make a tree very large.

    It places a `type`, or stands for a kit's `parts`, or draws from a table's `entries`, or is
    a table's entry for nothing.
    """

    def __init__(
        self,
        stage: Stage,
        rule: Rule,
        key: str,
        where: Where | None,
        site: CompiledRule | None = None,
        entry_keys: Keys = (),
    ) -> None:
        self._entry_keys = entry_keys
        self.stage = stage
        self.rule = rule
        self.key = key
        self.where = where
        # The rule whose spots and spacing its objects share: itself, or one above it.
        self.site = site or self
        self.type = rule.type
        self.spec = stage.world.types.get(rule.type or "", _NO_TYPE)
        self.mob = self.spec.kind == "mob"
        self.props = (self.spec.props | rule.props if rule.props else self.spec.props) or None
        self.for_player = isinstance(where, ToPlayer)
        self.on_spots = isinstance(where, Spots)
        self.follows_something = isinstance(where, NearPlayers | Around)
        self.needs_room_of_its_own = bool(rule.spacing) or self.on_spots or self.follows_something
        self.is_drawn_once = rule.pick is not None and rule.count == ONCE and not rule.more
        # Its place among the entries of its table, or the rules of its kit.
        self.index = 0
        self.cooldown = rule.cooldown if isinstance(rule, Entry) else None
        # Its own and those of the entries above it, by their keys.
        self.cooldowns: dict[str, tuple[int, int]] = {key: self.cooldown} if self.cooldown else {}
        self.missing = stage.lacks(rule) or stage.terrain.lacks(where)
        self.unconditional = self.missing is None and not rule.only_if
        self.fixed_ground: Ground | None = None

    def props_with(self, of_place: dict[str, Any]) -> dict[str, Any]:
        return self.spec.props | of_place | self.rule.props

    def ground(self, origin: dict[str, Any] | None, place: str | None = None) -> Ground:
        """Kept as `fixed_ground`, unless it depends on the origin or on the copy's place."""
        terrain, where = self.stage.terrain, self.where
        if isinstance(where, OwnPlace) and place is not None and place in terrain.scene.places:
            where = AtPlace(place)
        ground = terrain.ground(where, mob=self.mob, scatter=self.rule.scatter or 0, origin=origin)
        if not isinstance(self.where, AtOrigin | OwnPlace):
            self.fixed_ground = ground
        return ground

    @cached_property
    def parts(self) -> list[CompiledRule]:
        """A kit's rules, or a table's entries."""
        kit = self.rule.kit
        rules = self.stage.kits.get(kit, ()) if kit is not None else self.rule.pick or ()
        keys = self._entry_keys if kit is None else self.stage.kit_keys.get(kit)
        parts = list(map(self._part, keys or numbered(len(rules)), rules))
        for index, part in enumerate(parts):
            part.index, part.cooldowns = index, self.cooldowns | part.cooldowns
        return parts

    @cached_property
    def has_conditions_inside(self) -> bool:
        below = self.rule.pick or self.stage.kits.get(self.rule.kit or "", ())
        return any(rule.only_if for rule in reach(below, self.stage.kits))

    @cached_property
    def entries(self) -> list[CompiledRule]:
        """The entries that can be drawn."""
        return [part for part in self.parts if part.weight > 0]

    @cached_property
    def thresholds(self) -> list[float]:
        return list(accumulate(entry.weight for entry in self.entries))

    @cached_property
    def fingerprint(self) -> int:
        return table_fingerprint(self.rule)

    @property
    def weight(self) -> float:
        return self.rule.weight if isinstance(self.rule, Entry) else 0

    @cached_property
    def contents(self) -> list[CompiledRule]:
        return [
            CompiledRule(self.stage, rule, f"{self.key}/in{index}", None)
            for index, rule in enumerate(self.rule.contains)
        ]

    @cached_property
    def types(self) -> list[str]:
        """The types that it can place, contents aside."""
        return placed_types([self.rule], self.stage.kits)

    @cached_property
    def at_most(self) -> tuple[int, list[str]]:
        """How many objects one run or one seat can come to, contents included, and their types."""
        kits, rule = self.stage.kits, replace(self.rule, keep=self.rule.keep and 1)
        types = {each.type for each in reach([rule], kits) if each.type}
        return Sizes(kits, Findings()).objects([rule]), sorted(types)

    def _part(self, key: RuleKey, rule: Rule) -> CompiledRule:
        site = self.site if rule.where is None and rule.spacing is None else None
        inherited, where = passed_down(self.rule, rule), rule.where or self.where
        return CompiledRule(
            self.stage, inherited, f"{self.key}/{key.key}", where, site, key.entries
        )


class Blueprint:
    """A spawner in one scene. Its copies there share it."""

    def __init__(self, saved: Saved, stage: Stage) -> None:
        spawner = saved.spawner
        self.saved = saved
        self.spawner = spawner
        self.name = saved.name
        self.scene = stage.scene
        self.stage = stage
        self.has_copies = spawner.has_copies
        self.minds_players = bool(spawner.away_from_players) or spawner.despawn_beyond is not None
        self.places = spawner.for_each if isinstance(spawner.for_each, Tagged) else None
        keys = own_keys(spawner.rules, Site(spawner.scene, spawner.where), saved.keys)
        self.rules = stage.compile(
            spawner.rules, spawner.where or (OwnPlace() if self.places else None), keys
        )
        self.seats = {
            key: node.rule.keep for key, node in self.rules.items() if node.rule.keep is not None
        }
        self.seating = crc32(repr(sorted(self.seats.items())).encode())
        self.otherwise = otherwise(spawner)
        self.interval = spawner.when.pace(stage.terrain.scene.repopulate_every)
        limits = spawner.limits
        named = {name: getattr(limits, name) for name in limits.__dataclass_fields__}
        self.limits = [(name, most) for name, most in named.items() if most is not None]
        self.limits.append(("ceiling", CEILING))
        # What it lacks as a whole. It waits for a version that has it.
        self.missing: str | None = None
        if self.scene not in stage.world.scenes:
            self.missing = f"scene {self.scene}"
        elif isinstance(spawner.when, Repopulate) and self.interval is None:
            self.missing = f"repopulate_every for the scene {self.scene}"

    @cached_property
    def range(self) -> Range:
        return Range(self.spawner, self.stage.kits, self.stage.terrain)

    @cached_property
    def waits_for_room(self) -> bool:
        return waits_for_room(self.spawner, self.stage.kits)

    @property
    def ref(self) -> Ref:
        """Of the spawner, or of its copy for this scene."""
        return (self.saved.id, copies.of_scene(self.scene)) if self.has_copies else self.saved.id

    @cached_property
    def types(self) -> list[str]:
        """The types that it can place, contents aside."""
        return placed_types(self.spawner.rules, self.stage.kits)


def find_rule(rules: dict[str, CompiledRule], key: str) -> CompiledRule | None:
    """The node with this key, unless an edit has taken it away."""
    root, *path = key.split("/")
    node = rules.get(root)
    for step in path:
        parts = node.parts if node else ()
        node = next((part for part in parts if part.key.endswith(f"/{step}")), None)
    return node


def root_of(key: str | None) -> str:
    return (key or "").partition("/")[0]


def otherwise(spawner: Spawner) -> str:
    return spawner.otherwise or spawner.when.otherwise


def waits_for_room(spawner: Spawner, kits: Kits) -> bool:
    """Whether a run that can place nothing stays due. A single run waits for players."""
    kinds = set(map(type, wheres(spawner, kits)))
    fussy = NearPlayers in kinds or spawner.away_from_players or spawner.despawn_beyond
    once = spawner.when.otherwise == "wait"
    return spawner.when.waits_for_room or Around in kinds or bool(once and fussy)


def wheres(spawner: Spawner, kits: Kits) -> list[Where]:
    every = (spawner.where, *(rule.where for rule in reach(spawner.rules, kits)))
    return [where for where in every if where is not None]


def placed_types(rules: Sequence[Rule], kits: Kits) -> list[str]:
    types: dict[str, None] = {}
    pending, entered = list(reversed(rules)), set()
    while pending:
        rule = pending.pop()
        if rule.type is not None:
            types[rule.type] = None
        elif rule.pick:
            pending += reversed(rule.pick)
        elif rule.kit is not None and rule.kit not in entered:
            entered.add(rule.kit)
            pending += reversed(kits.get(rule.kit, ()))
    return list(types)
