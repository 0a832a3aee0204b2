"""Points, facts and player counts, as they are typed on a command line."""

from collections.abc import Callable
from datetime import datetime

import click

from spawnworker.cli.pairs import pairs_option as pairs_option
from spawnworker.cli.pairs import read_value
from spawnworker.cli.remote.connection import Command
from spawnworker.client.data import Origin, Point


def read_point(text: str) -> Point:
    parts = [part.strip() for part in text.strip("[]{} ").split(",")]
    named = dict(part.replace(":", "=").replace(" ", "").partition("=")[::2] for part in parts)
    is_geo = len(parts) == 2 and named.keys() == {"lat", "lon"}
    numbers = [read_value(part) for part in (named.values() if is_geo else parts)]
    if len(numbers) not in (2, 3) or any(type(number) not in (int, float) for number in numbers):
        raise ValueError(f"{text!r} is not X,Y or X,Y,Z or lat=LAT,lon=LON.")
    return dict(zip(named, numbers, strict=True)) if is_geo else numbers


def read_time(text: str) -> datetime:
    """Without an offset, a time is in this machine's zone."""
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time such as '2027-06-01 20:00'.") from None


def state_options(command: Command) -> Command:
    """The options `facts`, `scene_facts` and `players`."""
    for option in (
        pairs_option("--players", "players", "SCENE=N", "A scene's player count."),
        pairs_option("--scene-fact", "scene_facts", "SCENE:NAME=VALUE", "A fact of one scene."),
        pairs_option("--fact", "facts", "NAME=VALUE", "A fact. The value null unsets it."),
    ):
        command = option(command)
    return command


def circle(at: Point | None, radius: float | None) -> Origin | None:
    if at is None:
        if radius is not None:
            raise click.UsageError("--radius needs a point to go round.")
        return None
    return {"at": at} if radius is None else {"at": at, "radius": radius}


def point_option(flag: str, help: str) -> Callable[[Command], Command]:
    spelling = "X,Y[,Z] or lat=LAT,lon=LON."
    return click.option(flag, type=read_point, metavar="POINT", help=f"{help}: {spelling}")


radius_option = click.option("--radius", type=float, help="The radius of a circle round it.")
search_option = click.option(
    "--search",
    metavar="WORDS",
    help="Only those with these words in their name or notes, or in a type's or scene's name.",
)
TRY_SEARCH = "--type takes a type's key. To go by the name that players see, use --search."
