"""Reports for many instances at once, as `POST G/reports` and the stream carry them."""

import logging
from concurrent.futures import Future
from typing import Annotated

from msgspec import Struct
from pydantic import Field, SkipValidation, field_validator
from spawnworker_admin.api import problems
from spawnworker_admin.api.problems import Problem
from spawnworker_admin.api.requests import keyed_call
from spawnworker_admin.api.routing import PREFIX

from spawnworker.definition.parsing import parse
from spawnworker.definition.values import Name
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.events import Receipt
from spawnworker.engine.model.inputs import Input, Label, Report
from spawnworker.errors import SpawnworkerError, TooLarge
from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import submit

MOST_REPORTS = 1_000

log = logging.getLogger(__name__)


class InstanceReport(Input):
    """A report for one instance. `key` is its idempotency key."""

    instance: Name
    key: Annotated[Label, Field(min_length=1)] | None = None
    # Checked when it is taken, so that a wrong one fails alone.
    report: SkipValidation[Report]


class ManyReports(Input):
    """Each succeeds or fails alone. Those of one instance apply in order."""

    reports: list[InstanceReport] = Field([], max_length=MOST_REPORTS)

    @field_validator("reports", mode="before")
    @classmethod
    def _are_not_too_many(cls, reports: object) -> object:
        if isinstance(reports, list) and len(reports) > MOST_REPORTS:
            raise TooLarge(f"At most {MOST_REPORTS:,} reports are sent at once.")
        return reports


class ReportResult(Struct, omit_defaults=True):
    """What became of a report: it has a `receipt` or a `problem`."""

    instance: str
    key: str | None = None
    receipt: Receipt | None = None
    problem: Problem | None = None


class ReportResults(Struct):
    """In the order of the reports."""

    results: list[ReportResult]


def start(
    backend: Backend, actor: Actor, game: str, entry: InstanceReport, key: str | None
) -> Future[Receipt]:
    """Queues it as if it had been sent to `POST I/reports`, so that a retry may go either way."""
    instance, document = entry.instance, entry.report
    try:
        actor.require("game_server", game, instance)
        command = TakeReport(parse(Report, document))
        path = f"{PREFIX}/games/{game}/instances/{instance}/reports"
        call = keyed_call(actor, instance, key, path, {}, document)
        return submit(backend, game, instance, command, call)
    except SpawnworkerError as error:
        refused = Future[Receipt]()
        refused.set_exception(error)
        return refused


def result_of(entry: InstanceReport, outcome: Future[Receipt]) -> ReportResult:
    """Waits for the outcome."""
    if error := outcome.exception():
        return ReportResult(entry.instance, entry.key, problem=problem_of(error))
    return ReportResult(entry.instance, entry.key, outcome.result())


def problem_of(error: BaseException) -> Problem:
    """For failures that Flask does not get to answer."""
    if isinstance(error, SpawnworkerError):
        return problems.described(error)
    log.error("A report or a stream failed", exc_info=error)
    return problems.problem(500, problems.MEANINGS[500][1])
