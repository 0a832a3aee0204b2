"""Calls that say what has spawned, and what became of it."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import BeforeValidator, Field
from spawnworker_admin.api.parameters import OfScene, OfType
from spawnworker_admin.api.routing import GAME, Routes

from spawnworker.definition.calendar import to_ms
from spawnworker.definition.values import Name
from spawnworker.definition.wording import show, unknown
from spawnworker.operations.backend import Backend
from spawnworker.operations.patterns import Pattern
from spawnworker.operations.people import Actor
from spawnworker.operations.statistics.counts import DIMENSIONS, Dimension, Question, Stats, count
from spawnworker.operations.statistics.shares import Shares, shares

routes = Routes("Statistics", "Exact counts, at most a minute behind, that outlive instances.")


def _read_time(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        moment = None
    if moment is None or not 1970 <= moment.year < 9999:
        raise ValueError(f"{show(text)} is not a day or a time, such as 2027-01-04T08:00:00Z")
    return to_ms(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _read_dimensions(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in names:
        if name not in DIMENSIONS:
            raise ValueError(unknown("dimension", name, DIMENSIONS))
    return names


Time = Annotated[int, BeforeValidator(_read_time, json_schema_input_type=str)]
From = Annotated[Time | None, Field(description="A day or a time. By default, all that is kept.")]
Until = Annotated[Time | None, Field(description="The first day or time that is left out.")]
By = Annotated[
    Annotated[tuple[Dimension, ...], BeforeValidator(_read_dimensions, json_schema_input_type=str)]
    | None,
    Field(description=f"Any of {', '.join(DIMENSIONS)}, with commas. By default, type."),
]
OfSpawner = Annotated[Name | None, Field(description="Only this spawner.")]


@routes.add(f"GET {GAME}/stats", "viewer", statuses={413: None})
def get_stats(
    backend: Backend,
    actor: Actor,
    game: str,
    *,
    from_: From = None,
    until: Until = None,
    by: By = None,
    type: OfType = None,
    spawner: OfSpawner = None,
    scene: OfScene = None,
    instance: Annotated[Pattern | None, Field(description="A pattern, such as eu-*.")] = None,
) -> Stats:
    """Count the objects that were spawned, given, taken, expired and despawned.

    Times are widened to whole hours, and days are those of UTC.
    """
    patterns = tuple(filter(None, (instance, actor.instances)))
    question = Question(by or ("type",), from_, until, type, spawner, scene, patterns)
    return count(backend, game, question)


@routes.add(f"GET {GAME}/stats/tables", "viewer")
def get_shares(
    backend: Backend, actor: Actor, game: str, *, from_: From = None, spawner: OfSpawner = None
) -> Shares:
    """Show what each table has drawn in all instances, beside its exact odds."""
    actor.require_every_instance()
    return shares(backend, game, from_ or 0, spawner)
