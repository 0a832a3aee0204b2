"""Spawners, and the game that holds them."""

from typing import Annotated, Literal

from pydantic import Field

from spawnworker.definition.limits import (
    MOST_FROM_ONE_RUN,
    MOST_SHARDS,
    MOST_SPAWNERS,
    TOO_MANY_SPAWNERS,
)
from spawnworker.definition.model.areas import WhereValue
from spawnworker.definition.model.caps import Cap
from spawnworker.definition.model.conditions.logic import ConditionValue
from spawnworker.definition.model.copies import ForEach, Scenes, is_pattern, matches
from spawnworker.definition.model.record import Record, key, record
from spawnworker.definition.model.rules import RULES_OF_ONE_RUN, Rule
from spawnworker.definition.model.schedules import START, WhenValue
from spawnworker.definition.model.world import World
from spawnworker.definition.values import (
    Amount,
    Duration,
    Lifetime,
    Longest,
    Name,
    Paths,
    PositiveDuration,
    Text,
    TimeZone,
    Whole,
    choice,
    whole,
)

Otherwise = Annotated[
    Literal["skip", "wait", "despawn"], choice("choice", "skip", "wait", "despawn")
]


@record
class Limits(Record):
    """Limits on what a spawner places. The strictest wins."""

    in_scene: Whole | None = key(
        "Most top-level objects of the type in the scene, whoever placed them.", default=None
    )
    in_instance: Whole | None = key(
        "Most top-level objects of the type in the instance, whoever placed them.", default=None
    )
    per_hour: Whole | None = key(
        "Most objects from this spawner in one hour of the clock.", default=None
    )
    per_day: Whole | None = key("Most objects from this spawner in one calendar day.", default=None)
    total: Whole | None = key(
        "Most objects from this spawner in the life of an instance.", default=None
    )
    per_player: Whole | None = key(
        "Most live objects of this spawner, for each player in the scene.", default=None
    )


@record
class Crowd(Record):
    """Shortens delays and intervals while the scene is crowded."""

    players: Annotated[int, whole(1)] = key("Above this many players, delays shrink in proportion.")
    floor: Duration = key("The shortest that a delay becomes.", default=0)


@record
class Spawner(Record):
    """A scene, a schedule and rules, with optional limits, lifetime and conditions."""

    scenes: Scenes = key(
        "The scene that it fills. A list, or a pattern such as forest-*, gives a copy in each.",
        spelled="scene",
    )
    rules: Annotated[
        tuple[Rule, ...], Field(min_length=1, max_length=MOST_FROM_ONE_RUN), RULES_OF_ONE_RUN
    ] = key("What each run places, in order.")
    enabled: bool = key(
        "While false, nothing spawns; its objects and timers carry on.", default=True
    )
    notes: Text | None = key("Free text for people.", default=None)
    source: Text | None = key("The file that it was imported from.", default=None)
    when: WhenValue = key("The schedule. The default, start, runs once.", default=START)
    where: WhereValue | None = key("Where objects land, for rules that do not say.", default=None)
    limits: Limits = key("Limits on what it places. The strictest wins.", default=Limits())
    lifetime: Lifetime | None = key(
        "How long each object stays, as a duration or a range.", default=None
    )
    only_while: tuple[ConditionValue, ...] = key(
        "Conditions that must all hold for a run.", default=()
    )
    otherwise: Otherwise | None = key(
        "What a false condition does. skip uses the run up, wait keeps it due, despawn also "
        "removes the objects.",
        default=None,
    )
    crowd: Crowd | None = key(
        "Shortens delays and intervals while the scene is crowded.", default=None
    )
    announce: PositiveDuration | None = key(
        "How long before each run or respawn the feed announces it.", default=None
    )
    only_instances: tuple[Text, ...] | None = key(
        "Patterns such as test-*. Only instances whose name matches one run this spawner.",
        default=None,
    )
    renamed_from: Name | None = key(
        "Its former name, whose objects, timers and counters it takes over.", default=None
    )
    for_each: ForEach | None = key(
        "Gives a copy for each matching place of the scene, or for each player in it.", default=None
    )
    away_from_players: Amount | None = key("Nothing appears this near any player.", default=None)
    despawn_beyond: Amount | None = key(
        "An object with no player this near is despawned, and nothing appears farther out.",
        default=None,
    )

    @property
    def scene(self) -> str:
        """Its scene; or its list of scenes and patterns, as one text."""
        return ", ".join(self.scenes)

    @property
    def has_copies(self) -> bool:
        return self.for_each is not None or len(self.scenes) > 1 or is_pattern(self.scenes[0])

    @property
    def kind_of_copy(self) -> Literal["scene", "place", "player"] | None:
        if self.for_each is None:
            return "scene" if self.has_copies else None
        return "player" if self.for_each == "player" else "place"

    def is_in(self, scene: str) -> bool:
        return any(matches(scene, each) for each in self.scenes)

    def scenes_in(self, world: World) -> list[str]:
        """Those of the world that it names or matches. No pattern matches a universe."""
        found = {name for name in self.scenes if name in world.scenes}
        if any(map(is_pattern, self.scenes)):
            found.update(n for n, s in world.scenes.items() if not s.universe and self.is_in(n))
        return sorted(found)


@record
class Game(Record):
    """A Spawnworker game file: a world, and the kits and spawners that fill it."""

    name: Name = key("The game's name, as commands and URLs spell it.", spelled="game")
    time_zone: TimeZone = key(
        "An IANA time zone, for schedules, calendar conditions and limits by hour or day.",
        default="UTC",
    )
    shards: Annotated[int, whole(1, MOST_SHARDS)] = key(
        "How many parts an instance's scenes are spread over, so that workers can share it.",
        default=1,
    )
    exported_from: Text | None = key(
        "The revision that `export` wrote. Edits made up to then do not stand in this file's way.",
        default=None,
    )
    include: Paths = key(
        "Other game files, or patterns, to merge with this one. The API refuses this key.",
        default=(),
    )
    world: World = key(
        "Object types and scenes. Each change makes a new version.", default_factory=World
    )
    kits: dict[Name, tuple[Rule, ...]] = key(
        "Named lists of rules that other rules can refer to.", default_factory=dict, hash=False
    )
    caps: dict[Name, Cap] = key(
        "Limits on several types together, which bind every spawner.",
        default_factory=dict,
        hash=False,
    )
    spawners: Annotated[dict[Name, Spawner], Longest(MOST_SPAWNERS, TOO_MANY_SPAWNERS)] = key(
        "What fills the world, by name.", default_factory=dict, hash=False
    )
