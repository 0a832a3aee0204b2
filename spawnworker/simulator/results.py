"""What a forecast found."""

from msgspec import Struct

from spawnworker.engine.model.views import Code
from spawnworker.engine.queries.odds import Odds

UNHINDERED: tuple[Code, ...] = ("full", "scheduled", "waiting_for_event", "finished")
"""The reasons that are no obstacle: the spawner has nothing to do."""


class Spread(Struct):
    """Values over time. Eight seeds in ten lie between `low` and `high`."""

    low: list[float]
    mean: list[float]
    high: list[float]


class TypeForecast(Struct):
    """One type: its live objects at each of the forecast's `times`, and its flow per hour."""

    type: str
    name: str | None
    live: Spread
    spawned: Spread  # per hour, in each of the forecast's `periods`
    spawned_per_hour: float
    taken_per_hour: float
    expired_per_hour: float
    mean_live: float
    peak: int


class Holdups(Struct):
    """The share of the time for which each reason was the answer to "why is it not spawning?"."""

    spawner: str
    scene: str
    shares: dict[Code, float]
    example: str | None  # a sentence of the obstacle that it met most

    @property
    def held_back(self) -> float:
        return sum(share for code, share in self.shares.items() if code not in UNHINDERED)


class Scatter(Struct):
    """Where a scene's top-level objects appeared: a sample of positions, and named places."""

    scene: str
    objects: int
    geo: bool
    positions: list[tuple[float, float]]
    places: dict[str, int]


class Forecast(Struct):
    game: str
    time_zone: str
    start: int
    end: int
    seeds: int
    times: list[int]
    periods: list[int]  # their edges, from `start` to `end`
    types: list[TypeForecast]  # the most numerous first
    holdups: list[Holdups]  # the most hindered first
    scatters: list[Scatter]  # the busiest first
    odds: dict[str, Odds]  # of the spawners that draw from a table


class Comparison(Struct):
    """One spawner before and after an edit. A new spawner has no `before`."""

    before: Forecast | None
    after: Forecast
    assumptions: list[str]
    titles: dict[str, str]  # of the types on either side, first those that the edit bears on most
