"""Writes figures into the manual.

A table there stands between `<!-- figures: NAME... -->` and `<!-- end -->`. Its first column names
each row's benchmark, so one benchmark's rows can be replaced and the others kept.
"""

import platform
import re
from pathlib import Path

import psutil

from tests.benchmarks.harness.plot import plot

PAGE = Path(__file__).parents[3] / "docs" / "performance.md"

_TABLE = re.compile(r"(<!-- figures: ([^>]+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)
_MACHINE = re.compile(r"<!-- machine -->.*?<!-- end -->", re.DOTALL)
_HEADING = ["| benchmark | what | median | range | target | detail |", "|---|---|--:|--:|---|---|"]


def describe_machine(lab):
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    postgres = lab.product.database.value("SHOW server_version").split()[0]
    return (
        f"{psutil.cpu_count()} cores ({model[1] if model else platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}; "
        f"Python {platform.python_version()}, PostgreSQL {postgres}, "
        f"Redis {lab.product.backend.redis.info()['redis_version']}."
    )


def publish(name, figures, machine):
    PAGE.write_text(with_rows(with_machine(PAGE.read_text(), machine), name, figures))
    if name == "standard":
        PAGE.with_suffix(".svg").write_text(plot(figures[0].rates))


def with_machine(page, machine):
    return _MACHINE.sub(lambda _: f"<!-- machine -->\n{machine}\n<!-- end -->", page)


def with_rows(page, name, figures):
    """The page, with these figures in place of that benchmark's earlier ones."""
    for table in _TABLE.finditer(page):
        if name in (names := table[2].split()):
            rows = {each: re.findall(rf"(?m)^\| {each} \|.*", table[3]) for each in names}
            rows[name] = [_row(name, figure) for figure in figures]
            lines = [*_HEADING, *(row for own in rows.values() for row in own)]
            # Without blank lines, a renderer would take the markers for part of the table.
            body = "\n" + "\n".join(lines) + "\n\n"
            return page[: table.start(3)] + body + page[table.end(3) :]
    raise LookupError(f"{PAGE} has no table for {name}")


def _row(name, figure):
    verdict = "**missed**" if figure.verdict == "missed" else figure.verdict
    target = figure.target and f"{figure.target}: {verdict}"
    cells = (name, figure.what, figure.value, figure.spread, target, figure.detail)
    return f"| {' | '.join(cells)} |"
