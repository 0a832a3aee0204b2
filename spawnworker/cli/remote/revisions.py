"""A game's past: its saves, going back to one, and who did what."""

from datetime import UTC, datetime, timedelta
from textwrap import shorten

import click

from spawnworker.cli.output import json_option, print_json, print_table, say
from spawnworker.cli.remote.connection import RemoteGame, on_game
from spawnworker.cli.remote.games import print_applied
from spawnworker.cli.remote.wording import compact, local_time
from spawnworker.client import Json
from spawnworker.definition.times import read_duration

_WIDEST_DETAIL = 120  # --json has the rest
_MOST_TOLD = 3  # changes of one save; --diff has the rest

limit_option = click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, help="How many to show."
)


def _moment(text: str) -> str:
    """A date or a time, local unless it has an offset, or how long ago."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.now(UTC) - timedelta(milliseconds=read_duration(text))
    return moment.astimezone().isoformat()


@click.command()
@on_game
@click.argument("spawner", required=False)
@limit_option
@click.option("--diff", is_flag=True, help="Show what each one changed.")
@json_option
def revisions(game: RemoteGame, spawner: str | None, limit: int, diff: bool, as_json: bool) -> None:
    """List the saves of a game, or of one of its spawners, newest first.

    \b
    Examples:
      spawnworker revisions my-game
      spawnworker revisions my-game coins --diff
    """
    if spawner is None:
        _print_saves(game, game.revisions(most=limit), diff, as_json)
        return
    found = game.revisions(spawner, most=limit + 1)  # The last one shown needs one to differ from.
    rows = [
        (each["revision"], local_time(each["saved_at"]), each["actor"], each["action"])
        for each in found[:limit]
    ]
    if as_json:
        print_json({"revisions": found[:limit]})
    elif diff:
        definitions = [each["definition"] for each in found] + [None]
        for row, new, old in zip(rows, definitions, definitions[1:], strict=False):
            say("Revision {}, {}, by {}: {}".format(*row), colour="yellow")
            _print_diff(old, new)
    else:
        print_table(("revision", "saved", "by", "what"), rows)


def _print_saves(game: RemoteGame, saves: list[Json], diff: bool, as_json: bool) -> None:
    if diff:
        saves = [game.revision(each["revision"]) for each in saves]
    if as_json:
        print_json({"revisions": saves})
        return
    rows = [(s["revision"], local_time(s["saved_at"]), s["actor"], _summary(s)) for s in saves]
    if not diff:
        print_table(("revision", "saved", "by", "what"), rows)
        return
    for row, each in zip(rows, saves, strict=True):
        say("Revision {}, {}, by {}: {}".format(*row), colour="yellow")
        for part in each["differences"]:
            say(f"{part['action']} {'.'.join(part['path'])}")
            sides = part["before"], part["after"]
            _print_diff(*(None if side is None else {part["path"][-1]: side} for side in sides))


def _summary(save: Json) -> str:
    changes = save["changes"]
    told = [f"{each['action']} {each['what']} {each['name']}" for each in changes[:_MOST_TOLD]]
    if more := len(changes[_MOST_TOLD:]) + save["more"]:
        told.append(f"and {more:,} more")
    return ": ".join(filter(None, (save["action"], ", ".join(told))))


def _print_diff(old: object, new: object) -> None:
    from difflib import unified_diff

    from spawnworker.definition import write_yaml

    before, after = (write_yaml(each).splitlines() if each else [] for each in (old, new))
    for line in list(unified_diff(before, after, lineterm=""))[2:]:
        if not line.startswith("@@"):
            say(f"  {line}", colour={"+": "green", "-": "red"}.get(line[0]))
    say()


@click.command()
@on_game
@click.argument("spawner")
@click.argument("revision", type=click.IntRange(1))
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@json_option
def restore(game: RemoteGame, spawner: str, revision: int, dry_run: bool, as_json: bool) -> None:
    """Bring back a version of a spawner that `revisions` lists, also after it was deleted.

    \b
    Example:
      spawnworker restore my-game coins 3
    """
    print_applied(game.restore(spawner, revision, dry_run=dry_run), as_json)


@click.command()
@on_game
@click.argument("revision", type=click.IntRange(1))
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@json_option
def rollback(game: RemoteGame, revision: int, dry_run: bool, as_json: bool) -> None:
    """Save a whole game again as it was in a revision: its spawners, kits, caps and world.

    Spawners that this deletes lose their objects.

    \b
    Example:
      spawnworker rollback my-game 3 --dry-run
    """
    print_applied(game.rollback(revision, dry_run=dry_run), as_json)


@click.command()
@on_game
@click.option("--by", metavar="NAME", help="Only this user or token.")
@click.option("--action", help="Only this action, such as pause.")
@click.option("--instance", metavar="NAME", help="Only commands to this instance.")
@click.option("--spawner", metavar="NAME", help="Only what names this spawner.")
@click.option("--since", metavar="WHEN", type=_moment, help="A date, a time, or an age like 2h.")
@click.option("--until", metavar="WHEN", type=_moment, help="Only before then.")
@limit_option
@json_option
def audit(game: RemoteGame, limit: int, as_json: bool, **filters: str | None) -> None:
    """Show who did what to a game, newest first.

    \b
    Example:
      spawnworker audit my-game --spawner coins --since 2d
    """
    entries = game.audit(most=limit, **filters)
    if as_json:
        print_json({"entries": entries})
        return
    rows = (
        (
            local_time(entry["time"]),
            entry["actor"],
            entry["action"],
            entry["subject"],
            shorten(compact(entry["detail"]), _WIDEST_DETAIL) if entry["detail"] else None,
        )
        for entry in entries
    )
    print_table(("time", "who", "did", "to", "detail"), rows)
