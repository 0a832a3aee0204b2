"""`make chaos`: plays a run, and prints its counts and the checker's verdict."""

import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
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
    counts = {
        **dict(tally.faults.most_common()),
        f"faults, in {len(tally.resumed)} rounds and {seconds:.0f} s": tally.faults.total(),
        f"processes hit in a transaction, of {len(tally.caught)} aimed at": sum(tally.caught),
        **evidence,
    }
    for name, count in counts.items():
        click.echo(f"{count:9,}  {name}")
    for name, times in (
        ("Every scene spawned after a round's end", tally.resumed),
        ("Every worker was back", tally.rejoined),
        ("Shards were taken over", tally.taken_over),
    ):
        if times:
            click.echo(f"{name}: median {statistics.median(times):.1f} s, worst {max(times):.1f} s")


def _print_findings(findings):
    for promise, count in Counter(finding.promise for finding in findings).items():
        click.echo(f"BROKEN, {count:,} times: {promise}")
        for finding in [finding for finding in findings if finding.promise == promise][:10]:
            click.echo(f"  {finding.where}: {finding.how}")


main()
