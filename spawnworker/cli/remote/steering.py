"""A game master's commands."""

from datetime import UTC, datetime, timedelta

import click

from spawnworker.cli.output import counted, json_option, print_json, say
from spawnworker.cli.remote.connection import (
    Command,
    RemoteGame,
    RemoteInstance,
    copy_option,
    on_game,
    on_instance,
)
from spawnworker.cli.remote.options import (
    circle,
    pairs_option,
    point_option,
    radius_option,
    read_time,
)
from spawnworker.cli.remote.wording import local_time, print_placed, relative
from spawnworker.client import Json
from spawnworker.client.data import Point
from spawnworker.client.wire import present
from spawnworker.errors import Invalid


@click.command()
@on_instance
@click.argument("spawner")
@copy_option
@json_option
def run(instance: RemoteInstance, spawner: str, copy: str | None, as_json: bool) -> None:
    """Run a spawner now. Its limits and conditions hold, and its schedule stays as it is.

    \b
    Example:
      spawnworker run my-game eu-1 coins
    """
    placed = instance.run(spawner, copy=copy)
    why = "" if placed else instance.spawner(spawner, copy=copy)["why"]["text"]
    print_placed(placed, as_json, why)


def _selection(command: Command) -> Command:
    command = click.option("--type", help="Those that place this type.")(json_option(command))
    command = click.option("--scene", help="Those of this scene.")(copy_option(command))
    return on_instance(click.argument("spawner", required=False)(command))


@click.command()
@_selection
def pause(instance: RemoteInstance, as_json: bool, **selection: str | None) -> None:
    """Pause a spawner in one instance: without a name, all of them. Their objects stay.

    \b
    Examples:
      spawnworker pause my-game eu-1 coins
      spawnworker pause my-game eu-1 --scene park --type coin
    """
    _print_switched("Paused", instance.pause(**selection), as_json)


@click.command()
@_selection
def resume(instance: RemoteInstance, as_json: bool, **selection: str | None) -> None:
    """Resume a paused spawner: without a name, all of them.

    \b
    Examples:
      spawnworker resume my-game eu-1 coins
      spawnworker resume my-game eu-1
    """
    _print_switched("Resumed", instance.resume(**selection), as_json)


def _print_switched(verb: str, answer: Json, as_json: bool) -> None:
    if as_json:
        print_json(answer)
    else:
        names = answer["spawners"]
        say(f"{verb} {names[0] if len(names) == 1 else counted(len(names), 'spawner')}.")


@click.command()
@on_instance
@click.argument("spawner")
@copy_option
@json_option
def despawn(instance: RemoteInstance, spawner: str, copy: str | None, as_json: bool) -> None:
    """Remove a spawner's objects. They respawn as after any loss, unless it is paused.

    \b
    Example:
      spawnworker despawn my-game eu-1 wolves
    """
    answer = instance.despawn(spawner, copy=copy)
    if as_json:
        print_json(answer)
    else:
        say(f"Removed {counted(answer['despawned'], 'object')}.")


@click.command()
@on_instance
@click.argument("scene")
@json_option
def repopulate(instance: RemoteInstance, scene: str, as_json: bool) -> None:
    """Fill a scene's `keep` rules now, whatever their timers say.

    \b
    Example:
      spawnworker repop my-game eu-1 woods
    """
    print_placed(instance.repopulate(scene), as_json, "`spawnworker status` says why.")


@click.command()
@on_instance
@click.argument("what", metavar="TYPE|RULE")
@click.option("--kit", "is_kit", is_flag=True, help="The name is a kit's.")
@click.option("--scene", help="The scene to place it in.")
@click.option("--player", help="The player to give it to.")
@click.option("--count", help="A number or a range.  [default: 1]")
@click.option("--place", help="One of the scene's places.")
@point_option("--at", "A position")
@radius_option
@pairs_option("--prop", "props", "NAME=VALUE", "A property of the objects.")
@json_option
def load(
    instance: RemoteInstance,
    what: str,
    is_kit: bool,
    scene: str | None,
    player: str | None,
    count: str | None,
    place: str | None,
    at: Point | None,
    radius: float | None,
    props: Json,
    as_json: bool,
) -> None:
    """Place objects by hand, in a scene or for a player. No spawner owns them.

    \b
    Examples:
      spawnworker load my-game eu-1 coin --scene park --count 5 --at 10,20 --radius 3
      spawnworker load my-game eu-1 starter --kit --player p1
      spawnworker load my-game eu-1 '{type: chest, contains: [{type: coin}]}' --scene park
    """
    if not (scene or player):
        raise click.UsageError("Say where it goes, with --scene or --player.")
    if place and at:
        raise click.UsageError("Give --place or --at, not both.")
    rule = (
        _read_rule(what) if what.lstrip().startswith("{") else {"kit" if is_kit else "type": what}
    )
    where = circle(at, radius) or (place and {"place": place})
    rule |= present(count=count, where=where, props=props or None)
    placed = instance.load(rule, scene=scene, player={"id": player} if player else None)
    print_placed(placed, as_json, "The rule rolled nothing, or found no room.")


