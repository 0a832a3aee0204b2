"""Starting, stopping and listing instances."""

from typing import Any

import click

from spawnworker.cli.output import (
    counted,
    json_option,
    note,
    print_json,
    print_table,
    progress,
    say,
)
from spawnworker.cli.remote.connection import RemoteGame, RemoteInstance, on_game, on_instance
from spawnworker.cli.remote.options import circle, point_option, radius_option, state_options
from spawnworker.cli.remote.wording import compact, local_time, relative
from spawnworker.client import Json
from spawnworker.client.data import InstanceView, Point
from spawnworker.client.wire import present


@click.group()
def instance() -> None:
    """Start, stop, revive, upgrade and list a game's instances."""


@instance.command()
@on_instance
@click.option("--version", type=int, help="The world version.  [default: the latest]")
@click.option("--seed", type=int, help="What all rolls follow from.  [default: random]")
@click.option("--difficulty", metavar="NAME", help="[default: the world's first]")
@state_options
@point_option("--origin", "The middle of its origin")
@radius_option
@click.option("--time-zone", metavar="ZONE", help="[default: the game's]")
@click.option("--idle-timeout", metavar="DURATION", help="Stop it when nobody calls for this long.")
@json_option
def start(
    instance: RemoteInstance,
    origin: Point | None,
    radius: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Start an instance, unless it runs already.

    \b
    Examples:
      spawnworker instance start my-game eu-1
      spawnworker instance start my-game test --seed 7 --fact storm=true --idle-timeout 1h
    """
    with progress(f"Starting {instance.name}"):
        view = instance.start(**present(origin=circle(origin, radius), **options))
    _print_summary(view, as_json)


@instance.command()
@on_instance
def stop(instance: RemoteInstance) -> None:
    """Stop an instance. It is kept for a while, and can be revived.

    \b
    Example:
      spawnworker instance stop my-game eu-1
    """
    instance.stop()
    say(f"Stopped {instance.name}.")


@instance.command()
@on_instance
@click.option("--id", type=int, help="From `instance list --stopped`.  [default: the latest]")
@json_option
def revive(instance: RemoteInstance, id: int | None, as_json: bool) -> None:
    """Bring a stopped instance back, with its objects, timers, counters and history.

    \b
    Example:
      spawnworker instance revive my-game eu-1
    """
    _print_summary(instance.revive(id), as_json)


@instance.command()
@on_instance
@click.option("--version", type=int, help="The world version.  [default: the latest]")
@json_option
def upgrade(instance: RemoteInstance, version: int | None, as_json: bool) -> None:
    """Move an instance to another world version.

    \b
    Example:
      spawnworker instance upgrade my-game eu-1
    """
    _print_summary(instance.upgrade(version), as_json)


@instance.command()
@on_instance
@json_option
def show(instance: RemoteInstance, as_json: bool) -> None:
    """Show an instance's settings, facts, rates and scenes.

    \b
    Example:
      spawnworker instance show my-game eu-1
    """
    view = instance.describe()
    _print_summary(view, as_json)
    if as_json:
        return
    settings = {key: view.get(key) for key in ("seed", "difficulty", "time_zone", "idle_timeout")}
    say(f"Started: {local_time(view['started_at'])}")
    say(f"Settings: {_pairs(present(**settings))}")
    say(f"Facts: {_pairs(view['facts']) or 'none'}")
    for rate in view["rates"]:
        scope = rate["scene"] or "every scene"
        of = f" for {rate['type']}" if rate.get("type") else ""
        start = f" from {local_time(rate['from'])}" if rate.get("from") else ""
        say(f"Rate: {rate['rate']:g}{of} in {scope},{start} until {local_time(rate['until'])}")
    for cap in view["caps"]:
        scope = f"in {cap['scene']}" if cap["scene"] else cap["limit"]
        left = max(0, cap["most"] - cap["found"])
        say(f"Cap: {cap['cap']} ({scope}) has {left:,} of {cap['most']:,} left")
    say()
    rows = (
        (name, scene["players"], sum(scene["objects"].values()), _pairs(scene["facts"]))
        for name, scene in view["scenes"].items()
    )
    print_table(("scene", "players", "objects", "facts"), rows)


@instance.command("list")
@on_game
@click.option("--stopped", is_flag=True, help="Those that can be revived, the latest first.")
@json_option
def list_(game: RemoteGame, stopped: bool, as_json: bool) -> None:
    """List a game's instances.

    \b
    Example:
      spawnworker instance list my-game
    """
    (_print_stopped if stopped else print_instances)(game, as_json)


def _print_stopped(game: RemoteGame, as_json: bool) -> None:
    found = game.stopped()
    if as_json:
        print_json({"instances": found})
    elif found:
        rows = (
            (
                *(each["id"], each["name"], each["live"], relative(each["stopped_at"])),
                *(each["stopped_by"], local_time(each["kept_until"])),
            )
            for each in found
        )
        print_table(("id", "name", "objects", "stopped", "by", "kept until"), rows)
    else:
        note("No stopped instance is kept.")


def print_instances(game: RemoteGame, as_json: bool) -> None:
    found = game.instances()
    if as_json:
        print_json({"instances": found})
    elif found:
        keys = ("name", "live", "version", "difficulty")
        rows = ((*(each[key] for key in keys), relative(each["started_at"])) for each in found)
        print_table((*keys, "started"), rows)
    else:
        note(f"No instance runs. Start one with `spawnworker instance start {game.name} NAME`.")


def _print_summary(view: InstanceView, as_json: bool) -> None:
    if as_json:
        print_json(view)
    else:
        live = counted(view["live"], "live object")
        say(f"{view['name']} is running world version {view['version']}, with {live}.")


def _pairs(values: Json) -> str:
    return ", ".join(f"{name}={compact(value)}" for name, value in values.items())
