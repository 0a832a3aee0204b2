"""A game's statistics, and the charts of history that other pages show."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from flask import Blueprint, render_template, request
from spawnworker_admin.console.access import needs
from spawnworker_admin.console.areas import world_areas
from spawnworker_admin.console.pages.instance import INSTANCE
from spawnworker_admin.console.paging import requested_page
from spawnworker_admin.console.templating import milliseconds, now
from spawnworker_admin.context import current_backend

from spawnworker.definition.model import World
from spawnworker.definition.times import DAY, HOUR, MINUTE, spell_duration
from spawnworker.definition.values import read_name
from spawnworker.errors import Invalid
from spawnworker.operations import games
from spawnworker.operations.patterns import read_pattern
from spawnworker.operations.statistics.activity import activity
from spawnworker.operations.statistics.counts import (
    Dimension,
    Question,
    StatsRow,
    count,
    count_instances,
)
from spawnworker.operations.statistics.heat import heat_of
from spawnworker.operations.statistics.marks import marks
from spawnworker.operations.statistics.population import population
from spawnworker.operations.statistics.retention import DETAIL_DAYS, days_before, floor
from spawnworker.operations.statistics.shares import shares

blueprint = Blueprint("statistics", __name__)

MEASURES = {"spawned": "accent", "taken": "good", "expired": "warn"}  # with their colours
GROUPINGS: tuple[Dimension, ...] = ("type", "spawner", "instance", "scene", "place")
COLOURS = ("accent", "good", "warn", "bad", "info")
MOST_AREAS = 2_000


class Period(NamedTuple):
    text: str
    unit: Dimension
    units: int

    @property
    def starts(self) -> range:
        width = HOUR if self.unit == "hour" else DAY
        end = floor(now(), width) + width
        return range(end - self.units * width, end, width)


PERIODS = {
    "1d": Period("Last 24 hours", "hour", 24),
    "7d": Period("Last 7 days", "hour", 7 * 24),
    "30d": Period("Last 30 days", "day", 30),
    "400d": Period("Last 400 days", "day", 400),
}


@blueprint.get("/games/<game>/statistics")
@needs("viewer")
def show(game: str) -> str:
    _, revision = games.current(current_backend(), game)
    period = PERIODS.get(request.args.get("period", ""), PERIODS["1d"])
    by: Dimension = next((each for each in GROUPINGS if each == request.args.get("by")), "type")
    try:
        found = _findings(game, revision.game.world, period, by)
    except Invalid as error:
        found = {"problem": str(error)}
    return render_template(
        "statistics/game.html",
        game=game,
        world=revision.game.world,
        periods=[(key, each.text) for key, each in PERIODS.items()],
        groupings=GROUPINGS,
        measures=MEASURES,
        by=by,
        page=requested_page(10),
        spell_seconds=lambda seconds: spell_duration(round(seconds) * 1000),
        **found,
    )


@blueprint.get("/activity")
@needs("viewer")
def of_fleet() -> str:
    span, width = (DAY, 15 * MINUTE) if request.args.get("span") == "day" else (HOUR, MINUTE)
    slices = activity(current_backend(), span, width)
    return render_template("statistics/activity.html", slices=slices, minutes=width // MINUTE)


@blueprint.get(f"{INSTANCE}/spawners/<name>/population")
@needs("viewer")
def of_spawner(game: str, instance: str, name: str) -> str:
    span = DAY if request.args.get("span") == "day" else HOUR
    points = population(current_backend(), game, instance, name, span)
    return render_template("statistics/population.html", points=points)


def _findings(game: str, world: World, period: Period, by: Dimension) -> dict[str, Any]:
    backend, start = current_backend(), period.starts[0]
    names = {key: _asked(key, read_name) for key in ("type", "spawner", "scene")}
    asked = Question((by,), start, None, **names)  # type: ignore[arg-type]
    first, second = _asked("instance", read_pattern), _asked("versus", read_pattern)
    sides = {first or "*": replace(asked, instances=(first,) if first else ())}
    if second:
        sides[second] = replace(asked, instances=(second,))

    table: defaultdict[str | None, dict[str, StatsRow]] = defaultdict(dict)
    for side, question in sides.items():
        for row in count(backend, game, question).rows:
            table[getattr(row, by)][side] = row
    groups = sorted(table.items(), key=lambda group: -sum(map(_size, group[1].values())))
    return {
        "sides": {side: second and count_instances(backend, game, start, side) for side in sides},
        "groups": groups,
        "chart": _chart(game, period, sides, _busiest(groups)),
        "tables": shares(backend, game, start, asked.spawner).tables,
        "heat": _heat(game, world, replace(asked, spawner=None)),
    }


def _asked(key: str, read: Callable[[str], str]) -> str | None:
    try:
        return read(typed) if (typed := request.args.get(key, "").strip()) else None
    except ValueError as error:
        raise Invalid(f"{error}.") from None


def _busiest(groups: list[tuple[str | None, dict[str, StatsRow]]]) -> list[str | None]:
    """The groups' names, by the measure that is charted."""
    if (measure := request.args.get("show", "")) in MEASURES:
        groups = sorted(groups, key=lambda g: -sum(getattr(row, measure) for row in g[1].values()))
    return [name for name, _ in groups]


