"""The world: object types and scenes. Each change to it makes a new version."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from spawnworker.definition.model.areas import Area
from spawnworker.definition.model.record import Record, key
from spawnworker.definition.model.rules import Rule
from spawnworker.definition.values import (
    FactValue,
    Name,
    PositiveDuration,
    Props,
    Text,
    WindowValue,
    choice,
)

Kind = Annotated[Literal["item", "mob", "structure"], choice("kind", "item", "mob", "structure")]
Flag = Annotated[str, choice("flag", "no_load", "no_roam", "water")]


@dataclass(frozen=True, slots=True)
class Slot(Record):
    """Room for one object inside another."""

    id: Name | None = None
    class_: Name | None = field(default=None, metadata=key("class"))


@dataclass(frozen=True, slots=True)
class ObjectType(Record):
    """A kind of thing that can be in the world."""

    name: Text | None = None
    kind: Kind = "item"
    props: Props = field(default_factory=dict, hash=False)
    on_spawn: tuple[Text, ...] = ()
    pickable: bool = True
    destroyable: bool = True
    needs_approval: bool = False
    payload: bool = False
    slots: tuple[Slot, ...] | None = None
    slot_class: Name | None = None


@dataclass(frozen=True, slots=True)
class Place(Record):
    """A room, or a named part of a scene."""

    area: Area | None = None
    flags: frozenset[Flag] = frozenset()


@dataclass(frozen=True, slots=True)
class Scene(Record):
    """A map, zone or region."""

    name: Text | None = None
    area: Area | None = None
    no_spawn: tuple[Area, ...] = ()
    universe: bool = False
    repopulate_every: PositiveDuration | None = None
    places: dict[Name, Place] = field(default_factory=dict, hash=False)
    paths: dict[Name, Annotated[tuple[Name, ...], Field(min_length=1)]] = field(
        default_factory=dict, hash=False
    )
    initial: tuple[Rule, ...] = ()


@dataclass(frozen=True, slots=True)
class Clock(Record):
    """The game's own day and night."""

    day_length: PositiveDuration
    night: WindowValue


@dataclass(frozen=True, slots=True)
class World(Record):
    """The object types and scenes of a game."""

    coordinates: Annotated[Literal["flat", "geo"], choice("coordinates", "flat", "geo")] = "flat"
    clock: Clock | None = None
    difficulties: tuple[Name, ...] = ()
    facts: dict[Name, FactValue | None] | None = field(default=None, hash=False)
    types: dict[Name, ObjectType] = field(default_factory=dict, hash=False)
    scenes: dict[Name, Scene] = field(default_factory=dict, hash=False)
