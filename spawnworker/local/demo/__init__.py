"""The demo: a small game, and bots that play it through the client as a game server would."""

import random
import time
from importlib.resources import files

from spawnworker.client import Blocking, Client, Game
from spawnworker.local.demo.bots import Crowd
from spawnworker.local.demo.strollers import Strollers

GAME = "lantern-isles"
# Instance -> its difficulty, and how many players it has.
INSTANCES = {"eu-1": ("calm", 8), "eu-2": ("calm", 2), "us-1": ("rough", 24)}
TURN_SECONDS = 0.5


def set_up(client: Client) -> Game[Blocking]:
    """Save the game and start its instances. What was edited since an earlier run stays."""
    game = client.game(GAME)
    if all(known["name"] != GAME for known in client.games()):
        game.apply(files(__name__).joinpath(f"{GAME}.yaml").read_bytes())
    running = {instance["name"] for instance in game.instances()}
    for name, (difficulty, _) in INSTANCES.items():
        if name not in running:
            game.instance(name).start(difficulty=difficulty)
    if not running:
        game.instance("eu-2").pause("pearls")
    return game


def play(game: Game[Blocking]) -> None:
    """Play for ever."""
    dice = random.Random()
    worlds = [(game.mirror(name), size) for name, (_, size) in INSTANCES.items()]
    crowds: list[Crowd | Strollers] = [Crowd(world, size, dice) for world, size in worlds]
    crowds += [Strollers(world, size, dice, TURN_SECONDS) for world, size in worlds]
    while True:
        game.poll()
        for crowd in crowds:
            crowd.take_turn()
        time.sleep(TURN_SECONDS)
