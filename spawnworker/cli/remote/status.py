"""What is spawning, what is not, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import click

from spawnworker.cli.output import (
    Coloured,
    counted,
    json_option,
    note,
    print_json,
    print_table,
    say,
)
from spawnworker.cli.remote.connection import RemoteGame, copy_option, on_game
from spawnworker.cli.remote.instances import print_instances
from spawnworker.cli.remote.options import TRY_SEARCH, search_option
from spawnworker.cli.remote.wording import first_few, local_time, relative
from spawnworker.client import Invalid, Json, NotFound
from spawnworker.client.data import SpawnerStatus
from spawnworker.errors import SpawnworkerError

_COLOURS = {
    **dict.fromkeys(("missing", "error", "late", "no_location"), "red"),
    **dict.fromkeys(("disabled", "paused", "condition", "limit", "ceiling"), "yellow"),
    **dict.fromkeys(("respawning", "full", "waiting_for_event", "scheduled"), "green"),
    "finished": None,
}
_MOST_COPIES = 20
_SEATS = ("keep", "live", "timed", "owed", "empty")
_MARKS = {True: Coloured("yes", "green"), False: Coloured("no", "red"), None: "depends"}


@click.command()
@on_game
@click.argument("instance", required=False)
@search_option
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
    search: str | None,
    scene: str | None,
    type_name: str | None,
    reasons: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show a game's instances or, for one instance, each spawner and why it is or isn't spawning.

    \b
    Examples:
      spawnworker status my-game
      spawnworker status my-game eu-1 --search "red dragon"
      spawnworker status my-game eu-1 --reason limit --reason condition
    """
    if instance is None:
        if search or scene or type_name or reasons:
            raise click.UsageError("--search, --scene, --type and --reason need an INSTANCE.")
        print_instances(game, as_json)
        return
    named = {each["name"] for each in game.spawners(search=search)} if search else None
    in_scene = {each["name"] for each in game.spawners(scene=scene)} if scene else None
    found = [
        each
        for each in game.instance(instance).spawners()
        if (named is None or each["name"] in named)
        and (in_scene is None or each["name"] in in_scene)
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
    if type_name and not found:
        note(TRY_SEARCH)


def _row(each: SpawnerStatus) -> tuple[object, ...]:
    why = each["why"]
    soonest = min(filter(None, (each["next_run_at"], each["next_respawn_at"])), default=None)
    state = Coloured(why["code"], _COLOURS.get(why["code"]))
    counts = each["live"], each["maximum"]
    return each["name"], each["scene"], *counts, relative(soonest), state, why["text"]


@click.command()
@on_game
@click.argument("instance")
@click.argument("spawner")
@copy_option
@json_option
def why(game: RemoteGame, instance: str, spawner: str, copy: str | None, as_json: bool) -> None:
    """Say why a spawner is or isn't spawning, with its conditions, limits, timers and last runs.

    Given a type in place of a spawner, it names the spawners to ask about.

    \b
    Example:
      spawnworker why my-game eu-1 coins
    """
    try:
        detail = game.instance(instance).spawner(spawner, copy=copy)
    except (Invalid, NotFound):
        _offer_spawners(game, spawner)
        raise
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
    _section(("state", "copies"), (detail.get("copies") or {}).items())
    listed = detail.get("some_copies") or []
    _section(
        ("copy", "live", "state"),
        ((c["copy"], c["live"], c["code"]) for c in listed[:_MOST_COPIES]),
    )
    if listed:
        say("Ask about one with --copy.")
    _section(("condition", "holds", "found"), _conditions(detail["conditions"], depth=0))
    _section(
        ("limit", "type", "found", "most", "resets"),
        (
            (
                _limit_name(each),
                each["type"],
                each["found"],
                each["most"],
                relative(each["resets_at"]),
            )
            for each in detail["limits"]
        ),
    )
    _section(("seats for", *_SEATS), _seats_by_type(detail["seats"]))
    _section(
        ("timer", "for", "ends", "", "lost object"),
        (
            (
                each["id"],
                ", ".join(each["types"]),
                local_time(each["due_at"]),
                relative(each["due_at"]),
                each["lost"],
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


def _offer_spawners(game: RemoteGame, words: str) -> None:
    """People know a missing boss by its own name, and not by its spawner's."""
    names = [each["name"] for each in game.spawners(search=words)]
    if names and words not in names:
        raise SpawnworkerError(f"No spawner is called {words!r}. Ask about: {first_few(names)}")


def _seats_by_type(rules: list[Json]) -> Iterable[Sequence[object]]:
    """An imported spawner has a rule for each spot, and often hundreds."""
    sums = defaultdict[str, Counter[str]](Counter)
    for rule in rules:
        sums[", ".join(rule["types"])].update({key: rule[key] for key in _SEATS})
    return ((types, *(seats[key] for key in _SEATS)) for types, seats in sums.items())


def _limit_name(gauge: Json) -> str:
    return f"cap {gauge['cap']}: {gauge['limit']}" if gauge.get("cap") else str(gauge["limit"])


def _section(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if body := list(rows):
        say()
        print_table(headings, body)


def _conditions(checks: list[Json], depth: int) -> Iterable[Sequence[object]]:
    for check in checks:
        yield "  " * depth + check["text"], _MARKS[check["holds"]], check["found"]
        yield from _conditions(check["parts"], depth + 1)
