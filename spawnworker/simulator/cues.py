"""The steps of a script, as they are written."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Annotated, Any

from spawnworker.definition.layout import AlsoKeysOf
from spawnworker.definition.limits import MOST_REPORT_ENTRIES
from spawnworker.definition.model import Rule
from spawnworker.definition.model.record import Record
from spawnworker.definition.times import SECOND
from spawnworker.definition.values import (
    Amount,
    Duration,
    Name,
    PointValue,
    PositiveDuration,
    Text,
    Whole,
    read_amount,
    read_name,
    read_whole,
    spelled,
    whole,
)
from spawnworker.definition.wording import listed, show
from spawnworker.engine.commands.base import Command
from spawnworker.engine.commands.instance import LoadRule, StartRate
from spawnworker.engine.commands.playing import SendEvent
from spawnworker.engine.commands.spawners import (
    DespawnObjects,
    RepopulateScene,
    RunSpawners,
    SetPaused,
    just,
)
from spawnworker.engine.model.inputs import (
    AreaValue,
    Facts,
    GameEvent,
    Label,
    Load,
    SetRate,
    Whereabouts,
)

WALKERS_REPORT_EVERY = 10 * SECOND
_TIMING = ("after", "every", "until")


def read_share(value: object) -> float:
    text = value.strip() if isinstance(value, str) else ""
    if not text.endswith("%") or (percent := read_amount(text[:-1].strip())) > 100:
        raise ValueError(f"expected a share from 0% to 100%, such as 5%, not {show(value)}")
    return percent / 100


@dataclass(frozen=True, slots=True)
class Take(Record):
    """Players take the oldest `count` of the objects that match, a random `share`, or all."""

    type: Name | None = None
    scene: Name | None = None
    spawner: Name | None = None
    count: Whole | None = None
    share: Annotated[float, spelled(read_share, type="string")] | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.share is not None:
            raise ValueError("remove takes count or share, not both")


@dataclass(frozen=True, slots=True)
class Drop(Record):
    """Objects that the game makes itself."""

    type: Name
    scene: Name
    count: Annotated[int, whole(0, MOST_REPORT_ENTRIES)] = 1
    place: Name | None = None
    at: PointValue | None = None


@dataclass(frozen=True, slots=True)
class Wander(Record):
    """Players who walk about a scene, and leave at the step's `until`."""

    scene: Name
    players: Annotated[int, whole(1, MOST_REPORT_ENTRIES)] = 1
    speed: Amount | None = None  # in lengths a second


@dataclass(frozen=True, slots=True)
class Cue(Record):
    """One step. What it does happens in the order of these keys."""

    after: Duration = 0
    every: PositiveDuration | None = None
    until: Duration | None = None
    apply: Text | None = None
    facts: Facts = field(default_factory=dict)
    scene_facts: dict[Name, Facts] = field(default_factory=dict)
    players: dict[Name, Whole] = field(default_factory=dict)
    positions: list[Whereabouts] = field(default_factory=list)
    left: list[Label] = field(default_factory=list)
    blocked: dict[Name, dict[Name, AreaValue | None]] = field(default_factory=dict)
    add: Drop | None = None
    remove: Take | None = None
    event: GameEvent | None = None
    pause: Name | None = None
    resume: Name | None = None
    despawn: Name | None = None
    run: Name | None = None
    repopulate: Name | None = None
    load: Annotated[Load, AlsoKeysOf(Rule)] | None = None
    rate: SetRate | None = None
    wander: Wander | None = None

    def __post_init__(self) -> None:
        actions = [each.name for each in fields(self) if each.name not in _TIMING]
        if not any(getattr(self, action) for action in actions):
            raise ValueError(f"this step does nothing: give it {listed(actions)}")
        if self.wander and sum(bool(getattr(self, action)) for action in actions) > 1:
            raise ValueError("wander takes a step of its own, as it repeats")
        if self.until is not None and (self.interval is None or self.until <= self.after):
            raise ValueError("until goes with every, and comes later than after")

    @property
    def interval(self) -> int | None:
        return self.every or (WALKERS_REPORT_EVERY if self.wander else None)

    def commands(self) -> Iterator[Command[Any]]:
        """What it orders, after its reports."""
        if self.event:
            yield SendEvent(self.event)
        if self.pause:
            yield SetPaused(just(self.pause), True)
        if self.resume:
            yield SetPaused(just(self.resume), False)
        if self.despawn:
            yield DespawnObjects(just(self.despawn))
        if self.run:
            yield RunSpawners(just(self.run))
        if self.repopulate:
            yield RepopulateScene(self.repopulate)
        if self.load:
            yield LoadRule(self.load)
        if self.rate:
            yield StartRate(self.rate)


def read_take(text: str) -> Take:
    """`coin=3`, `coin=10%`, or without a type, for objects of every type."""
    name, _, amount = (part.strip() for part in text.rpartition("="))
    if not amount.lstrip(".")[:1].isdigit():
        raise ValueError(f"expected an amount such as coin=3, coin=10% or 5%, not {show(text)}")
    type = read_name(name) if name else None
    if amount.endswith("%"):
        return Take(type, share=read_share(amount))
    return Take(type, count=read_whole(amount))
