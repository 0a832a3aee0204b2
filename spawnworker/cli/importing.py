"""`import l2j` and `import stationeers`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spawnworker.cli.output import note, progress, say
from spawnworker.definition import write_yaml
from spawnworker.definition.limits import MOST_FILE_BYTES
from spawnworker.definition.values import read_amount, read_name
from spawnworker.errors import Invalid, TooLarge
from spawnworker.formats import (
    Imported,
    NamedFile,
    gather,
    import_l2j,
    import_stationeers,
    read_npc_ids,
    write_files,
)
from spawnworker.memory import collector_paused

_EXISTING = click.Path(exists=True, path_type=Path)


def _common(command: Callable[..., None]) -> Callable[..., None]:
    output_help = "The game file to write: YAML, or JSON if it ends in .json."
    for decorate in (
        click.option(
            "-o",
            "--output",
            required=True,
            type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
            help=output_help,
        ),
        click.option(
            "--game", required=True, type=read_name, metavar="NAME", help="The game's name."
        ),
        click.argument("paths", nargs=-1, required=True, type=_EXISTING, metavar="PATH..."),
    ):
        command = decorate(command)
    return command


@click.group("import")
def import_group() -> None:
    """Make a game file of another system's spawn files.

    \b
    Examples:
      spawnworker import l2j data/spawns --game c4 -o c4.yaml
      spawnworker import stationeers MyMod/GameData --game titan -o titan.yaml
    """


@import_group.command()
@_common
@click.option(
    "--npcs", type=_EXISTING, multiple=True, metavar="DIR", help="The pack's NPC files, for names."
)
@click.option(
    "--scatter",
    type=read_amount,
    metavar="N",
    help="Shift ordinary monsters with a fixed heading by up to N. Needs --npcs.",
)
@click.option(
    "--scatter-except",
    type=read_npc_ids,
    multiple=True,
    metavar="IDS",
    help="NPC ids that --scatter leaves alone, with commas between them.",
)
def l2j(
    paths: tuple[Path, ...],
    game: str,
    output: Path,
    npcs: tuple[Path, ...],
    scatter: float | None,
    scatter_except: tuple[set[int], ...],
) -> None:
    """Import L2J spawn lists, and the zone files that they refer to.

    Each PATH is a file or a folder.

    \b
    Examples:
      spawnworker import l2j data/spawns --game c4 -o c4.yaml
      spawnworker import l2j data/spawns data/zones --npcs data/stats/npcs \\
          --scatter 150 --game c4 -o c4.yaml
    """
    if scatter is not None and not npcs:
        raise click.UsageError("--scatter needs --npcs, to tell ordinary monsters from other NPCs.")
    if scatter_except and scatter is None:
        raise click.UsageError("--scatter-except needs --scatter.")
    if not (npc_files := gather(npcs)) and npcs:
        raise click.UsageError("--npcs names an empty folder.")
    exceptions = set[int]().union(*scatter_except)
    options = {"npcs": npc_files, "scatter": scatter, "scatter_except": exceptions}
    _run(import_l2j, paths, game, output, options)


@import_group.command()
@_common
@click.option(
    "--types",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The `types` of a game file, to say what slots each type has.",
)
@click.option("--skip-missing", is_flag=True, help="Leave out the spawns that no file defines.")
@click.option(
    "--spawn-radius",
    type=read_amount,
    default="10",
    show_default=True,
    metavar="N",
    help="The radius of the circle that things land in.",
)
def stationeers(
    paths: tuple[Path, ...],
    game: str,
    output: Path,
    types: Path | None,
    skip_missing: bool,
    spawn_radius: float,
) -> None:
    """Import Stationeers start conditions and spawns.

    Each PATH is a file or a folder. Give the base game's files before those of a mod.

    \b
    Examples:
      spawnworker import stationeers Data MyMod/GameData --game titan -o titan.yaml
      spawnworker import stationeers startconditions.xml --skip-missing \\
          --game titan -o titan.yaml
    """
    options = {
        "types": NamedFile.read(types) if types else None,
        "skip_missing": skip_missing,
        "spawn_radius": spawn_radius,
    }
    _run(import_stationeers, paths, game, output, options)


@collector_paused()
def _run(
    importer: Callable[..., Imported],
    paths: tuple[Path, ...],
    game: str,
    output: Path,
    options: dict[str, Any],
) -> None:
    files = gather(paths)
    if output.exists() and any(f.data and f.path and f.path.samefile(output) for f in files):
        raise Invalid(f"{output} is one of the files to import: write to another")
    with progress("Importing") as update:
        # Reading the files is about half of the work, and writing the game a tenth.
        imported = importer(
            files, game, progress=lambda done, total: update(50 * done / total, 100), **options
        )
        update(90, 100)
        if output.suffix.lower() == ".json":
            data = json.dumps(imported.document, ensure_ascii=False, indent=1).encode() + b"\n"
        else:
            data = write_yaml(imported.document).encode()
    if len(data) > MOST_FILE_BYTES:
        raise TooLarge(
            f"the game file would be over {MOST_FILE_BYTES >> 20} MB: import fewer files"
        )

    to_stdout = str(output) in ("-", "/dev/stdout")
    if to_stdout:
        click.echo(data, nl=False)
    else:
        target = output.resolve()
        write_files(target.parent, {target.name: data})
    for remark in imported.remarks:
        note(str(remark))
    for line in imported.summary:
        (note if to_stdout else say)(line)
    if not to_stdout:
        say(f"Wrote {output}.")
