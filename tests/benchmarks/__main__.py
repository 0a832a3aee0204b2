"""Runs benchmarks by name, and prints each figure beside its target."""

import sys
import time
import traceback
from importlib import import_module

import click

from tests.benchmarks.harness.lab import open_lab
from tests.benchmarks.harness.registry import BENCHMARKS, QUICK, Skipped

for suite in ("races",):
    import_module(f"tests.benchmarks.suites.{suite}")


@click.command(context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS), metavar="[NAME]...")
@click.option("--full", is_flag=True, help="With no names, run every benchmark.")
@click.option("--scale", type=click.FloatRange(0.01), default=1.0, help="Scales the fleets.")
@click.option("--trials", type=click.IntRange(1), default=5, help="Turns for each contender.")
@click.option("--minutes", type=click.FloatRange(0.1), default=10.0, help="Of the sustained run.")
def main(names, full, **options):
    """Measure the whole product, on real servers of its own."""
    failed = []
    with open_lab(**options) as lab:
        for name in names or (BENCHMARKS if full else QUICK):
            started = time.monotonic()
            click.secho(name, bold=True)
            try:
                lab.product.reset()
                for figure in BENCHMARKS[name](lab):
                    click.echo(f"  {figure}")
            except Skipped as reason:
                click.echo(f"  skipped: {reason}")
            except Exception:
                traceback.print_exc()
                failed.append(name)
            click.secho(f"  ({time.monotonic() - started:.0f} s)", dim=True)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


main()
