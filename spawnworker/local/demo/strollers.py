"""The made-up players walk about the island, so that camps wake and gulls land round them."""

from importlib.resources import files
from random import Random

from spawnworker.client import Blocking, Mirror
from spawnworker.definition import load
from spawnworker.local.demo.bots import NAMES
from spawnworker.simulator.walkers import Walkers

SCENE = "island"
SPEED = 14  # lengths a second: the island is crossed in about a minute


class Strollers:
    """Where the players of one instance are. Each turn is that many `seconds` of walking."""

    def __init__(self, world: Mirror[Blocking], size: int, dice: Random, seconds: float) -> None:
        # The game as it ships, so that no edit of it can take the ground from under them.
        shipped = files("spawnworker.local.demo").joinpath("lantern-isles.yaml").read_bytes()
        scene = load(shipped, "demo").valid().world.scenes[SCENE]
        names = [_name(number) for number in range(size)]
        self._world, self._seconds = world, seconds
        self._walkers = Walkers(scene, names, SPEED, dice)

    def take_turn(self) -> None:
        if not self._world.stopped:
            walked = self._walkers.walk(self._seconds).items()
            self._world.report(
                positions=[{"id": id, "scene": SCENE, "at": at} for id, at in walked]
            )


def _name(number: int) -> str:
    round, index = divmod(number, len(NAMES))
    return NAMES[index] + f"-{round + 1}" * bool(round)
