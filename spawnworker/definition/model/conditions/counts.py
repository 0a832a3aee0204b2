"""Conditions on who and what is in the scene."""

from collections.abc import Iterator

from spawnworker.definition.model.conditions.base import Condition, Finding
from spawnworker.definition.model.mentions import Mention
from spawnworker.definition.model.record import Record, key, record
from spawnworker.definition.model.surroundings import Surroundings
from spawnworker.definition.model.topics import Life, Nearness, ObjectCount, PlayerCount, Topic
from spawnworker.definition.values import Amount, Name, Whole
from spawnworker.definition.wording import counted


@record
class PlayersAtLeast(Record, Condition):
    """The scene has that many players."""

    players: Whole = key("The least number of players in the scene.", spelled="players_at_least")

    def examine(self, around: Surroundings) -> Finding:
        players = around.players()
        return Finding(self, players >= self.players, players)

    def topics(self, scene: str) -> Iterator[Topic]:
        yield PlayerCount(scene)

    def mentions(self) -> tuple[()]:
        return ()

    def asked(self, around: Surroundings) -> str:
        return f"the scene has at least {counted(self.players, 'player')}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"{around.scene_title()} has {counted(finding.value, 'player')}"


@record
class PlayerWithin(Record, Condition):
    """A player is near the area of the spawner, or of the copy."""

    within: Amount = key("How near a player must come to its area.", spelled="player_within")
    stay: Amount | None = key(
        "Once true, it stays so until no player is this near. The default is a quarter more.",
        default=None,
    )

    def __post_init__(self) -> None:
        if self.stay is not None and self.stay < self.within:
            raise ValueError("stay must not be below player_within")

    @property
    def distances(self) -> tuple[float, float]:
        """Where it turns true, and where it turns false again."""
        return self.within, self.within * 1.25 if self.stay is None else self.stay

    def examine(self, around: Surroundings) -> Finding:
        return Finding(self, around.is_player_near(*self.distances))

    def topics(self, scene: str) -> Iterator[Topic]:
        yield Nearness(scene)

    def mentions(self) -> tuple[()]:
        return ()

    def asked(self, around: Surroundings) -> str:
        return f"a player is within {self.within:g}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return "a player is near" if finding.holds else "no player is that near"


@record
class Objects(Record, Condition):
    """The scene holds that many top-level objects of a type."""

    type: Name = key("The type to count in the scene.", spelled="objects")
    fewer_than: Whole | None = key("Holds while the count is below this.", default=None)
    at_least: Whole | None = key("Holds if the value is this or more.", default=None)

    def __post_init__(self) -> None:
        if self.fewer_than is None and self.at_least is None:
            raise ValueError("objects needs fewer_than or at_least")
        if self.fewer_than is not None and self.fewer_than <= (self.at_least or 0):
            raise ValueError(f"this never holds: fewer_than must be above {self.at_least or 0}")

    def examine(self, around: Surroundings) -> Finding:
        number = around.objects(self.type)
        few_enough = self.fewer_than is None or number < self.fewer_than
        return Finding(self, few_enough and number >= (self.at_least or 0), number)

    def topics(self, scene: str) -> Iterator[Topic]:
        yield ObjectCount(scene, self.type)

    def mentions(self) -> Iterator[Mention]:
        yield Mention("type", self.type, ("objects",))

    def asked(self, around: Surroundings) -> str:
        bounds = {"at least": self.at_least, "fewer than": self.fewer_than}
        within = " and ".join(f"{word} {n}" for word, n in bounds.items() if n is not None)
        return f"the scene holds {within} × {around.type_title(self.type)}"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"{around.scene_title()} holds {finding.value} × {around.type_title(self.type)}"


@record
class Alive(Record, Condition):
    """Another spawner of the scene has a live object."""

    spawner: Name = key("Another spawner of the same scene.", spelled="alive")

    def examine(self, around: Surroundings) -> Finding:
        live = around.live(self.spawner)
        return Finding(self, live > 0, live)

    def topics(self, scene: str) -> Iterator[Topic]:
        yield Life(self.spawner)

    def mentions(self) -> Iterator[Mention]:
        yield Mention("spawner", self.spawner, ("alive",))

    def asked(self, around: Surroundings) -> str:
        return f"{self.spawner} has a live object"

    def found(self, around: Surroundings, finding: Finding) -> str:
        return f"{self.spawner} has {counted(finding.value, 'live object')}"
