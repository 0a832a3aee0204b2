"""What game servers and game masters send."""

from collections.abc import KeysView
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    field_validator,
    model_validator,
)
from pydantic_core import core_schema

from spawnworker.definition.calendar import to_ms
from spawnworker.definition.geometry import spell_point
from spawnworker.definition.limits import MOST_NAME_LENGTH, MOST_REPORT_ENTRIES
from spawnworker.definition.model import Area
from spawnworker.definition.model.record import tidied
from spawnworker.definition.revision import Rate
from spawnworker.definition.values import (
    Amount,
    FactValue,
    Name,
    PointValue,
    PositiveDuration,
    Props,
    Text,
    TimeZone,
    Whole,
)
from spawnworker.engine.model.events import encode
from spawnworker.engine.model.state import GAME_ID_PREFIX
from spawnworker.errors import TooLarge

Label = Annotated[Text, Field(max_length=MOST_NAME_LENGTH)]
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC) for year in (2000, 2200))

Facts = dict[Name, FactValue | None]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        """Many serialisers send null for a key that was not set."""
        if type(data) is not dict or cls.model_config["extra"] == "allow":
            return data
        known = _keys(cls)
        # A report holds up to 10,000 of these, nearly always with nothing to tidy.
        if data.keys() <= known and None not in data.values():
            return data
        return tidied(data, known)


@cache
def _keys(model: type[Input]) -> KeysView[str]:
    return dict.fromkeys(field.alias or name for name, field in model.model_fields.items()).keys()


class Origin(Input):
    """The circle that `where: {origin: ...}` refers to."""

    at: PointValue
    radius: Amount = 0

    def spelled(self) -> dict[str, Any]:
        return {"at": spell_point(self.at), "radius": self.radius}


class Start(Input):
    """How an instance starts. By default it plays the latest world, with a random seed."""

    version: Whole | None = None
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    difficulty: Name | None = None
    facts: Facts = {}
    scene_facts: dict[Name, Facts] = {}
    players: dict[Name, Whole] = {}
    origin: Origin | None = None
    time_zone: TimeZone | None = None
    idle_timeout: PositiveDuration | None = None


class Upgrade(Input):
    """The world version to move to; by default the latest."""

    version: Whole | None = None


class Move(Input):
    """Where an object is now. Without `scene` it stays in its own, or goes to its parent's."""

    id: Label
    scene: Name | None = None
    place: Name | None = None
    at: PointValue | None = None
    parent: Label | None = None


class Addition(Move):
    """An object that the game made itself. Its id starts with `g-`."""

    type: Name
    props: Props = {}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.id.startswith(GAME_ID_PREFIX):
            raise ValueError(f"the id of an added object starts with {GAME_ID_PREFIX}")
        if self.scene is None and self.parent is None:
            raise ValueError("an added object needs a scene or a parent")
        return self


class Correction(Input):
    """Where the game really put an object, such as on the ground. It keeps its seat."""

    id: Label
    at: PointValue


class Update(Input):
    """Props to lay over an object's own. A null takes that prop away."""

    id: Label
    props: Props


class Whereabouts(Input):
    """Where a player is."""

    id: Label
    scene: Name
    at: PointValue


class WrittenArea(NamedTuple):
    """An area, with the JSON that it was read from."""

    area: Area
    document: bytes


AreaValue = Annotated[
    WrittenArea,
    GetPydanticSchema(
        lambda _, handler: core_schema.no_info_wrap_validator_function(
            lambda value, read: WrittenArea(read(value), encode(value)),
            handler.generate_schema(Area),
        )
    ),
]


class Report(Input):
    """What happened in the game. It applies in the order of these keys, wholly or not at all."""

    facts: Facts = {}
    scene_facts: dict[Name, Facts] = {}
    players: dict[Name, Whole] = {}
    positions: list[Whereabouts] = []
    left: list[Label] = []
    blocked: dict[Name, dict[Name, AreaValue | None]] = {}
    added: list[Addition] = []
    updated: list[Update] = []
    corrected: list[Correction] = []
    moved: list[Move] = []
    rejected: list[Label] = []
    removed: list[Label] = []
    by: Label | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_not_too_long(cls, data: Any) -> Any:
        if isinstance(data, dict):
            parts = list(data.values())
            for scenes in (data.get("scene_facts"), data.get("blocked")):
                parts += scenes.values() if isinstance(scenes, dict) else ()
            entries = sum(len(part) for part in parts if isinstance(part, list | dict))
            if entries > MOST_REPORT_ENTRIES:
                raise TooLarge(
                    f"A report has at most {MOST_REPORT_ENTRIES:,} entries, not {entries:,}."
                )
        return data

    def ids(self) -> list[str]:
        """Every object that it names."""
        placed = [*self.added, *self.moved]
        named = [entry.id for entry in placed] + [entry.id for entry in self.updated]
        named += [entry.id for entry in self.corrected]
        return named + [e.parent for e in placed if e.parent] + self.rejected + self.removed


class Player(Input):
    id: Label
    species: Name | None = None


class GameEvent(Input):
    """Something that `when: {event: ...}` spawners wait for, in one scene or in all."""

    name: Name
    scene: Name | None = None
    player: Player | None = None
    origin: Origin | None = None


class Load(Input):
    """One rule of the game file, without `keep`, plus the scene or the player that it is for."""

    model_config = ConfigDict(extra="allow")

    scene: Name | None = None
    player: Player | Label | None = None

    @field_validator("player")
    @classmethod
    def _name_is_a_player(cls, player: Player | str | None) -> Player | None:
        return Player(id=player) if isinstance(player, str) else player

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if self.scene is None and self.player is None:
            raise ValueError("load needs a scene or a player")
        return self


class Selection(Input):
    """All spawners, or those of a scene, those that can place a type, or those named.

    `copy` picks one copy of the one spawner that is named.
    """

    scene: Name | None = None
    type: Name | None = None
    spawners: list[Name] | None = None
    of_copy: Text | None = Field(default=None, alias="copy")

    @model_validator(mode="after")
    def _copy_has_a_spawner(self) -> Self:
        if self.of_copy is not None and len(self.spawners or ()) != 1:
            raise ValueError("copy goes with exactly one spawner")
        return self


class SetRate(Input):
    """Runs and respawns come `rate` times as often, for a time: `from` then, or from now."""

    rate: Annotated[float, Field(ge=0.01, le=100, allow_inf_nan=False)]
    length: PositiveDuration = Field(alias="for")
    scene: Name | None = None
    type: Name | None = None
    start: Annotated[AwareDatetime, Field(ge=_EARLIEST, lt=_LATEST)] | None = Field(
        None, alias="from"
    )

    def as_rate(self, now: int) -> Rate:
        start = now if self.start is None else to_ms(self.start)
        return Rate(self.rate, start, start + self.length, self.scene, self.type)


class MoveTimer(Input):
    """The new end of a timer. A time in the past means now."""

    due_at: AwareDatetime
