"""Runs benchmarks by name, and prints each figure beside its target."""

import sys
import time
import traceback

import click

from tests.benchmarks.harness import publishing
from tests.benchmarks.harness.lab import open_lab
from tests.benchmarks.harness.registry import Skipped
from tests.benchmarks.suites import BENCHMARKS, QUICK


@click.command(context_settings={"show_default": True}, epilog=f"Names: {', '.join(BENCHMARKS)}.")
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS), metavar="[NAME]...")
@click.option("--full", is_flag=True, help="With no names, run every benchmark.")
@click.option("--scale", type=click.FloatRange(0.01), default=1.0, help="Scales the fleets.")
@click.option("--trials", type=click.IntRange(1), default=5, help="Turns for each contender.")
@click.option("--minutes", type=click.FloatRange(0.1), default=10.0, help="Of the sustained run.")
@click.option("--seconds", type=click.FloatRange(1), default=8.0, help="Of a trial of live play.")
@click.option("--rate", type=click.IntRange(1), help="Deaths a second, for the CPU time of one.")
@click.option("--fresh", is_flag=True, help="Do not age the instances first.")
@click.option("--alone", is_flag=True, help="In live play, give only the CPU time of a death.")
@click.option("--publish", is_flag=True, help="Write the figures into the manual.")
@click.option("--within", type=float, help="Begin no benchmark after this many seconds.")
def main(names, full, publish, within, **options):
    """Measure the whole product, on real servers of its own.

    It fails if a benchmark cannot finish or finds work undone, but not for a missed target.
    """
    if publish and (
        options["scale"] != 1 or options["rate"] or options["fresh"] or options["alone"]
    ):
        raise click.UsageError("Only figures of the standard workloads can be published.")
    failed, missed, started = [], [], time.monotonic()
    code = publish and publishing.describe_code()
    with open_lab(**options) as lab:
        machine = publishing.describe_machine(lab)
        click.echo(machine)
        for name in names or (BENCHMARKS if full else QUICK):
            if within and time.monotonic() > started + within:
                click.echo(f"\n{name}: left out, for lack of time")
                continue
            figures, whole = _run(name, lab)
            missed += [f"{name}: {each}" for each in figures if each.verdict == "missed"]
            if not whole:
                failed.append(name)
            elif publish and figures:
                publishing.publish(name, figures, code, machine)
    if missed:
        click.echo("\n  ".join(["\nMissed targets", *missed]))
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


def _run(name, lab):
    """Returns the figures, and whether it ran without an error."""
    started, figures, whole = time.monotonic(), [], True
    click.secho(f"\n{name}: {BENCHMARKS[name].__doc__}", bold=True)
    try:
        lab.product.reset()
        for figure in BENCHMARKS[name](lab):
            figures.append(figure)
            click.echo(f"  {figure}")
    except Skipped as reason:
        click.echo(f"  skipped: {reason}")
    except Exception:
        traceback.print_exc()
        for program in (*lab.product.workers, lab.product.web):  # the logs go with the servers
            click.echo(program.last_words(), err=True)
        whole = False
    click.secho(f"  took {time.monotonic() - started:.0f} s", dim=True)
    return figures, whole


main()
