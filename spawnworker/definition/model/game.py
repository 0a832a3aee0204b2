"""Spawners, and the game that holds them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from spawnworker.definition.limits import MOST_FROM_ONE_RUN, MOST_SHARDS
from spawnworker.definition.model.areas import WhereValue
from spawnworker.definition.model.conditions import ConditionValue
from spawnworker.definition.model.record import Record, key
from spawnworker.definition.model.rules import Rule
from spawnworker.definition.model.schedules import START, WhenValue
from spawnworker.definition.model.world import World
from spawnworker.definition.values import (
    Duration,
    Lifetime,
    Name,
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


@dataclass(frozen=True, slots=True)
class Limits(Record):
    """Caps on what a spawner places. The strictest wins."""

    in_scene: Whole | None = None
    in_instance: Whole | None = None
    per_hour: Whole | None = None
    per_day: Whole | None = None
    total: Whole | None = None


@dataclass(frozen=True, slots=True)
class Crowd(Record):
    """Shortens delays and intervals while the scene is crowded."""

    players: Annotated[int, whole(1)]
    floor: Duration = 0


@dataclass(frozen=True, slots=True)
class Spawner(Record):
    """A scene, a schedule and rules, with optional limits, lifetime and conditions."""

    scene: Name
    rules: Annotated[tuple[Rule, ...], Field(min_length=1, max_length=MOST_FROM_ONE_RUN)]
    enabled: bool = True
    notes: Text | None = None
    source: Text | None = None
    when: WhenValue = START
    where: WhereValue | None = None
    limits: Limits = Limits()
    lifetime: Lifetime | None = None
    only_while: tuple[ConditionValue, ...] = ()
    otherwise: Otherwise | None = None
    crowd: Crowd | None = None
    announce: PositiveDuration | None = None
    only_instances: tuple[Text, ...] | None = None
    renamed_from: Name | None = None


@dataclass(frozen=True, slots=True)
class Game(Record):
    """A Spawnworker game file: a world, and the kits and spawners that fill it."""

    name: Name = field(metadata=key("game"))
    time_zone: TimeZone = "UTC"
    shards: Annotated[int, whole(1, MOST_SHARDS)] = 1
    world: World = field(default_factory=World)
    kits: dict[Name, tuple[Rule, ...]] = field(default_factory=dict, hash=False)
    spawners: dict[Name, Spawner] = field(default_factory=dict, hash=False)
