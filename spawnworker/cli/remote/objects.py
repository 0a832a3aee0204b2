"""Looking at an instance's objects: now, as they change, and in the past."""

from typing import Any

import click
from msgspec import to_builtins

from spawnworker.cli.output import (
    counted,
    json_option,
    note,
    print_json,
    print_table,
    printable,
    say,
)
from spawnworker.cli.remote.connection import RemoteGame, RemoteInstance, on_game, on_instance
from spawnworker.cli.remote.options import point_option, radius_option
from spawnworker.cli.remote.wording import compact, local_time, print_objects, relative, whereabouts
from spawnworker.client import (
    Announced,
    Change,
    Given,
    Json,
    Moved,
    Removed,
    Spawned,
    Stopped,
    Synced,
    Updated,
)

_COLOURS = {"spawned": "green", "removed": "red", "given": "cyan", "announced": "yellow"}


@click.command()
@on_instance
@click.option("--scene", help="Only those in this scene.")
@click.option("--type", help="Only those of this type.")
@click.option("--spawner", help="Only those of this spawner.")
@click.option("--player", help="Leave out other players' own objects.")
@point_option("--near", "With --scene and --radius, only those round a point, nearest first")
@radius_option
@json_option
def objects(instance: RemoteInstance, as_json: bool, **filters: Any) -> None:
    """List an instance's live objects.

    \b
    Example:
      spawnworker objects my-game eu-1 --scene park --type coin
    """
    snapshot = instance.snapshot(**filters)
    if as_json:
        print_json(to_builtins(snapshot))
        return
    if snapshot.objects:
        print_objects(snapshot.objects)
    note(f"{counted(len(snapshot.objects), 'object')}.")


@click.command()
@on_instance
@click.argument("object_id", metavar="ID")
@json_option
def history(instance: RemoteInstance, object_id: str, as_json: bool) -> None:
    """Show which run placed an object, and what has happened to it since.

    \b
    Example:
      spawnworker history my-game eu-1 k3f9
    """
    answer = instance.history(object_id)
    if as_json:
        print_json(answer)
        return
    say(f"{answer['object']['type']} {object_id} is {'live' if answer['live'] else 'gone'}.\n")
    rows = ((local_time(step["time"]), step["kind"], _details(step)) for step in answer["history"])
    print_table(("time", "what", "details"), rows)


def _details(step: Json) -> str:
    named = (
        f"{key} {step[key]}" for key in ("spawner", "run", "cause", "lost", "by") if key in step
    )
    return ", ".join(filter(None, (step.get("reason"), *named, whereabouts(step))))


@click.command()
@on_game
@click.argument("instance")
@click.option("--scene", help="Only events in this scene.")
@click.option("--type", help="Only events of this type's objects.")
@click.option("--spawner", help="Only events of this spawner.")
@click.option("--existing", is_flag=True, help="Begin with the objects that are there already.")
@click.option("--count", type=click.IntRange(1), metavar="N", help="Stop after that many events.")
@click.option("--json", "as_json", is_flag=True, help="Print the feed's events as JSON Lines.")
def watch(
    game: RemoteGame,
    instance: str,
    existing: bool,
    count: int | None,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Print an instance's events as they happen, until Ctrl-C. It outlasts a server's restart.

    \b
    Examples:
      spawnworker watch my-game eu-1 --type coin
      spawnworker watch my-game eu-1 --json | jq .kind
    """
    world = game.mirror(instance)
    showing, shown = existing, 0

    @world.on(Change)
    def show(change: Change) -> None:
        nonlocal showing, shown
        if isinstance(change, Synced):
            showing = True
            state = "Watching" if change.first else "Caught up with"
            note(f"{state} {instance}, which holds {counted(len(world.objects), 'object')}.")
        elif isinstance(change, Stopped):
            note(f"{instance} has stopped.")
        elif showing and _matches(change, filters):
            if as_json:
                print_json(change.event, one_line=True)
            else:
                say(printable(_line(change)), colour=_COLOURS.get(change.event["kind"]))
            shown += 1
            if shown == count:
                raise click.exceptions.Exit

    game.poll()  # A server that is away from the start is an error, not something to wait out.
    game.follow()


def _matches(change: Change, filters: dict[str, str | None]) -> bool:
    subjects = [getattr(change, "object", change), getattr(change, "before", None)]
    return all(
        any(getattr(subject, key, None) == wanted for subject in subjects)
        for key, wanted in filters.items()
        if wanted is not None
    )


def _line(change: Change) -> str:
    match change:
        case Spawned(object=found) | Moved(object=found):
            text = f"{found.type} {found.id}  {whereabouts(to_builtins(found))}"
        case Removed(object=found, reason=reason):
            text = f"{found.type} {found.id}  {reason}"
        case Updated(object=found):
            text = f"{found.type} {found.id}  {compact(found.props)}"
        case Given(object=found, player=player):
            text = f"{found.type} {found.id}  to {player}"
        case Announced(spawner=spawner, scene=scene, due_at=due_at):
            text = f"{spawner}  {scene}, {relative(due_at)}"
        case _:
            text = compact(change.event)
    time = local_time(change.event["time"], "%H:%M:%S") if "time" in change.event else "(missed)"
    return f"{time}  {change.event['kind']:9}  {text}"
