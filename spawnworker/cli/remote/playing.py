"""Standing in for a game server."""

from typing import Any

import click
from msgspec import to_builtins

from spawnworker.cli.output import counted, json_option, print_json, say
from spawnworker.cli.remote.connection import RemoteInstance, on_instance
from spawnworker.cli.remote.options import (
    circle,
    pairs_option,
    point_option,
    radius_option,
    read_point,
    state_options,
)
from spawnworker.cli.remote.wording import print_placed
from spawnworker.client.data import Json, Player, Point


def _read_position(text: str) -> Json:
    who, _, point = text.partition("=")
    player, _, scene = who.rpartition(":")
    if not (player and scene and point):
        raise ValueError(f"{text!r} is not PLAYER:SCENE=POINT.")
    return {"id": player, "scene": scene, "at": read_point(point)}


@click.command()
@on_instance
@click.option("--removed", multiple=True, metavar="ID", help="An object that was killed or taken.")
@click.option("--rejected", multiple=True, metavar="ID", help="An object in an impossible spot.")
@pairs_option("--prop", "props", "ID:NAME=VALUE", "An object's prop. The value null unsets it.")
@click.option(
    "--position",
    "positions",
    multiple=True,
    type=_read_position,
    metavar="PLAYER:SCENE=POINT",
    help="Where a player is.",
)
@click.option("--left", multiple=True, metavar="PLAYER", help="A player who has gone.")
@pairs_option(
    "--blocked",
    "blocked",
    "SCENE:NAME=AREA",
    "An area, in JSON, where nothing spawns. The value null lifts it.",
)
@click.option("--by", metavar="NAME", help="Who did it, for the objects' histories.")
@state_options
@json_option
def report(instance: RemoteInstance, props: Json, as_json: bool, **options: Any) -> None:
    """Report removals, props, facts or players, as a game server does. Options may be repeated.

    A player count or a position lapses after five minutes.

    \b
    Examples:
      spawnworker report my-game eu-1 --fact storm=true --players park=3
      spawnworker report my-game eu-1 --removed k3f9 --by Ada
      spawnworker report my-game eu-1 --prop k3f9:health=40
      spawnworker report my-game eu-1 --position ada:park=3,4 --left bob
      spawnworker report my-game eu-1 --blocked 'park:base={"at": [3, 4], "radius": 20}'
    """
    options["updated"] = [{"id": id, "props": new} for id, new in props.items()]
    given = {name: value for name, value in options.items() if value}
    if not given.keys() - {"by"}:
        raise click.UsageError("There is nothing to report.")
    receipt = instance.report(**given)
    if as_json:
        print_json(to_builtins(receipt))
        return
    say(
        f"Removed {counted(len(receipt.removed), 'object')}." if options["removed"] else "Reported."
    )
    if receipt.gone:
        say(f"Gone already, or unknown: {', '.join(receipt.gone)}")


@click.command()
@on_instance
@click.argument("name")
@click.option("--scene", help="Send it to this scene only.")
@click.option("--player", "player_id", metavar="ID", help="The player that it is about.")
@click.option("--species", help="That player's species.")
@point_option("--origin", "Where it happens")
@radius_option
@json_option
def event(
    instance: RemoteInstance,
    name: str,
    scene: str | None,
    player_id: str | None,
    species: str | None,
    origin: Point | None,
    radius: float | None,
    as_json: bool,
) -> None:
    """Send an event, which runs the spawners that wait for it.

    \b
    Example:
      spawnworker event my-game eu-1 new_player --player p1 --species human
    """
    player: Player | None = {"id": player_id} if player_id else None
    if species:
        if player is None:
            raise click.UsageError("--species needs --player.")
        player["species"] = species
    placed = instance.send_event(name, scene=scene, player=player, origin=circle(origin, radius))
    print_placed(placed, as_json, f"No spawner waits for {name}, or those that do are held back.")
