"""What rules ask of the world and of other spawners, with kits followed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from spawnworker.definition.model import (
    Condition,
    Kits,
    Rule,
    Spawner,
    Where,
    World,
)
from spawnworker.definition.model.copies import is_pattern
from spawnworker.definition.model.mentions import Mention


@dataclass(slots=True)
class Needs:
    types: set[str] = field(default_factory=set)  # that are placed
    counted: set[str] = field(default_factory=set)  # types that conditions count
    places: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    spawners: set[str] = field(default_factory=set)  # that must be alive
    period: bool = False
    player: bool = False

    def add(self, other: "Needs") -> None:
        self.types |= other.types
        self.counted |= other.counted
        self.places |= other.places
        self.paths |= other.paths
        self.facts |= other.facts
        self.spawners |= other.spawners
        self.period |= other.period
        self.player |= other.player

    def add_where(self, where: Where | None) -> None:
        if where is not None:
            self.add_mentions(where.mentions())

    def add_conditions(self, conditions: Iterable[Condition]) -> None:
        for condition in conditions:
            self.add_mentions(condition.mentions())
            self.add_conditions(part for _, part in condition.parts())

    def add_mentions(self, mentions: Iterable[Mention]) -> None:
        for what, name, _ in mentions:
            match what:
                case "type":
                    self.counted.add(name)
                case "place":
                    self.places.add(name)
                case "path":
                    self.paths.add(name)
                case "fact":
                    self.facts.add(name)
                case "spawner":
                    self.spawners.add(name)
                case "period":
                    self.period = True
                case "player":
                    self.player = True


class Survey:
    """Finds needs, going through each kit once. No kit may include itself."""

    def __init__(self, kits: Kits) -> None:
        self.kits = kits
        self._of_kits: dict[str, Needs] = {}

    def of_spawner(self, spawner: Spawner) -> Needs:
        needs = Needs()
        needs.add_where(spawner.where)
        needs.add_mentions(spawner.when.mentions())
        needs.add_conditions(spawner.only_while)
        self._add_rules(needs, spawner.rules)
        return needs

    def of_kit(self, name: str) -> Needs:
        if name not in self._of_kits:
            self._of_kits[name] = self.of_rules(self.kits.get(name, ()))
        return self._of_kits[name]

    def of_rules(self, rules: Iterable[Rule]) -> Needs:
        needs = Needs()
        self._add_rules(needs, rules)
        return needs

    def _add_rules(self, needs: Needs, rules: Iterable[Rule]) -> None:
        for rule in rules:
            if rule.type:
                needs.types.add(rule.type)
            if rule.kit:
                needs.add(self.of_kit(rule.kit))
            if rule.where:
                needs.add_where(rule.where)
            if rule.only_if:
                needs.add_conditions(rule.only_if)
            if rule.contains or rule.pick:
                self._add_rules(needs, rule.contains + (rule.pick or ()))


def missing(spawner: Spawner, kits: Kits, world: World) -> list[str]:
    """What the spawner names and this world lacks, each as in "type 'coin'"."""
    needs = Survey(kits).of_spawner(spawner)
    types = needs.types | needs.counted
    lacking = {"type": {name for name in types if name not in world.types}}
    scenes = [world.scenes[name] for name in spawner.scenes_in(world)]
    lacking["place"] = {name for s in scenes for name in needs.places if name not in s.places}
    lacking["path"] = {name for s in scenes for name in needs.paths if name not in s.paths}
    lacking["scene"] = {n for n in spawner.scenes if not (n in world.scenes or is_pattern(n))}
    return [f"{what} {name!r}" for what, names in lacking.items() for name in sorted(names)]
