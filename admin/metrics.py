"""/metrics. Every figure is the whole fleet's, so all web processes give the same answer."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import cast

from flask import Blueprint, Flask, Response, request
from flask.blueprints import BlueprintSetupState
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString
from redis import RedisError
from spawnworker_admin.api import problems
from spawnworker_admin.api.access import Tokens
from spawnworker_admin.context import backend_of
from werkzeug.exceptions import Unauthorized

from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.people import Actor
from spawnworker.operations.upkeep import fleet
from spawnworker.operations.upkeep.health import Health, health
from spawnworker.operations.upkeep.meter import BOUNDS, Meter, read_counts

# These start at zero, since a counter that first appears at 1 shows no increase.
_OUTCOMES = ("spawned", "held_back", "skipped", "waiting", "error")
_STATUSES = ("200", "429", "500", "503")

blueprint = Blueprint("metrics", __name__)
blueprint.register_error_handler(Unauthorized, problems.from_http)


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    backend = backend_of(cast("Flask", state.app))
    meter, tokens = Meter(backend.redis), Tokens(backend)

    @state.app.after_request
    def count(response: Response) -> Response:
        if not str(request.blueprint).startswith("probes"):
            meter.answered(response.status_code)
        return response

    def metrics() -> Response:
        body = generate_latest(_Fleet(backend, tokens))
        return Response(body, content_type=CONTENT_TYPE_PLAIN_0_0_4)

    state.add_url_rule("/metrics", view_func=metrics)


class _Fleet:
    """A collector. What a server that is down would have told is left out, not given as zero."""

    def __init__(self, backend: Backend, tokens: Tokens) -> None:
        self._backend, self._tokens = backend, tokens

    def collect(self) -> Iterator[Metric]:
        postgres_up = redis_up = redis_refuses = False
        with suppress(Unavailable):
            if "Authorization" in request.headers:
                yield from _games(self._backend, self._tokens.admit(request, "viewer", None))
            found = health(self._backend)
            yield from _health(found)
            postgres_up, redis_refuses = True, not found.redis
        with suppress(RedisError):
            redis_up = self._backend.redis.ping() and not redis_refuses
            yield from _counters(read_counts(self._backend.redis))
        yield _gauge("postgres_up", "Whether PostgreSQL answers.", postgres_up)
        yield _gauge("redis_up", "Whether Redis answers.", redis_up)


def _health(found: Health) -> Iterator[Metric]:
    yield _gauge("overdue_shards", "Shards that have been due for over a second.", found.overdue)
    yield _gauge("backlog_seconds", "How long the oldest work has been due.", found.lateness / 1000)
    if found.redis:
        yield _gauge("beat_up", "Whether beat has run in the last 5 seconds.", found.beating)
        yield _gauge("ticks_up", "Whether a tick completed in the last 5 seconds.", found.ticking)
        yield _gauge("worker_processes", "Processes of workers that complete ticks.", found.workers)


def _games(backend: Backend, actor: Actor) -> Iterator[Metric]:
    games = [game for game in fleet.overview(backend, 0, 0).games if actor.sees(game.name)]
    for name, meaning, field in (
        ("objects", "Live objects.", "live"),
        ("instances", "Running instances.", "instances"),
        ("troubled_instances", "Instances that are late, or have a shard that fails.", "troubled"),
    ):
        gauge = GaugeMetricFamily(f"spawnworker_{name}", meaning, labels=["game"])
        for game in games:
            gauge.add_metric([game.name], getattr(game, field))
        yield gauge


def _counters(counts: Counter[str]) -> Iterator[Metric]:
    for name, meaning in (
        ("objects_spawned", "Objects that workers have placed."),
        ("objects_removed", "Objects that workers have expired or despawned."),
        ("shard_failures", "Times that a whole shard failed, and was put off."),
    ):
        yield CounterMetricFamily(f"spawnworker_{name}", meaning, counts[name])
    for name, meaning, label, always in (
        ("runs", "Scheduled runs that workers have done.", "outcome", _OUTCOMES),
        ("responses", "Answers of the API and the console.", "status", _STATUSES),
    ):
        counter = CounterMetricFamily(f"spawnworker_{name}", meaning, labels=[label])
        seen = {key.partition(":")[2] for key in counts if key.startswith(f"{name}:")}
        for value in sorted(seen.union(always)):
            counter.add_metric([value], counts[f"{name}:{value}"])
        yield counter
    for name, meaning in (
        ("lateness", "From when a shard was due until a worker took it up."),
        ("feed_lag", "From the time of a feed page's first event until a client was given it."),
    ):
        bounds = [floatToGoString(bound / 1000) for bound in BOUNDS]  # type: ignore[no-untyped-call]
        totals = accumulate(counts[f"{name}:{bound}"] for bound in BOUNDS)
        yield HistogramMetricFamily(
            f"spawnworker_{name}_seconds",
            meaning,
            buckets=list(zip(bounds, totals, strict=True)),
            sum_value=counts[f"{name}:sum"] / 1000,
        )


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"spawnworker_{name}", meaning, value)
