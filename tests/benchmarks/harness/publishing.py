"""Writes figures into the manual.

The page of results has a section for each benchmark, so one can be replaced and the others kept.
The table of headline figures on the manual's own page is copied from it.
"""

import platform
import re
import subprocess
from pathlib import Path

import psutil

from tests.benchmarks.harness.plot import plot
from tests.benchmarks.harness.registry import BENCHMARKS

DOCS = Path(__file__).parents[3] / "docs"
PAGE, RESULTS = DOCS / "performance.md", DOCS / "performance-results.md"

# The benchmarks whose rows with a target stand on the manual's own page.
HEADLINE = ("live-http", "live-stream", "standard", "aged-log", "continent", "copies", "positions")

_INTRODUCTION = """# Benchmark results

`make bench ARGS="NAME --publish"` writes this page, one section at a time.
[Performance](performance.md) has the method.
"""
_HEADING = "| what | median | range | target | detail |\n|---|--:|--:|---|---|"
_HEADLINES = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- end -->)", re.DOTALL)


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


def describe_code():
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=DOCS.parent, text=True).strip()

    changed = git("status", "--porcelain", "--", "spawnworker", "admin", "tests/benchmarks")
    return f"commit {git('rev-parse', '--short', 'HEAD')}{' with changes' if changed else ''}"


def publish(name, figures, code, machine):
    results = with_section(RESULTS.read_text(), name, figures, code, machine)
    RESULTS.write_text(results)
    PAGE.write_text(with_headlines(PAGE.read_text(), results))
    if name == "standard":
        PAGE.with_suffix(".svg").write_text(plot(figures[0].rates))


def with_section(results, name, figures, code, machine):
    """The results, with these figures in place of that benchmark's earlier ones."""
    table = "\n".join([_HEADING, *map(_row, figures)])
    section = f"{BENCHMARKS[name].__doc__}\n\n{table}\n\nMeasured at {code}, on {machine}\n"
    sections = sections_of(results) | {name: section}
    kept = (f"## {each}\n\n{sections[each]}" for each in BENCHMARKS if each in sections)
    return "\n".join([_INTRODUCTION, *kept])


def sections_of(results):
    parts = (part.partition("\n\n") for part in results.split("\n## ")[1:])
    return {name: body for name, _, body in parts}


def with_headlines(page, results):
    sections = sections_of(results)
    lines = ["| benchmark | what | median | target | measured at |", "|---|---|--:|---|---|"]
    for name in filter(sections.get, HEADLINE):
        code = re.search(r"^Measured at (.+?), on ", sections[name], re.MULTILINE)[1]
        link = f"[{name}]({RESULTS.name}#{name})"
        for row in re.findall(r"^\| (.*) \|$", sections[name], re.MULTILINE)[1:]:
            what, value, _, target, _ = (cell.strip() for cell in row.split("|"))
            if target:
                lines.append(f"| {link} | {what} | {value} | {target} | {code} |")
    # Without blank lines, a renderer would take the markers for part of the table.
    return _HEADLINES.sub(lambda _: "\n" + "\n".join(lines) + "\n\n", page)


def _row(figure):
    verdict = "**missed**" if figure.verdict == "missed" else figure.verdict
    target = figure.target and f"{figure.target}: {verdict}"
    return f"| {' | '.join((figure.what, figure.value, figure.spread, target, figure.detail))} |"
