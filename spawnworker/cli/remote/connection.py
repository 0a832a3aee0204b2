"""Connecting, and the arguments that name a game or an instance."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from spawnworker.client import Blocking, Client, ClientError, Denied, Game, Instance
from spawnworker.errors import SpawnworkerError

RemoteGame = Game[Blocking]
RemoteInstance = Instance[Blocking]
Command = Callable[..., None]

PATIENCE_SECONDS = 2  # Enough for one "try again in a second". Someone is waiting at a terminal.
TIMEOUT_SECONDS = 600  # Saving or starting a very large game takes a while.

copy_option = click.option(
    "--copy", metavar="NAME", help="Only this copy: its scene, place or player."
)


@contextmanager
def connected() -> Iterator[Client]:
    try:
        with Client(patience=PATIENCE_SECONDS, timeout=TIMEOUT_SECONDS) as client:
            yield client
    except Denied as error:
        raise SpawnworkerError(f"SPAWNWORKER_TOKEN was refused. {error}") from error
    except ClientError as error:
        raise SpawnworkerError(str(error)) from error


def on_game(command: Command) -> Command:
    """Add the argument GAME, and call the command with that game."""

    @click.argument("game")
    @wraps(command)
    def with_game(game: str, **options: Any) -> None:
        with connected() as client:
            command(client.game(game), **options)

    return with_game


def on_instance(command: Command) -> Command:
    """Add the arguments GAME and INSTANCE, and call the command with that instance."""

    @on_game
    @click.argument("instance")
    @wraps(command)
    def with_instance(game: RemoteGame, instance: str, **options: Any) -> None:
        command(game.instance(instance), **options)

    return with_instance
