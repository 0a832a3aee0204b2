"""Checks a game's world, kits and spawners against each other."""

from collections.abc import Collection, Mapping

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.checks.rules import NOT_KEPT, RuleChecks, Setting
from spawnworker.definition.checks.sizes import Sizes
from spawnworker.definition.limits import CEILING
from spawnworker.definition.model import (
    Kits,
    NearPlayers,
    OnEvent,
    Repopulate,
    Rule,
    Scene,
    Spawner,
    Spots,
    ToPlayer,
    World,
)
from spawnworker.definition.model.caps import Cap, mentions_in
from spawnworker.definition.model.copies import is_pattern
from spawnworker.definition.needs import Needs, Survey
from spawnworker.definition.problems import Findings, Path
from spawnworker.definition.wording import show

_SCENES = ("world", "scenes")


class GameChecks:
    def __init__(
        self, world: World, kits: Kits, spawners: Collection[str] | None, findings: Findings
    ) -> None:
        self._world, self._kits, self._fail = world, kits, findings.add
        self._sizes = Sizes(kits, findings)
        self.survey = Survey(self._sizes.kits)
        self._checks = RuleChecks(world, self.survey, spawners, findings)

    @property
    def met_alive(self) -> bool:
        """Whether anything checked so far has an `alive` condition, so that `links` has work."""
        return self._checks.met_alive

    def kits(self) -> None:
        """Comes first, unless the kits are known to be sound."""
        for name in self._sizes.check_kits():
            self.survey.of_kit(name)  # From the innermost outwards, so that it never recurses far.
        for name, rules in self._kits.items():
            self._checks.rules(rules, ("kits", name), Setting(), own=False)

    def world(self) -> None:
        if len(set(self._world.difficulties)) < len(self._world.difficulties):
            self._fail(("world", "difficulties"), "a difficulty is listed twice")
        for name, scene in self._world.scenes.items():
            self._scene(name, scene, (*_SCENES, name))

    def caps(self, caps: Mapping[str, Cap]) -> None:
        for name, cap in caps.items():
            self._checks.mentions(mentions_in(cap.of), ("caps", name), Setting())

    def spawner(self, spawner: Spawner, path: Path) -> None:
        scenes = self._scenes(spawner, path)
        setting = Setting(scenes[0] if scenes else None, isinstance(spawner.when, OnEvent), path)
        self._distances(spawner, path)
        self._checks.mentions(spawner.when.mentions(), (*path, "when"), setting)
        if spawner.where:
            self._checks.where(spawner.where, (*path, "where"), setting)
        self._checks.conditions(spawner.only_while, (*path, "only_while"), setting)
        self._checks.rules(spawner.rules, (*path, "rules"), setting, own=True)
        self._sizes.check(spawner.rules, (*path, "rules"))
        self._seats(spawner, (*path, "rules"))
        if spawner.otherwise == "despawn":
            self._despawn(spawner, (*path, "otherwise"))
        if len(scenes) > 1:
            needs = self.survey.of_spawner(spawner)
            for scene in scenes[1:]:
                self._checks.needs_in_scene(needs, path, Setting(scene), f"in {show(scene)}")

    def loaded_rule(self, rule: Rule, scene: str | None, has_player: bool) -> None:
        if scene is not None:
            self._spawning_scene(scene, ("scene",))
        self._checks.rule(rule, (), Setting(scene, has_player))
        self._sizes.check([rule], ())

    def links(self, spawners: Mapping[str, Spawner]) -> None:
        """Checks `alive` conditions, across all spawners."""
        watched = {
            name: sorted(names)
            for name, spawner in spawners.items()
            if (names := self.survey.of_spawner(spawner).spawners)
        }
        for name, others in watched.items():
            here = spawners[name]
            for other in others:
                if (there := spawners.get(other)) and self._are_apart(here, there):
                    text = (
                        f"alive works within one scene, as around does, but {show(name)} is in "
                        f"{show(here.scene)} and {show(other)} in {show(there.scene)}"
                    )
                    both = [("spawners", each, "scene") for each in (name, other)]
                    self._fail(("spawners", name), text, *both)
        _, cycles = order_and_cycles(watched)
        for name, cycle in cycles.items():
            self._fail(("spawners", name), f"alive conditions form a cycle: {cycle}")

    def _are_apart(self, one: Spawner, other: Spawner) -> bool:
        if not (one.has_copies or other.has_copies):
            return one.scenes != other.scenes
        scenes = one.scenes_in(self._world)
        return bool(scenes) and not any(map(other.is_in, scenes))

    def _scenes(self, spawner: Spawner, path: Path) -> list[str]:
        """A pattern that matches nothing is no error: the next world may have such scenes."""
        for name in spawner.scenes:
            if not is_pattern(name):
                self._spawning_scene(name, (*path, "scene"))
        scenes = spawner.scenes_in(self._world)
        for name in scenes if isinstance(spawner.when, Repopulate) else ():
            if not self._world.scenes[name].repopulate_every:
                text = f"repopulate needs a repopulate_every on the scene {show(name)}"
                self._fail((*path, "when"), text, (*_SCENES, name, "repopulate_every"))
        return scenes

    def _distances(self, spawner: Spawner, path: Path) -> None:
        """The ground that is far enough from players must not be too far from them."""
        least, most = spawner.away_from_players or 0, spawner.despawn_beyond
        if most is not None and most <= least:
            text = f"nothing could appear: despawn_beyond must be above {least:g}"
            self._fail((*path, "despawn_beyond"), text)
        for where in (
            {spawner.where, *(rule.where for rule in spawner.rules)} if least or most else ()
        ):
            if isinstance(where, NearPlayers) and least >= where.ring.high:
                text = f"nothing could appear: near_players reaches only {where.ring.high:g}"
                self._fail((*path, "away_from_players"), text)
            elif isinstance(where, NearPlayers) and most and most <= where.ring.low:
                text = f"nothing could appear: near_players starts at {where.ring.low:g}"
                self._fail((*path, "despawn_beyond"), text)

    def _scene(self, name: str, scene: Scene, path: Path) -> None:
        if scene.area:
            self._checks.area(scene.area, (*path, "area"))
        for index, area in enumerate(scene.no_spawn):
            self._checks.area(area, (*path, "no_spawn", index))
        for place_name, place in scene.places.items():
            if place.area:
                self._checks.area(place.area, (*path, "places", place_name, "area"))
        for path_name, stops in scene.paths.items():
            for index, stop in enumerate(stops):
                at = (*path, "paths", path_name, index)
                self._checks.known("place", stop, scene.places, at, (*path, "places"))
        if scene.initial:
            at = (*path, "initial")
            self._spawning_scene(name, at)
            self._checks.rules(scene.initial, at, Setting(name, False, path), own=False)
            self._sizes.check(scene.initial, at)

    def _spawning_scene(self, name: str, path: Path) -> Scene | None:
        scenes = self._world.scenes
        if self._checks.known("scene", name, scenes, path, _SCENES) and scenes[name].universe:
            self._fail(path, f"nothing can spawn in {show(name)}, which is a universe")
        return scenes.get(name)

    def _seats(self, spawner: Spawner, path: Path) -> None:
        seats = 0
        for index, rule in enumerate(spawner.rules):
            if not rule.keep:
                continue
            seats += rule.keep
            where = rule.where or spawner.where
            if isinstance(where, Spots) and 0 < len(where.listed) < rule.keep:
                text = f"keep is {rule.keep}, but the number of spots is {len(where.listed)}"
                self._fail((*path, index, "keep"), text)
            elif isinstance(where, ToPlayer):
                self._fail((*path, index, "keep"), NOT_KEPT)
        if seats > CEILING:
            text = f"keep adds up to {seats:,}, but a spawner holds at most {CEILING}: split it"
            self._fail(path, text)

    def _despawn(self, spawner: Spawner, path: Path) -> None:
        gate = Needs()
        gate.add_conditions(spawner.only_while)
        for name in sorted(gate.counted and gate.counted & self.survey.of_spawner(spawner).types):
            text = f"despawn cannot go with a condition that counts {show(name)}, its own type"
            self._fail(path, text)
