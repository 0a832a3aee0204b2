"""Playing one scenario with many seeds, and gathering what a forecast shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from spawnworker.definition.copies import number_of_copies
from spawnworker.definition.model import World
from spawnworker.definition.revision import Saved, reach
from spawnworker.definition.times import HOUR, MINUTE
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Event, Spawned
from spawnworker.engine.model.views import Code
from spawnworker.engine.queries import explain, totals
from spawnworker.engine.queries.odds import odds
from spawnworker.engine.rules.rolls import Roll
from spawnworker.simulator.census import Census
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.results import (
    UNHINDERED,
    Forecast,
    Holdups,
    Scatter,
    Spread,
    TypeForecast,
)

POINTS = 96
LOOKS_PER_POINT = 4  # a point on a chart pools them, which steadies it
LOOKS = POINTS * LOOKS_PER_POINT
MOST_PERIODS = 48
MOST_QUESTIONS = 50_000  # of "why is it not spawning?", for each seed
FEWEST_ROUNDS = 6
MOST_POSITIONS = 20_000  # for each scene

Progress = Callable[[float], object]


def make_forecast(
    scenario: Scenario, seeds: Sequence[int], progress: Progress | None = None
) -> Forecast:
    """`progress` is told how many seeds are done, fractions included."""
    start, end = scenario.start, scenario.end
    times = _moments(scenario, POINTS, lambda: 0.5)
    game = scenario.rulebook.revision.game
    copies = sum(number_of_copies(spawner, game.world) for spawner in game.spawners.values())
    rounds = MOST_QUESTIONS // (copies or 1)
    rounds = max(FEWEST_ROUNDS, min(LOOKS, rounds))
    periods = _periods(start, end)
    flows = _Flows(len(seeds), periods)
    reasons, sightings = _Reasons(scenario.focus), _Sightings()
    for row, seed in enumerate(seeds):
        playthrough = scenario.begin(seed, None if scenario.focus else sightings.follow)
        simulation = playthrough.simulation
        # Looking at regular times could keep step with a schedule, and only ever see it full.
        roll = Random(f"looks {seed}").random
        looks = _moments(scenario, LOOKS, roll)
        stops = [(time, "live", column) for column, time in enumerate(looks)]
        stops += [(edge, "yield", column) for column, edge in enumerate(periods[1:])]
        stops += [(time, "why", 0) for time in _moments(scenario, rounds, roll)]
        for time, what, column in sorted(stops):
            playthrough.play(time)
            if what == "live":
                flows.count_live(simulation.census, row, column)
            elif what == "yield":
                flows.count_yield(simulation.census, row, column)
            else:
                simulation.ask_spawners(reasons.ask)
            if progress:
                progress(row + (time - start) / (end - start))
        flows.close(simulation.census)
    revision = scenario.rulebook.revision
    return Forecast(
        game=revision.name,
        time_zone=revision.time_zone,
        start=start,
        end=end,
        seeds=len(seeds),
        times=times,
        periods=periods,
        types=flows.result(revision.game.world),
        holdups=reasons.result(),
        scatters=sorted(sightings.scenes.values(), key=lambda scatter: -scatter.objects),
        odds={
            name: odds(revision.game, name)
            for name, spawner in revision.game.spawners.items()
            if any(rule.pick for rule in reach(spawner.rules, revision.kits))
        },
    )


def _periods(start: int, end: int) -> list[int]:
    """Their edges. They are whole hours, unless the time is too short for a few of those."""
    length = end - start
    unit = HOUR if length >= 6 * HOUR else 5 * MINUTE
    return [*range(start, end, -(-length // (unit * MOST_PERIODS)) * unit), end]


def _moments(scenario: Scenario, count: int, roll: Roll) -> list[int]:
    """One in each of that many equal stretches."""
    stretch = (scenario.end - scenario.start) / count
    return [scenario.start + 1 + int((each + roll()) * stretch) for each in range(count)]


class _Flows:
    """For each type, tables with a row for each seed."""

    def __init__(self, seeds: int, periods: list[int]) -> None:
        self._seeds = seeds
        self._hours = np.array([(end - start) / HOUR for start, end in pairwise(periods)])
        self._live = defaultdict[str, NDArray[np.int64]](lambda: _table(seeds, LOOKS))
        self._so_far = defaultdict[str, NDArray[np.int64]](lambda: _table(seeds, len(periods) - 1))
        self._removed = defaultdict[str, Counter[str]](Counter)
        self._peaks = Counter[str]()

    def count_live(self, census: Census, row: int, column: int) -> None:
        for type, tally in census.types.items():
            self._live[type][row, column] = len(tally.live)

    def count_yield(self, census: Census, row: int, column: int) -> None:
        for type, tally in census.types.items():
            self._so_far[type][row, column] = tally.spawned + tally.given

    def close(self, census: Census) -> None:
        for type, tally in census.types.items():
            self._removed[type] += tally.removed
            self._peaks[type] = max(self._peaks[type], tally.peak)

    def result(self, world: World) -> list[TypeForecast]:
        names = {type: spec.name for type, spec in world.types.items()}
        types = [self._of_type(type, names.get(type)) for type in sorted(self._so_far)]
        return sorted(types, key=lambda each: (-each.mean_live, -each.spawned_per_hour))

    def _of_type(self, type: str, name: str | None) -> TypeForecast:
        live, so_far, removed = self._live[type], self._so_far[type], self._removed[type]
        hours = float(self._hours.sum()) * self._seeds
        return TypeForecast(
            type=type,
            name=name,
            live=_spread(live.T.reshape(POINTS, -1).T),
            spawned=_spread(np.diff(so_far, prepend=0) / self._hours),
            spawned_per_hour=int(so_far[:, -1].sum()) / hours,
            taken_per_hour=removed["reported"] / hours,
            expired_per_hour=removed["expired"] / hours,
            mean_live=float(live.mean()),
            peak=self._peaks[type],
        )


def _table(rows: int, columns: int) -> NDArray[np.int64]:
    return np.zeros((rows, columns), np.int64)


def _spread(table: NDArray[np.int64] | NDArray[np.float64]) -> Spread:
    low, high = np.quantile(table, (0.1, 0.9), axis=0).tolist()
    return Spread(low, table.mean(axis=0).tolist(), high)


class _Reasons:
    def __init__(self, focus: str | None) -> None:
        self._focus = focus
        self._answers = defaultdict[tuple[str, str], Counter[Code]](Counter)
        self._sentences: dict[tuple[str, Code], str] = {}

    def ask(self, context: StepContext, saved: Saved) -> None:
        if self._focus in (None, saved.name):
            if saved.spawner.has_copies:
                why = totals.status(context, saved).why
            else:
                why = explain.why(context, context.peek(saved.id))
            self._answers[saved.name, saved.spawner.scene][why.code] += 1
            self._sentences.setdefault((saved.name, why.code), why.text)

    def result(self) -> list[Holdups]:
        holdups = [self._of(name, scene, codes) for (name, scene), codes in self._answers.items()]
        return sorted(holdups, key=lambda each: -round(each.held_back, 6))

    def _of(self, name: str, scene: str, codes: Counter[Code]) -> Holdups:
        shares = {code: times / codes.total() for code, times in codes.items()}
        obstacles = (code for code, _ in codes.most_common() if code not in UNHINDERED)
        example = next((self._sentences[name, code] for code in obstacles), None)
        return Holdups(name, scene, shares, example)


class _Sightings:
    def __init__(self) -> None:
        self.scenes: dict[str, Scatter] = {}
        self._positioned = Counter[str]()
        self._roll = Random(0).random

    def follow(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Spawned) and (view := event.object).scene and not view.parent:
                if view.scene not in self.scenes:
                    self.scenes[view.scene] = Scatter(view.scene, 0, False, [], {})
                scatter = self.scenes[view.scene]
                scatter.objects += 1
                if isinstance(view.at, dict):
                    scatter.geo = True
                    self._sample(scatter, view.at["lon"], view.at["lat"])
                elif view.at:
                    self._sample(scatter, view.at[0], view.at[1])
                elif view.place:
                    scatter.places[view.place] = scatter.places.get(view.place, 0) + 1

    def _sample(self, scatter: Scatter, x: float, y: float) -> None:
        """Reservoir sampling: every position has the same chance to be among those kept."""
        self._positioned[scatter.scene] += 1
        if len(scatter.positions) < MOST_POSITIONS:
            scatter.positions.append((x, y))
        elif (index := int(self._roll() * self._positioned[scatter.scene])) < MOST_POSITIONS:
            scatter.positions[index] = x, y
