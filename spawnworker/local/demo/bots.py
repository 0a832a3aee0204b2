"""Made-up players. They look at a mirror and report what they do."""

from contextlib import suppress
from itertools import count
from random import Random

from spawnworker.client import Blocking, GameObject, Mirror, NotFound

NAMES = ("Ash", "Birch", "Cedar", "Elder", "Hazel", "Larch", "Rowan", "Willow")
PREY = {
    "crab",
    "fox",
    "moth",
    "tentacle",
    "rat",
    "pearl",
    "tin",
    "amber",
    "starstone",
    "chest",
    "smuggler",
}
ROOMS = ("hall", "kitchen", "stairs", "cellar")
TURNS_OF_WEATHER = 90  # One spell in three is a storm.


class Crowd:
    """The players of one instance."""

    def __init__(self, world: Mirror[Blocking], size: int, dice: Random) -> None:
        self._world = world
        self._size = size
        self._dice = dice
        self._turns = count()

    def take_turn(self) -> None:
        if self._world.stopped:
            return
        turn = next(self._turns)
        if turn == 0:
            self._world.report(players={"island": self._size, "reef": 2, "lighthouse": 1})
        if turn % TURNS_OF_WEATHER == 0:
            self._world.report(facts={"storm": turn // TURNS_OF_WEATHER % 3 == 1})
        for deed, chance in (
            (self._hunt, min(0.9, self._size / 10)),
            (self._scuttle, 0.8),
            (self._do_the_rounds, 0.2),
            (self._fight_the_kraken, 0.3),
            (self._join, 0.03),
        ):
            if self._dice.random() < chance:
                deed()

    def _hunt(self) -> None:
        if prey := self._any(*PREY):
            self._world.report(removed=[prey.id], by=self._dice.choice(NAMES))

    def _scuttle(self) -> None:
        """A crab heads for another, which keeps it on the beach."""
        crab, other = self._any("crab"), self._any("crab")
        if crab and other and isinstance(crab.at, list) and isinstance(other.at, list):
            at = [round(a + (b - a) / 8, 1) for a, b in zip(crab.at, other.at, strict=False)]
            self._world.report(moved=[{"id": crab.id, "place": crab.place, "at": at}])

    def _do_the_rounds(self) -> None:
        if keeper := self._any("keeper"):
            self._world.report(moved=[{"id": keeper.id, "place": self._dice.choice(ROOMS)}])

    def _fight_the_kraken(self) -> None:
        if kraken := self._any("kraken"):
            health = kraken.props.get("health", 0) - self._dice.randint(2, 6)
            if health > 0:
                self._world.report(updated=[{"id": kraken.id, "props": {"health": health}}])
            else:
                self._world.report(removed=[kraken.id], by=self._dice.choice(NAMES))

    def _join(self) -> None:
        with suppress(NotFound):  # Someone has just stopped the instance.
            self._world.instance.send_event("new_player", player={"id": self._dice.choice(NAMES)})

    def _any(self, *types: str) -> GameObject | None:
        found = [each for each in self._world.objects.values() if each.type in types]
        return self._dice.choice(found) if found else None