def _size(row: StatsRow) -> int:
    return row.spawned + row.given + row.taken


def _chart(
    game: str, period: Period, sides: dict[str, Question], busiest: Sequence[str | None]
) -> dict[str, Any]:
    """A line for each measure, or for one measure of each of the busiest groups."""
    backend, starts, split = current_backend(), period.starts, request.args.get("show", "")
    series = []
    for index, (side, question) in enumerate(sides.items()):
        (by,) = question.by
        dimensions = (period.unit, by) if split in MEASURES else (period.unit,)
        rows = count(backend, game, replace(question, by=dimensions)).rows
        if split in MEASURES:
            lines = [
                (name or f"no {by}", colour, split, [r for r in rows if getattr(r, by) == name])
                for name, colour in zip(busiest, COLOURS, strict=False)
            ]
        else:
            lines = [(measure, colour, measure, rows) for measure, colour in MEASURES.items()]
        for label, colour, measure, own in lines:
            at = {_start_of(row): getattr(row, measure) for row in own}
            series.append(
                {
                    "label": f"{label} in {side}" if len(sides) > 1 else label,
                    "colour": colour,
                    "dashed": index > 0,
                    "values": [at.get(start, 0) for start in starts],
                }
            )
    found = msgspec.to_builtins(marks(backend, game, starts[0]))
    return {"times": list(starts), "width": starts.step, "series": series, "marks": found}


def _start_of(row: StatsRow) -> int:
    return milliseconds(row.hour or f"{row.day}T00:00Z")


def _heat(game: str, world: World, question: Question) -> dict[str, Any] | None:
    """Of the chosen scene, else of the one in which the most was taken."""
    backend = current_backend()
    rows = count(backend, game, replace(question, by=("scene",), start=_detailed(question))).rows
    busy = sorted((row for row in rows if row.taken and row.scene), key=lambda row: -row.taken)
    scenes, wanted = [str(row.scene) for row in busy], request.args.get("map")
    if not scenes:
        return None
    name = wanted if wanted and wanted in scenes else scenes[0]
    heat = heat_of(backend, game, name, question.start or 0, question.type)
    areas = (
        list(islice(world_areas(world.scenes[name]), MOST_AREAS)) if name in world.scenes else []
    )
    return {"scenes": scenes, "scene": name, "size": heat.size, "cells": heat.cells, "areas": areas}


def _detailed(question: Question) -> int:
    return max(question.start or 0, days_before(now(), DETAIL_DAYS))
