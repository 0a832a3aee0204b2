"""What commands print: results on standard output, everything else on standard error.

Names, notes and props come from users, so all text passes through `printable` and none is read
as markup. Rich is imported only where it is used, since `--help` has to be quick.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")

# Control characters, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Coloured(str):
    """A table cell that a terminal shows in one of click's colours."""

    colour: str | None

    def __new__(cls, text: str, colour: str | None) -> "Coloured":
        cell = super().__new__(cls, text)
        cell.colour = colour
        return cell


def printable(text: str, *, lines: bool = False) -> str:
    """The text with whatever a terminal would obey spelled out. `lines` keeps line breaks."""
    if lines:
        return "\n".join(map(printable, text.split("\n")))
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", *, colour: str | None = None) -> None:
    """Print a result."""
    click.secho(printable(text, lines=True), fg=colour)


def note(text: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(printable(text, lines=True), err=True)


def warn(text: str) -> None:
    click.echo(click.style("Warning: ", fg="yellow") + printable(text, lines=True), err=True)


def print_json(data: object, *, one_line: bool = False) -> None:
    click.echo(json.dumps(data, indent=None if one_line else 2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print one line per row, never cut or wrapped, so that grep works. Numbers align right."""
    from rich.cells import cell_len

    body = list(rows)
    table = [[heading.upper() for heading in headings], *([*map(_spell, row)] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    numeric = [any(_is_number(row[index]) for row in body) for index in range(len(headings))]

    def line(texts: list[str], values: Sequence[object]) -> str:
        cells = []
        for text, value, width, right in zip(texts, values, widths, numeric, strict=True):
            padding = " " * (width - cell_len(text))
            shown = click.style(text, fg=value.colour) if isinstance(value, Coloured) else text
            cells.append(padding + shown if right else shown + padding)
        return "  ".join(cells).rstrip()

    heading = click.style(line(table[0], headings), bold=True)
    click.echo("\n".join([heading, *map(line, table[1:], body)]))


def counted(number: int, noun: str) -> str:
    """As in `definition.wording`, whose package is too slow to load for every command."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar, if someone is watching. Yields `update(done, total=None)`."""
    if not sys.stderr.isatty():
        yield lambda done, total=None: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda done, total=None: bar.update(task, completed=done, total=total)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _spell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.2f}"
    return printable(str(value))
