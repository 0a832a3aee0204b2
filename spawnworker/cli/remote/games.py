"""Saving, exporting and looking up games."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import BinaryIO, Literal

import click

from spawnworker.cli.output import (
    Coloured,
    counted,
    json_option,
    note,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from spawnworker.cli.remote.connection import RemoteGame, connected, on_game
from spawnworker.cli.remote.merged import with_its_files
from spawnworker.cli.remote.options import TRY_SEARCH, search_option
from spawnworker.cli.remote.wording import compact, first_few, relative
from spawnworker.client import Json

Dialect = Literal["flat", "grouped"]

MOST_CHANGES_LISTED = 40
_MOST_READ = 100_000_000  # bytes: enough for the server to refuse a file that is too large
# The usual spellings of the key `game`, which spare a large file from being read twice.
_PLAIN_NAME = re.compile(
    rb"""(?:\A\s*\{\s*"game"|^game): +(["']?)(?P<name>[a-z][\w.-]*)\1(?:,|\r?$| +#)""", re.MULTILINE
)
_KINDS = {".json": "json", ".geojson": "geojson", ".csv": "csv"}
_COLOURS = {"added": "green", "deleted": "red"}


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--prune", is_flag=True, help="Delete the spawners, kits and caps that it lacks.")
@click.option("--despawn", is_flag=True, help="With --prune: remove their objects too.")
@click.option("--force", is_flag=True, help="Overwrite edits that were made elsewhere.")
@click.option("--upgrade", is_flag=True, help="Move running instances to the file's world.")
@click.option("--as", "name", metavar="NAME", help="Apply it to the game of this name instead.")
@json_option
def apply(file: BinaryIO, name: str | None, as_json: bool, **flags: bool) -> None:
    """Save a game file. Its spawners reach running instances at once.

    \b
    Examples:
      spawnworker apply game.yaml --dry-run
      spawnworker apply game.yaml --prune --despawn
      spawnworker apply game.yaml --as staging
    """
    if flags["despawn"] and not flags["prune"]:
        raise click.UsageError("--despawn goes with --prune.")
    source = click.format_filename(file.name)
    with connected() as client, progress(f"Applying {source}"):
        data = with_its_files(file.read(_MOST_READ), source)
        game = client.game(_name_in(data, source) if name is None else name)
        answer = game.apply(data, source=source, rename=name is not None, **flags)
    print_applied(answer, as_json)


def _name_in(data: bytes, source: str) -> str:
    """The game's name. The server reads the rest, unless the file cannot get that far."""
    if plain := _PLAIN_NAME.search(data):
        return plain["name"].decode()
    from spawnworker.definition import load

    return load(data, source).valid().name


def print_applied(answer: Json, as_json: bool) -> None:
    if as_json:
        print_json(answer)
        return
    for caution in answer["warnings"]:
        warn(f"{caution['spawner']}: {caution['text']} [{caution['code']}]")
    if unpruned := answer["unpruned"]:
        warn(
            f"Not in the file, but still in the game: {first_few(unpruned)}. "
            "Add --prune to delete them, and --despawn to remove their objects."
        )
    game, changes = answer["game"], answer["changes"]
    if not changes:
        say(f"Nothing changed: {game} stays at revision {answer['revision']}.")
        return
    if len(changes) <= MOST_CHANGES_LISTED or answer["dry_run"]:
        print_table(("change", "what", "name", "detail"), map(_change_row, changes))
    else:
        for (action, what), number in Counter((c["action"], c["what"]) for c in changes).items():
            say(f"{counted(number, what)} {action}", colour=_COLOURS.get(action))
    if (affected := answer["affected"]) and affected["instances"]:
        about = "about " if affected["estimated"] else ""
        timers = affected["timers"]
        say(
            f"In {counted(affected['instances'], 'running instance')}, this removes {about}"
            f"{counted(affected['removed'], 'object')} and places {about}{affected['spawned']:,}."
            + f" It ends {about}{counted(timers, 'respawn timer')}."
            * bool(timers)
        )
    if answer["dry_run"]:
        say("This was a dry run: nothing was saved.")
    else:
        say(f"Saved {game} as revision {answer['revision']}, world version {answer['version']}.")


def _change_row(change: Json) -> tuple[str, ...]:
    action = Coloured(change["action"], _COLOURS.get(change["action"], "yellow"))
    return action, change["what"], change["name"], change["text"]


@click.command()
@on_game
@click.option(
    "--format",
    "kind",
    type=click.Choice(["yaml", "json", "l2j", "geojson", "csv"]),
    help="geojson and csv hold a scene's places.  [default: by the ending of PATH, else yaml]",
)
@click.option("--scene", metavar="NAME", help="For geojson and csv, if several scenes have places.")
@click.option(
    "--dialect",
    type=click.Choice(["flat", "grouped"]),
    help="For l2j.  [default: grouped if the game needs it, else flat]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A file; for l2j, a folder.  [default: standard output]",
)
@click.option("--revision", type=click.IntRange(1), help="As it was then.  [default: the latest]")
def export(
    game: RemoteGame,
    kind: str | None,
    scene: str | None,
    dialect: Dialect | None,
    output: Path | None,
    revision: int | None,
) -> None:
    """Write a game as it is now, edits in the console included.

    \b
    Examples:
      spawnworker export my-game -o game.yaml
      spawnworker export c4 --format l2j -o spawns/
      spawnworker export my-game --format csv --scene meadow -o meadow.csv
    """
    kind = kind or _KINDS.get(output.suffix.lower() if output else "")
    if scene and kind not in ("geojson", "csv"):
        raise click.UsageError("--scene goes with --format geojson or csv.")
    if kind == "l2j":
        _export_l2j(game, revision, dialect, output)
        return
    if dialect:
        raise click.UsageError("--dialect goes with --format l2j.")
    if kind in ("geojson", "csv"):
        from spawnworker.formats.maps import export_places

        data = export_places(game.export(revision=revision), kind, scene)
    elif kind == "json":
        data = (
            json.dumps(game.export(revision=revision), indent=2, ensure_ascii=False).encode()
            + b"\n"
        )
    else:
        data = game.export_yaml(revision=revision)
    if output is None or str(output) == "-":
        click.echo(data, nl=False)
    else:
        output.write_bytes(data)
        note(f"Wrote {output}.")


def _export_l2j(
    game: RemoteGame, revision: int | None, dialect: Dialect | None, folder: Path | None
) -> None:
    from spawnworker.formats import export_l2j, write_files

    if folder is None:
        raise click.UsageError("--format l2j writes several files: name a folder with -o.")
    with progress(f"Exporting {game.name}"):
        files = export_l2j(game.export(revision=revision), dialect)
        write_files(folder, files)
    note(f"Wrote {counted(len(files), 'file')} to {folder}.")


@click.command()
@on_game
@click.argument("spawner")
@click.option("--despawn", is_flag=True, help="Remove its objects, also if it is deleted already.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@json_option
def delete(game: RemoteGame, spawner: str, despawn: bool, dry_run: bool, as_json: bool) -> None:
    """Delete a spawner. Its objects stay, and no longer expire, unless they are despawned.

    \b
    Example:
      spawnworker delete my-game coins --despawn
    """
    print_applied(game.delete_spawner(spawner, despawn=despawn, dry_run=dry_run), as_json)


@click.command()
@json_option
def games(as_json: bool) -> None:
    """List the games that the token may see."""
    with connected() as client:
        found = client.games()
    if as_json:
        print_json({"games": found})
    elif found:
        keys = ("name", "spawners", "revision", "version")
        rows = ((*(game[key] for key in keys), relative(game["saved_at"])) for game in found)
        print_table((*keys, "saved"), rows)
    else:
        note("There are no games yet. Save one with `spawnworker apply FILE`.")


@click.command()
@on_game
@search_option
@click.option("--type", help="Only those that can place this type.")
@click.option("--scene", help="Only those of this scene.")
@json_option
def spawners(game: RemoteGame, as_json: bool, **filters: str | None) -> None:
    """Find a game's spawners.

    \b
    Examples:
      spawnworker spawners my-game --type wolf
      spawnworker spawners c4 --search "red bear"
    """
    found = game.spawners(**filters)
    if as_json:
        print_json({"spawners": found})
        return
    if found:
        keys = ("name", "scene", "enabled", "revision")
        rows = ((*(each[key] for key in keys), _when(each["definition"])) for each in found)
        print_table((*keys, "when"), rows)
    note(f"{counted(len(found), 'spawner')}.")
    if filters["type"] and not found:
        note(TRY_SEARCH)


def _when(definition: Json) -> str:
    when = definition.get("when") or "start"
    if isinstance(when, dict):
        return " ".join(f"{key} {compact(value)}" for key, value in when.items())
    return str(when)


@click.command()
@on_game
@click.argument("spawner")
@json_option
def odds(game: RemoteGame, spawner: str, as_json: bool) -> None:
    """Show the exact odds of a spawner's tables, and what one run yields on average.

    \b
    Example:
      spawnworker odds my-game ore
    """
    answer = game.odds(spawner)
    if as_json:
        print_json(answer)
        return
    chances = [
        (table["rule"], outcome["label"], f"{outcome['chance'] * 100:.4g}%")
        for table in answer["tables"]
        for outcome in table["outcomes"]
    ]
    if chances:
        print_table(("table", "outcome", "chance"), chances)
        say()
    always = [("per run", answer["expected"])] * bool(answer["expected"] or not answer["only_if"])
    conditional = [(f"if {each['condition']}", each["expected"]) for each in answer["only_if"]]
    for index, (heading, means) in enumerate(always + conditional):
        if index:
            say()
        print_table(("type", heading), ((name, f"{mean:.6g}") for name, mean in means.items()))
