"""An instance as a whole: its settings, facts, scenes and rates."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct, field, structs

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Rate
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.state import Shard
from spawnworker.engine.model.views import Gauge
from spawnworker.engine.rules.dependencies import CompiledCap
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import caps


class RateInForce(Struct):
    """`whole_game` is false for a rate of this instance alone. `from` may lie ahead."""

    rate: float
    scene: str | None
    until: str
    whole_game: bool
    type: str | None = None
    start: str | None = field(default=None, name="from")


class Rates(Struct):
    rates: list[RateInForce]


class SceneView(Struct):
    """A scene's players and facts, and its top-level objects by type."""

    players: int
    facts: dict[str, Any]
    objects: dict[str, int]


class InstanceSummary(Struct):
    """`live` counts every object, contents included."""

    game: str
    name: str
    version: int
    seed: int
    difficulty: str | None
    time_zone: str
    shards: int
    started_at: str
    live: int


class InstanceView(InstanceSummary):
    """`caps` leaves out the scenes that hold nothing of a cap's."""

    facts: dict[str, Any]
    scenes: dict[str, SceneView]
    rates: list[RateInForce]
    origin: dict[str, Any] | None
    caps: list[Gauge]
    idle_timeout: str | None = None


def view_of(context: StepContext) -> InstanceView:
    names = list(context.world.scenes)
    return InstanceView(  # type: ignore[misc]
        *structs.astuple(summary_of(context.rulebook, list(context.shards.values()))),
        facts=context.pages.facts(None).all(),
        scenes={
            name: SceneView(page.player_count, context.pages.facts(name).all(), dict(page.counts))
            for name, page in zip(names, context.pages.scenes(names), strict=True)
        },
        rates=rates_in_force(context),
        origin=context.head.origin,
        caps=[
            gauge
            for cap in context.dependencies.all_caps
            for gauge in cap_gauges(context, cap, names)
            if gauge.found or gauge.scene is None
        ],
    )


def cap_gauges(context: StepContext, cap: CompiledCap, scenes: Sequence[str]) -> Iterator[Gauge]:
    asked = [(scene, ["in_scene"]) for scene in scenes] + [
        ("", ["in_instance", "per_day", "total"])
    ]
    for scene, scopes in asked:
        for _, scope, found, most, resets_at in caps.readings(context, cap, scene, scopes):
            resets = None if resets_at is None else rfc3339(resets_at)
            yield Gauge(scope, None, found, most, resets, cap.name, scene or None)


def rates_in_force(context: StepContext) -> list[RateInForce]:
    return current_rates(context.head.rates, context.head.game_rates, context.clock.time)


def current_rates(own: Sequence[Rate], of_game: Sequence[Rate], now: int) -> list[RateInForce]:
    """The instance's own come first."""
    return [
        RateInForce(
            rate.rate, rate.scene, rfc3339(rate.until), whole_game, rate.type, rfc3339(rate.start)
        )
        for whole_game, rates in ((False, own), (True, of_game))
        for rate in rates
        if now < rate.until
    ]


def summary_of(rulebook: Rulebook, shards: list[Shard]) -> InstanceSummary:
    head, revision = shards[0].head, rulebook.revision
    return InstanceSummary(
        revision.name,
        head.instance,
        shards[0].version,
        head.seed,
        head.difficulty,
        head.time_zone or revision.time_zone,
        head.shards,
        rfc3339(head.started_at),
        sum(shard.live for shard in shards),
    )
