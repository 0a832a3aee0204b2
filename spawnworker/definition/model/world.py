"""The world: object types and scenes. Each change to it makes a new version."""

from typing import Annotated, Literal

from pydantic import Field

from spawnworker.definition.limits import MOST_PLACES, TOO_MANY_PLACES
from spawnworker.definition.model.areas import Area
from spawnworker.definition.model.record import Record, key, record
from spawnworker.definition.model.rules import RULES_OF_ONE_RUN, Rule
from spawnworker.definition.model.tags import Tags
from spawnworker.definition.values import (
    Amount,
    FactValue,
    Heading,
    Longest,
    Name,
    Paths,
    PositiveDuration,
    Props,
    Text,
    WindowValue,
    choice,
)

Kind = Annotated[Literal["item", "mob", "structure"], choice("kind", "item", "mob", "structure")]
Flag = Annotated[str, choice("flag", "no_load", "no_roam", "water")]


@record
class Slot(Record):
    """Room for one object inside another."""

    id: Name | None = key("A name by which contents can ask for this slot.", default=None)
    class_: Name | None = key(
        "The class of thing that this slot takes.", spelled="class", default=None
    )


@record
class ObjectType(Record):
    """A kind of thing that can be in the world."""

    name: Text | None = key("What people see in place of the key.", default=None)
    kind: Kind = key(
        "A mob roams and keeps its seat when it moves; items and structures do not.", default="item"
    )
    props: Props = key(
        "Any JSON, handed to the game with each object of this type.",
        default_factory=dict,
        hash=False,
    )
    tags: Tags = key("Names by which {tagged: ...} selects this type.", default=frozenset())
    on_spawn: tuple[Text, ...] = key(
        "Commands for the game, sent with each spawned event.", default=()
    )
    pickable: bool = key("Whether players can pick it up.", default=True)
    destroyable: bool = key("Whether players can destroy it.", default=True)
    needs_approval: bool = key(
        "Whether the game holds such objects for approval. Spawned ones come approved.",
        default=False,
    )
    payload: bool = key("Marks a type that cannot be spawned.", default=False)
    slots: tuple[Slot, ...] | None = key(
        "Room for contents. Without this key, the game settles where contents go.", default=None
    )
    slot_class: Name | None = key("The class of slot that this type fits.", default=None)


@record
class Place(Record):
    """A room, or a named part of a scene."""

    area: Area | None = key("Where objects land within the place.", default=None)
    flags: frozenset[Flag] = key(
        "What a random choice of place must keep out. A place asked for by name is always "
        "eligible.",
        default=frozenset(),
    )
    name: Text | None = key("What people see in place of the key.", default=None)
    tags: Tags = key("Names by which {tagged: ...} selects this place.", default=frozenset())
    heading: Heading | None = key(
        "Which way objects face here, unless their rule has a heading.", default=None
    )
    props: Props = key(
        "Any JSON for objects placed here, laid between the type's props and the rule's.",
        default_factory=dict,
        hash=False,
    )
    weight: Amount = key(
        "Its share of the draws among tagged spots. The default is 1; 0 is never drawn.", default=1
    )


@record
class Scene(Record):
    """A map, zone or region."""

    name: Text | None = key("What people see in place of the key.", default=None)
    area: Area | None = key("Where objects land when a rule has no where.", default=None)
    no_spawn: tuple[Area, ...] = key(
        "Areas that scatter, near_players and around stay out of.", default=()
    )
    universe: bool = key("Marks a scene that nothing can spawn in.", default=False)
    repopulate_every: PositiveDuration | None = key(
        "The interval of this scene's spawners that have when: repopulate.", default=None
    )
    places: Annotated[
        dict[Name, Place], Field(max_length=MOST_PLACES), Longest(MOST_PLACES, TOO_MANY_PLACES)
    ] = key("Rooms or named parts of the scene.", default_factory=dict, hash=False)
    places_from: Paths = key(
        "Tiled, GeoJSON or CSV files whose markers are added as places. The API refuses this key.",
        default=(),
    )
    paths: dict[Name, Annotated[tuple[Name, ...], Field(min_length=1)]] = key(
        "Named lists of places.", default_factory=dict, hash=False
    )
    initial: Annotated[tuple[Rule, ...], RULES_OF_ONE_RUN] = key(
        "Rules that run once, when an instance starts. No spawner owns their objects.", default=()
    )


@record
class Clock(Record):
    """The game's own day and night."""

    day_length: PositiveDuration = key("How long a game day lasts in real time.")
    night: WindowValue = key("The part of the game day that is night, in game time.")


@record
class World(Record):
    """The object types and scenes of a game."""

    coordinates: Annotated[Literal["flat", "geo"], choice("coordinates", "flat", "geo")] = key(
        "flat for [x, y] and [x, y, z]; geo for {lat, lon}, with lengths in metres.", default="flat"
    )
    clock: Clock | None = key("The game's own day and night, for period conditions.", default=None)
    difficulties: tuple[Name, ...] = key(
        "Their names, lowest first. An instance defaults to the first.", default=()
    )
    facts: dict[Name, FactValue | None] | None = key(
        "The facts that the game reports, with their starting values.", default=None, hash=False
    )
    types: dict[Name, ObjectType] = key(
        "The kinds of thing that can appear, by name.", default_factory=dict, hash=False
    )
    scenes: dict[Name, Scene] = key(
        "Maps, zones or regions, by name.", default_factory=dict, hash=False
    )

    def scene_title(self, name: str) -> str:
        """What people call it."""
        scene = self.scenes.get(name)
        return (scene and scene.name) or name

    def type_title(self, name: str) -> str:
        spec = self.types.get(name)
        return (spec and spec.name) or name
