"""Commands for writing a game file. None of them needs a server."""

from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import click

from spawnworker.assembly import load_path
from spawnworker.cli.output import counted, json_option, note, print_json, progress, say, warn
from spawnworker.definition import Checked, Problem, write_yaml
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.schema import json_schema
from spawnworker.definition.values import read_name
from spawnworker.errors import Conflict
from spawnworker.memory import collector_paused


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@collector_paused()
def check(paths: tuple[str, ...], strict: bool, as_json: bool) -> None:
    """Find the errors and warnings in game files, YAML or JSON.

    Exits with 1 if any file has an error. A FILE of - is standard input.

    \b
    Examples:
      spawnworker check game.yaml
      spawnworker check --strict --json games/*.yaml
    """
    errors: list[Problem] = []
    warnings: list[dict[str, str]] = []
    for path in paths:
        with progress(f"Checking {path}"):
            checked = _load(path)
        errors += checked.errors
        file = {"file": path} if len(paths) > 1 else {}
        warnings += [asdict(warning) | file for warning in checked.warnings]
        if as_json:
            for remark in checked.remarks:
                note(str(remark))
        else:
            _tell(path, checked)
    if as_json:
        print_json({"errors": [error.as_json() for error in errors], "warnings": warnings})
    if errors or (strict and warnings):
        raise SystemExit(1)


def _load(path: str) -> Checked:
    try:
        with click.open_file(path, "rb") as file:
            return load_path(path, file.read(MOST_FILE_BYTES + 1))
    except OSError as error:
        return Checked(None, None, [Problem(path, None, (), error.strerror or str(error))])


def _tell(path: str, checked: Checked) -> None:
    for problem in checked.remarks + checked.errors:
        note(str(problem))
    for warning in checked.warnings:
        warn(f"{path}: {warning}")
    if checked.game is None:
        note(f"{path} has {counted(len(checked.errors), 'error')}.")
    else:
        spawners = counted(len(checked.game.spawners), "spawner")
        say(f"{path} is valid: {spawners}, {counted(len(checked.warnings), 'warning')}.")


@click.command()
@click.argument("path", metavar="[FILE]", default="game.yaml", type=click.Path(dir_okay=False))
@click.option("--game", metavar="NAME", type=read_name, help="Its name.  [default: my-game]")
def init(path: str, game: str | None) -> None:
    """Write a commented starter game to FILE, by default game.yaml.

    A file that exists is left alone. A FILE of - is standard output, and one with no ending names
    the game too.

    \b
    Examples:
      spawnworker init
      spawnworker init harbour
      spawnworker init main.yaml --game harbour
    """
    if path != "-" and not Path(path).suffix:
        try:
            game = game or read_name(Path(path).name)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="FILE") from None
        path += ".yaml"
    if Path(path).suffix.lower() == ".json":
        raise click.BadParameter("The starter game is YAML, for its comments.", param_hint="FILE")
    starter = (files("spawnworker.definition") / "starter.yaml").read_text(encoding="utf-8")
    try:
        with click.open_file(path, "x" if path != "-" else "w", encoding="utf-8") as file:
            file.write(starter.replace("game: my-game\n", write_yaml({"game": game or "my-game"})))
    except FileExistsError:
        raise Conflict(f"{path} exists already. Name another file.") from None
    if path != "-":
        note(f"Wrote {path}. Try it: spawnworker simulate {path} --for 24h")


@click.command()
def schema() -> None:
    """Print the game file's JSON Schema, for editors to complete and check with.

    \b
    Examples:
      spawnworker schema > game.schema.json
    """
    print_json(json_schema())