def _read_rule(text: str) -> Json:
    from spawnworker.definition import read_document

    return dict(read_document(text.encode(errors="surrogateescape"), "RULE"))


@click.command()
@on_instance
@click.argument("spawner")
@click.argument("timer_id", metavar="[TIMER]", required=False)
@click.option("--in", "delay", metavar="DURATION", help="End it this long from now, such as 5m.")
@click.option("--at", type=read_time, metavar="TIME", help="End it at this time.")
@copy_option
def timer(
    instance: RemoteInstance,
    spawner: str,
    timer_id: str | None,
    delay: str | None,
    at: datetime | None,
    copy: str | None,
) -> None:
    """Move the end of a timer: by default, the spawner's next. `why` lists them.

    A time without an offset is in this machine's time zone.

    \b
    Examples:
      spawnworker timer my-game eu-1 dragon --in 5m
      spawnworker timer my-game eu-1 coins run --at "2027-06-01 20:00"
    """
    if (delay is None) == (at is None):
        raise click.UsageError("Give either --in or --at.")
    due_at = at or datetime.now(UTC) + _read_delay(delay)
    if timer_id is None:
        detail = instance.spawner(spawner, copy=copy)
        if copy is None and detail.get("copies"):
            raise Invalid(f"{spawner} has copies, each with its own timers: name one with --copy.")
        timers = detail["timers"]
        if not timers:
            raise Invalid(f"{spawner} has no running timer.")
        timer_id = min(timers, key=lambda running: running["due_at"])["id"]
    end = instance.move_timer(spawner, timer_id, due_at, copy=copy)["due_at"]
    say(f"Timer {timer_id} of {spawner} ends at {local_time(end)}, {relative(end)}.")


def _read_delay(text: str | None) -> timedelta:
    from spawnworker.definition.times import read_duration

    try:
        return timedelta(milliseconds=read_duration(text))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--in") from error


@click.command()
@on_game
@click.argument("instance", nargs=-1, metavar="[INSTANCE]")
@click.argument("factor", metavar="RATE|off")
@click.option("--for", "duration", metavar="DURATION", help="How long it lasts, such as 2d.")
@click.option("--scene", help="Only in this scene.")
@click.option("--type", help="Only for the rules that can place this type.")
@click.option("--from", "start", metavar="TIME", help="A later start, such as 2027-03-06T18:00Z.")
def rate(
    game: RemoteGame,
    instance: tuple[str, ...],
    factor: str,
    duration: str | None,
    scene: str | None,
    type: str | None,
    start: str | None,
) -> None:
    """Spawn more or less often for a while: 2 is twice as often. Limits still hold.

    \b
    Examples:
      spawnworker rate my-game 2 --for 2d
      spawnworker rate my-game eu-1 0.5 --for 1h --scene woods
      spawnworker rate my-game 3 --for 2d --type wolf --from 2027-03-06T18:00Z
      spawnworker rate my-game off
    """
    if len(instance) > 1:
        raise click.UsageError("Name one instance, or none for the whole game.")
    target = game.instance(instance[0]) if instance else game
    subject = " in ".join(filter(None, (type, scene, target.name)))
    if factor.lower() == "off":
        if start is not None:
            raise click.UsageError("--from goes with a rate, not with `off`.")
        target.clear_rate(scene=scene, type=type)
        say(f"{subject} has no rate of its own now.")
        return
    try:
        number = float(factor.lower().removesuffix("x"))
    except ValueError:
        raise click.UsageError(f"The rate is a number or `off`, not {factor!r}.") from None
    if duration is None:
        raise click.UsageError("Say how long it lasts, such as --for 2h.")
    target.set_rate(number, duration, scene=scene, type=type, start=start)
    when = f"for {duration} from {start}" if start else f"for {duration}"
    say(f"{subject} spawns {number:g} times as often {when}.")
