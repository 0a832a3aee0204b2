"""What is spawning, what is not, and why."""

from collections import Counter
from collections.abc import Iterable, Sequence

import click

from spawnworker.cli.output import Coloured, counted, json_option, print_json, print_table, say
from spawnworker.cli.remote.connection import RemoteGame, RemoteInstance, on_game, on_instance
from spawnworker.cli.remote.instances import print_instances
from spawnworker.cli.remote.wording import local_time, relative
from spawnworker.client import Json
from spawnworker.client.data import SpawnerStatus

_COLOURS = {
    **dict.fromkeys(("missing", "error", "late", "no_location"), "red"),
    **dict.fromkeys(("disabled", "paused", "condition", "limit", "ceiling"), "yellow"),
    **dict.fromkeys(("respawning", "full", "waiting_for_event", "scheduled"), "green"),
    "finished": None,
}
_MARKS = {True: Coloured("yes", "green"), False: Coloured("no", "red"), None: "depends"}


@click.command()
@on_game
@click.argument("instance", required=False)
@click.option("--scene", help="Only the spawners of this scene.")
@click.option("--type", "type_name", help="Only those that place this type.")
@click.option(
    "--reason",
    "reasons",
    multiple=True,
    type=click.Choice(list(_COLOURS)),
    metavar="CODE",
    help="Only those in this state, such as limit or condition.",
)
@json_option
def status(
    game: RemoteGame,
    instance: str | None,
    scene: str | None,
    type_name: str | None,
    reasons: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show a game's instances or, for one instance, each spawner and why it is or isn't spawning.

    \b
    Examples:
      spawnworker status my-game
      spawnworker status my-game eu-1 --reason limit --reason condition
    """
    if instance is None:
        if scene or type_name or reasons:
            raise click.UsageError("--scene, --type and --reason need an INSTANCE.")
        print_instances(game, as_json)
        return
    found = [
        each
        for each in game.instance(instance).spawners()
        if scene in (None, each["scene"])
        and type_name in (None, *each["types"])
        and (not reasons or each["why"]["code"] in reasons)
    ]
    if as_json:
        print_json({"spawners": found})
        return
    if found:
        print_table(("spawner", "scene", "live", "max", "next", "state", "why"), map(_row, found))
        say()
    states = Counter(each["why"]["code"] for each in found).most_common()
    live = counted(sum(each["live"] for each in found), "live object")
    shares = ", ".join(f"{number:,} {code}" for code, number in states)
    say(f"{counted(len(found), 'spawner')} with {live}{': ' if shares else ''}{shares}.")


def _row(each: SpawnerStatus) -> tuple[object, ...]:
    why = each["why"]
    soonest = min(filter(None, (each["next_run_at"], each["next_respawn_at"])), default=None)
    state = Coloured(why["code"], _COLOURS.get(why["code"]))
    counts = each["live"], each["maximum"]
    return each["name"], each["scene"], *counts, relative(soonest), state, why["text"]


@click.command()
@on_instance
@click.argument("spawner")
@json_option
def why(instance: RemoteInstance, spawner: str, as_json: bool) -> None:
    """Say why a spawner is or isn't spawning, with its conditions, limits, timers and last runs.

    \b
    Example:
      spawnworker why my-game eu-1 coins
    """
    detail = instance.spawner(spawner)
    if as_json:
        print_json(detail)
        return
    reason, counters = detail["why"], detail["counters"]
    say(f"{reason['code']}: {reason['text']}", colour=_COLOURS.get(reason["code"]))
    if changes_at := reason["changes_at"]:
        say(f"That changes at {local_time(changes_at)}, {relative(changes_at)}.")
    say(
        f"\n{detail['name']} in {detail['scene']} has {counted(detail['live'], 'live object')}. "
        f"It has spawned {counters['this_hour']:,} this hour, {counters['today']:,} today and "
        f"{counters['total']:,} in all."
    )
    if detail["rate"] != 1:
        say(f"It runs at {detail['rate']:g} times its usual rate.")
    _section(("condition", "holds", "found"), _conditions(detail["conditions"], depth=0))
    _section(
        ("limit", "type", "found", "most", "resets"),
        (
            (each["limit"], each["type"], each["found"], each["most"], relative(each["resets_at"]))
            for each in detail["limits"]
        ),
    )
    seats = ("keep", "live", "timed", "owed", "empty")
    _section(
        ("seats for", *seats),
        ((", ".join(each["types"]), *(each[key] for key in seats)) for each in detail["seats"]),
    )
    _section(
        ("timer", "for", "ends", ""),
        (
            (
                each["id"],
                ", ".join(each["types"]),
                local_time(each["due_at"]),
                relative(each["due_at"]),
            )
            for each in detail["timers"]
        ),
    )
    _section(
        ("ran", "cause", "rolled", "placed", "cut by"),
        (
            (relative(each["time"]), each["cause"], each["rolled"], each["placed"], each["cut_by"])
            for each in detail["recent_runs"]
        ),
    )


def _section(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if body := list(rows):
        say()
        print_table(headings, body)


def _conditions(checks: list[Json], depth: int) -> Iterable[Sequence[object]]:
    for check in checks:
        yield "  " * depth + check["text"], _MARKS[check["holds"]], check["found"]
        yield from _conditions(check["parts"], depth + 1)
