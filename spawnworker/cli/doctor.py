"""`doctor` for people, and `probe` for whatever restarts workers."""

import socket
import sys

import click
import msgspec

from spawnworker.cli.output import Coloured, json_option, print_json, print_table
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.upkeep.checkup import check_up
from spawnworker.operations.upkeep.health import worker_has_hung
from spawnworker.settings import load_settings

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the settings, PostgreSQL, its schema, Redis, beat and the workers, and say what to do.

    It changes nothing, and exits with 1 if it finds an error.

    \b
    Examples:
      spawnworker doctor
    """
    findings = list(check_up())
    if as_json:
        print_json({"findings": msgspec.to_builtins(findings)})
    else:
        print_table(
            ["check", "result", "detail"],
            [(f.check, Coloured(f.result, _COLOURS[f.result]), f.detail) for f in findings],
        )
    sys.exit(any(finding.result == "error" for finding in findings))


@click.command()
def probe() -> None:
    """Exit with 1 if this host's worker completes no ticks, though beat and the servers are up.

    It is meant as a liveness probe: it passes during an outage that a restart would not cure.

    \b
    Examples:
      spawnworker probe
    """
    host = socket.gethostname()
    if worker_has_hung(Backend(load_settings()), host):
        raise Unavailable(f"No worker on {host} has completed a tick lately.")
