"""Warnings: what a valid spawner will do that its designer probably did not mean."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from spawnworker.definition.checks.graphs import order_and_cycles
from spawnworker.definition.checks.quantities import Found, Quantities
from spawnworker.definition.copies import first_copy
from spawnworker.definition.geometry import surface
from spawnworker.definition.limits import CEILING
from spawnworker.definition.model import (
    Area,
    Around,
    AtOrigin,
    Game,
    OnceAfter,
    Place,
    Rule,
    Spawner,
    Spots,
    ToPlayer,
    When,
    Where,
)
from spawnworker.definition.model.caps import Subject
from spawnworker.definition.model.copies import matches
from spawnworker.definition.model.schedules import Cleared, Kills
from spawnworker.definition.model.tags import Tagged, TagIndex
from spawnworker.definition.needs import Survey
from spawnworker.definition.places import SceneLand
from spawnworker.definition.problems import Caution
from spawnworker.definition.wording import counted, nearest, show

_UNCUT = object()  # Any plain area: it always has room.


class Cautions:
    """For a game that has no errors."""

    def __init__(self, game: Game, survey: Survey) -> None:
        self._game, self._world, self._survey = game, game.world, survey
        self._quantities, self._types = Quantities(game), TagIndex(game.world.types)
        types = game.world.types.items()
        self._approved = {name for name, each in types if each.needs_approval}
        self._of_selectors: dict[tuple[str, Tagged], list[Place]] = {}
        self._indexes: dict[str, TagIndex] = {}
        self._of_kits: dict[tuple[str, str, object, bool], list[Found]] = {}
        self._of_targets: dict[tuple[str, object, bool, bool], list[Found]] = {}

    def of_spawner(self, name: str, spawner: Spawner) -> list[Caution]:
        if (copy := first_copy(spawner, self._world)) is None:
            return [Caution(code, name, text) for code, text in self._no_copies(spawner)]
        patterns, scenes = spawner.scenes, spawner.scenes_in(self._world)
        # Each place's copy has ground of its own, and the first stands for them all.
        in_scenes = [copy.scene] if isinstance(spawner.for_each, Tagged) else scenes
        spawner = copy
        found = [
            *(
                ("no_match", f"No scene matches {pattern}.")
                for pattern in patterns
                if not any(matches(scene, pattern) for scene in scenes)
            ),
            *self._quantities.of_spawner(spawner),
            *self._triggers(name, spawner.when),
            *self._approvals(spawner),
            *(each for scene in in_scenes for each in self._seats(spawner, scene)),
            *self._conditions(spawner),
        ]
        for scene in in_scenes:
            found += self._placements(spawner.rules, scene, spawner.where, several=False)
        found = list(dict.fromkeys(found))
        return [Caution(code, name, text) for code, text in found]

    def of_caps(self) -> list[Caution]:
        return [
            Caution(code, f"caps.{name}", text)
            for name, cap in self._game.caps.items()
            for code, text in self._subject(cap.of)
        ]

    def _no_copies(self, spawner: Spawner) -> Iterator[Found]:
        scenes = spawner.scenes_in(self._world)
        if scenes and isinstance(spawner.for_each, Tagged):
            yield no_match(spawner.for_each, self._index(scenes[0]), "place")
        else:
            yield "no_match", f"No scene matches {spawner.scene}, so it has no copies."

    def _subject(self, subject: Subject) -> Iterator[Found]:
        if isinstance(subject, Tagged) and not self._types.matching(subject):
            yield no_match(subject, self._types, "type")

    def _triggers(self, name: str, when: When) -> Iterator[Found]:
        if isinstance(when, Kills):
            yield from self._subject(when.of)
        elif isinstance(when, Cleared) and name in self._cycles:
            yield (
                "never_starts",
                f"Each of {self._cycles[name]} waits for the next to be cleared, "
                "so only the command run can start them.",
            )

    @cached_property
    def _cycles(self) -> dict[str, str]:
        """Each spawner in a ring of `cleared`, with that ring. One that names itself does start."""
        awaited = {
            name: [spawner.when.spawner]
            for name, spawner in self._game.spawners.items()
            if isinstance(spawner.when, Cleared) and spawner.when.spawner != name
        }
        members: dict[str, str] = {}
        for name, cycle in order_and_cycles(awaited)[1].items():
            member = name
            while member not in members:
                members[member], (member,) = cycle, awaited[member]
        return members

    def _placed(self, spawner: Spawner, among: set[str]) -> list[str]:
        return sorted(among & self._survey.of_spawner(spawner).types) if among else []

    def _approvals(self, spawner: Spawner) -> Iterator[Found]:
        for name in self._placed(spawner, among=self._approved):
            yield "skips_approval", f"{show(name)} needs approval, but spawns already approved."

    def _seats(self, spawner: Spawner, scene: str) -> Iterator[Found]:
        """It is no error, as with a list of spots: an edit of the map should not stop a save."""
        for rule in spawner.rules:
            if rule.keep and (selector := _selector_of(rule.where or spawner.where)):
                spots = len(self._spots(scene, selector))
                if 0 < spots < rule.keep:
                    text = f"keep is {rule.keep}, but {show(scene)} has {counted(spots, 'spot')}"
                    yield "too_few_spots", f"A rule's {text} {selector}."

    def _index(self, scene: str) -> TagIndex:
        if scene not in self._indexes:
            self._indexes[scene] = TagIndex(self._world.scenes[scene].places)
        return self._indexes[scene]

    def _spots(self, scene: str, selector: Tagged) -> list[Place]:
        """The matching places that can be drawn, but no more than a spawner could fill."""
        if (scene, selector) not in self._of_selectors:
            places = self._world.scenes[scene].places
            matching = (places[name] for name in self._index(scene).scan(selector))
            drawn = (place for place in matching if place.weight)
            self._of_selectors[scene, selector] = list(islice(drawn, CEILING))
        return self._of_selectors[scene, selector]

    def _conditions(self, spawner: Spawner) -> Iterator[Found]:
        if isinstance(spawner.when, OnceAfter) and spawner.only_while and not spawner.otherwise:
            yield (
                "once_may_skip",
                "Its only run is lost if the conditions are false at that moment. "
                "Add otherwise: wait, or otherwise: skip if that is meant.",
            )
        if (facts := self._world.facts) is not None:
            needs = self._survey.of_spawner(spawner)
            named = needs.facts | ({"period"} if needs.period and not self._world.clock else set())
            for name in sorted(each for each in named if each not in facts):
                hint = f" Did you mean {show(match)}?" if (match := nearest(name, facts)) else ""
                yield "unknown_fact", f"The world lists no fact {show(name)}.{hint}"

    def _placements(
        self, rules: Iterable[Rule], scene: str, default: Where | None, *, several: bool
    ) -> list[Found]:
        found: list[Found] = []
        for rule in rules:
            where = rule.where or default
            many = several or rule.most > 1
            if rule.pick:
                found += self._placements(rule.pick, scene, where, several=many)
            elif rule.kit:
                use = (rule.kit, scene, _sort_of(where), many)
                if use not in self._of_kits:
                    kit = self._survey.kits[rule.kit]
                    self._of_kits[use] = self._placements(kit, scene, where, several=many)
                found += self._of_kits[use]
            elif rule.type and (sort := _sort_of(where)) is not _UNCUT:
                mob, stacks = self._world.types[rule.type].kind == "mob", many and not rule.scatter
                target = (scene, sort, mob, stacks)
                if target not in self._of_targets:
                    self._of_targets[target] = list(self._target(scene, where, mob, stacks))
                found += self._of_targets[target]
        return list(dict.fromkeys(found))

    def _target(self, name: str, where: Where | None, mob: bool, stacks: bool) -> Iterator[Found]:
        if isinstance(where, AtOrigin | ToPlayer):
            return  # They come with an event.
        if isinstance(where, Around) and stacks and not where.radius.high:
            yield (
                "same_spot",
                "Several objects land on one and the same spot: give around a radius.",
            )
        label = where.label() if where else f"the scene {show(name)}"
        if (selector := _selector_of(where)) is None:
            areas = [
                site.area for site in SceneLand(name, self._world.scenes[name], mob).sites(where)
            ]
        elif any(self._index(name).scan(selector)):
            areas = [place.area for place in self._spots(name, selector)]
        else:
            yield no_match(selector, self._index(name), f"place of the scene {show(name)}")
            return
        stacks = stacks and not isinstance(where, Area | Spots)
        if not areas:
            what = "a mob" if mob else "an item or a structure"
            yield "no_location", f"There is no area or eligible place for {what} in {label}."
        elif all(area and surface(area).empty for area in areas):
            yield "no_location", f"The except areas leave no room in {label}."
        elif stacks and any(area and not surface(area).has_extent for area in areas):
            yield "same_spot", f"Several objects can land on one and the same spot in {label}."


def no_match(selector: Tagged, index: TagIndex, what: str) -> Found:
    """For a selector that matches nothing. `what` completes "No ... is tagged"."""
    strange = (tag for tag in selector.names() if tag not in index.by_tag)
    match = next(filter(None, (nearest(tag, index.by_tag) for tag in strange)), None)
    hint = f" Did you mean {show(match)}?" if match else ""
    return "no_match", f"No {what} is {selector}.{hint}"


def _selector_of(where: Where | None) -> Tagged | None:
    return where.spots if isinstance(where, Spots) and isinstance(where.spots, Tagged) else None


def _sort_of(where: Where | None) -> object:
    """A key that is quick to hash, and equal only for targets with the same warnings."""
    if isinstance(where, Area):
        return id(where) if where.excepts or where.one_of else _UNCUT
    return id(where) if isinstance(where, Spots) and where.listed else where
