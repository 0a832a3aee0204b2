"""A game as frozen dataclasses. Their annotations say how a game file spells each field."""

from spawnworker.definition.model.areas import (
    Area,
    AtOrigin,
    AtPlace,
    OnPath,
    Spots,
    ToPlayer,
    Where,
)
from spawnworker.definition.model.caps import Cap
from spawnworker.definition.model.conditions.base import Condition
from spawnworker.definition.model.conditions.counts import Alive, Objects, PlayersAtLeast
from spawnworker.definition.model.conditions.dates import Between, Recurring, TimeBetween
from spawnworker.definition.model.conditions.facts import Difficulty, Fact, Op, Period, Species
from spawnworker.definition.model.conditions.logic import All, AnyOf, Not
from spawnworker.definition.model.game import Crowd, Game, Limits, Spawner
from spawnworker.definition.model.rules import (
    ONCE,
    Entry,
    Kits,
    More,
    NextMatch,
    Rule,
    SlotRequest,
    passed_down,
)
from spawnworker.definition.model.schedules import (
    Cleared,
    Cron,
    Daily,
    Every,
    FewerThan,
    Kills,
    OnceAfter,
    OnEvent,
    Repopulate,
    Start,
    When,
)
from spawnworker.definition.model.tags import Tagged
from spawnworker.definition.model.world import Clock, ObjectType, Place, Scene, Slot, World
from spawnworker.definition.values import Document, GeoPoint, Point, Span, Window

__all__ = [
    "ONCE",
    "Alive",
    "All",
    "AnyOf",
    "Area",
    "AtOrigin",
    "AtPlace",
    "Between",
    "Cap",
    "Cleared",
    "Clock",
    "Condition",
    "Cron",
    "Crowd",
    "Daily",
    "Difficulty",
    "Document",
    "Entry",
    "Every",
    "Fact",
    "FewerThan",
    "Game",
    "GeoPoint",
    "Kills",
    "Kits",
    "Limits",
    "More",
    "NextMatch",
    "Not",
    "ObjectType",
    "Objects",
    "OnEvent",
    "OnPath",
    "OnceAfter",
    "Op",
    "Period",
    "Place",
    "PlayersAtLeast",
    "Point",
    "Recurring",
    "Repopulate",
    "Rule",
    "Scene",
    "Slot",
    "SlotRequest",
    "Span",
    "Spawner",
    "Species",
    "Spots",
    "Start",
    "Tagged",
    "TimeBetween",
    "ToPlayer",
    "When",
    "Where",
    "Window",
    "World",
    "passed_down",
]
