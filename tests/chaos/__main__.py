"""`make chaos`: plays a run, and prints its counts and the checker's verdict."""

import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import zip_longest
from pathlib import Path

import click
import msgspec

from tests.chaos.checker import Finding, check
from tests.chaos.faults import FAULTS
from tests.chaos.run import Plan, Run, Stuck

RESUME_SECONDS = 10


@click.command()
@click.option("--faults", default=100, show_default=True, help="Each kind comes once at least.")
@click.option("--seed", default=Plan.seed, show_default=True)
@click.option("--instances", default=Plan.instances, type=click.IntRange(2), show_default=True)
@click.option("--only", default="", metavar="TEXT", help="Only the kinds with this in their name.")
@click.option("--unfenced", is_flag=True, help="Take the workers' row locks away. It must fail.")
@click.option(
    "--upgrade-from",
    metavar="PYTHON",
    help="Start on the earlier release that this Python has, and upgrade while the bots play.",
)
def main(**options):
    """Let bots play through faults, then check that every promise held."""
    if not any(options["only"] in fault.name for fault in FAULTS):
        raise click.BadParameter("no kind of fault has that in its name", param_hint="--only")
    folder, started = Path(tempfile.mkdtemp(prefix="spawnworker-chaos-")), time.monotonic()
    run = Run(Plan(**options), folder, partial(click.echo, err=True))
    stuck = []
    with run.started():
        try:
            run.play()
        except Stuck as error:
            stuck.append(Finding("spawning resumes", "the last round", str(error)))
    journal = run.bots.journal
    findings, evidence = check(journal)
    findings[:0] = stuck
    findings += [
        Finding("spawning resumes", f"round {number}", f"it took {seconds:.1f} s")
        for number, seconds in enumerate(run.tally.resumed, 1)
        if seconds > RESUME_SECONDS
    ]
    _print_counts(run.tally, evidence, time.monotonic() - started)
    if findings:
        _print_findings(findings)
        (folder / "journal.msgpack").write_bytes(msgspec.msgpack.encode(journal))
        sys.exit(f"{len(findings):,} findings. The logs and the journal are in {folder}.")
    shutil.rmtree(folder)
    click.echo("Every promise held.")


def _print_counts(tally, evidence, seconds):
    """In Markdown, as docs/reliability.md has them."""
    kinds = [f"{name} | {tally.faults[name]}" for name, *_ in FAULTS if tally.faults[name]]
    half = (len(kinds) + 1) // 2
    minutes, rounds = seconds / 60, len(tally.resumed)
    lines = [
        f"{tally.faults.total():,} faults in {rounds} rounds took {minutes:.1f} minutes.",
        "",
        "| fault | times | fault | times |",
        "|---|--:|---|--:|",
        *(f"| {a} | {b} |" for a, b in zip_longest(kinds[:half], kinds[half:], fillvalue="|")),
        "",
        "| evidence | count |",
        "|---|--:|",
        f"| faults aimed at a transaction | {len(tally.caught)} |",
        f"| those that hit one which held locks | {sum(tally.caught)} |",
        *(f"| {name} | {count:,} |" for name, count in evidence.items()),
        "",
        "| seconds | median | worst |",
        "|---|--:|--:|",
    ]
    for name, times in (
        ("from a round's end until a client had seen every scene spawn", tally.resumed),
        ("the same, in the rounds with a failover", tally.failed_over),
        ("the same, after each step of the upgrade", tally.upgraded),
        ("from a round's end until every worker had completed a tick", tally.rejoined),
        ("from a lasting freeze or cut until every scene had spawned", tally.taken_over),
    ):
        if times:
            lines.append(f"| {name} | {statistics.median(times):.1f} | {max(times):.1f} |")
    click.echo("\n".join([*lines, ""]))


def _print_findings(findings):
    for promise, count in Counter(finding.promise for finding in findings).items():
        click.echo(f"BROKEN, {count:,} times: {promise}")
        for finding in [finding for finding in findings if finding.promise == promise][:10]:
            click.echo(f"  {finding.where}: {finding.how}")


main()
