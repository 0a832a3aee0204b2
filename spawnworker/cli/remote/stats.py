"""`stats`: what has spawned in a game, and what became of it."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import click

from spawnworker.cli.output import Coloured, json_option, note, print_json, print_table
from spawnworker.cli.remote.connection import RemoteGame, on_game
from spawnworker.client import Json

_COUNTS = ("spawned", "given", "taken", "expired", "despawned", "mean_seconds_to_take")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or change into a number, a date or a truth value.
_MISREAD = re.compile(
    rf"[=+@-].*|(?![1-9]\d{{0,10}}$)[\d.][\d.e-]*|{_MONTH}[.-]?\d+|\d+[.-]?{_MONTH}[\d.-]*|true|false",
    re.IGNORECASE,
)


def _moment(text: str) -> str:
    """An age becomes a time. The server reads anything else."""
    if age := re.fullmatch(r"(\d{1,4})([hd])", text):
        hours = int(age[1]) * (24 if age[2] == "d" else 1)
        return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()
    return text


@click.command()
@on_game
@click.option(
    "--by",
    multiple=True,
    metavar="LIST",
    help="Any of type, spawner, scene, place, instance, hour and day.  [default: type]",
)
@click.option(
    "--from",
    "--since",
    "since",
    metavar="WHEN",
    type=_moment,
    help="A day or a time in UTC, or an age like 7d or 12h.  [default: all that is kept]",
)
@click.option("--until", metavar="WHEN", type=_moment, help="Only before then.")
@click.option("--type", help="Only this type of object.")
@click.option("--spawner", help="Only this spawner.")
@click.option("--scene", help="Only this scene.")
@click.option("--instance", metavar="PATTERN", help="Only these instances, such as 'eu-*'.")
@click.option("--tables", is_flag=True, help="Show each table's draws beside its odds instead.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead.")
@json_option
def stats(
    game: RemoteGame,
    by: tuple[str, ...],
    tables: bool,
    as_csv: bool,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Count what was spawned, given, taken, expired and despawned.

    \b
    Examples:
      spawnworker stats my-game --from 7d --by type,day
      spawnworker stats my-game --instance 'trial-*' --by spawner --csv > trial.csv
      spawnworker stats my-game --tables
    """
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, not both.")
    if tables:
        since, spawner = filters.pop("since"), filters.pop("spawner")
        if by or any(filters.values()):
            raise click.UsageError("--tables goes only with --from and --spawner.")
        answer: Json = {"tables": game.drawn_shares(since=since, spawner=spawner)}
        headings = ["table", "spawner", "entry", "drawn", "percent", "odds", "remark"]
        rows = _share_rows(answer["tables"])
    else:
        names = list(dict.fromkeys(name.strip() for name in ",".join(by or ["type"]).split(",")))
        answer, headings = game.stats(names, **filters), [*names, *_COUNTS]
        rows = [[row[key] for key in headings] for row in answer["rows"]]
    if as_json:
        print_json(answer)
    elif as_csv:
        click.echo(as_spreadsheet(headings, rows).encode(), nl=False)
    elif rows:
        print_table([heading.replace("_", " ") for heading in headings], rows)
    else:
        note("Nothing was counted. Counts are up to a minute behind, and need a worker.")


def _share_rows(tables: list[Json]) -> list[list[object]]:
    def remark(entry: Json) -> str | None:
        if entry["suspicious"]:
            return Coloured("more off than chance allows", "red")
        return "conditional" if entry["conditional"] else None

    return [
        [
            number,
            table["spawner"],
            e["label"],
            e["drawn"],
            100 * e["drawn"] / table["draws"],
            100.0 * e["odds"],
            remark(e),
        ]
        for number, table in enumerate(tables, 1)
        for e in table["entries"]
    ]


def as_spreadsheet(headings: list[str], rows: list[list[object]]) -> str:
    """An apostrophe goes before each name that would not stay as it is."""

    def cell(heading: str, value: object) -> object:
        is_name = isinstance(value, str) and heading not in ("day", "hour")
        return f"'{value}" if is_name and _MISREAD.fullmatch(str(value)) else value

    text = io.StringIO()
    csv.writer(text).writerows([headings, *(map(cell, headings, row) for row in rows)])
    return text.getvalue()
