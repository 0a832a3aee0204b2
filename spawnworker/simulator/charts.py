"""Numbers turned into the coordinates of SVG charts. The templates do the drawing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil, cos, floor, log10, radians, sqrt
from zoneinfo import ZoneInfo

from spawnworker.definition.calendar import from_local, from_ms
from spawnworker.definition.geometry import distance
from spawnworker.definition.geometry.points import wrap
from spawnworker.definition.times import DAY, HOUR, MINUTE
from spawnworker.simulator.results import Scatter, Spread

MOST_TIME_TICKS = 6
TIME_STEPS = [
    *(seconds * 1000 for seconds in (1, 5, 15)),
    *(minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
]
FEWEST_MAP_CELLS, MOST_MAP_CELLS = 20, 48
MAP_SHADES = 8

Tick = tuple[float, str]


def figure(value: float) -> str:
    """With as many decimals as matter at its size."""
    if value >= 100 or value == 0:
        return f"{value:,.0f}"
    decimals = max(1, 1 - floor(log10(value)))
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """Only nothing is 0%, and only all is 100%."""
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 0.99999 else f"{share:.0%}"


def spell_moment(moment: int, zone: str, pattern: str = "%a %d %b %Y, %H:%M") -> str:
    return format(from_ms(moment).astimezone(ZoneInfo(zone)), pattern)


class Axes:
    """A plot of values from zero up, over a stretch of local time."""

    width, height = 420, 180
    left, right, top, bottom = 48, 398, 10, 156

    def __init__(self, start: int, end: int, zone: str, highest: float) -> None:
        self.start, self.end, self.zone = start, end, zone
        self._step = _round_step(highest / 4) if highest > 0 else 1
        self._steps = max(1, ceil(highest / self._step))

    def x(self, moment: float) -> float:
        share = (moment - self.start) / (self.end - self.start)
        return round(self.left + share * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - value / (self._step * self._steps) * (self.bottom - self.top), 1)

    def line(self, times: Sequence[int], values: Sequence[float]) -> str:
        return _path((self.x(time), self.y(v)) for time, v in zip(times, values, strict=True))

    def band(self, times: Sequence[int], spread: Spread) -> str:
        return self.line([*times, *times[::-1]], spread.high + spread.low[::-1]) + "Z"

    def value_ticks(self) -> list[Tick]:
        values = (self._step * step for step in range(self._steps + 1))
        return [(self.y(value), figure(value)) for value in values]

    def time_ticks(self) -> list[Tick]:
        least = (self.end - self.start) / MOST_TIME_TICKS
        step = next((step for step in TIME_STEPS if step >= least), ceil(least / DAY) * DAY)
        zone = ZoneInfo(self.zone)
        local = from_ms(self.start).astimezone(zone).replace(tzinfo=None)
        stride = timedelta(milliseconds=step)
        local -= (local - local.replace(hour=0, minute=0, second=0, microsecond=0)) % stride
        ticks: list[Tick] = []
        while (moment := from_local(local, zone)) <= self.end:
            if moment >= self.start:
                midnight = not (local.hour or local.minute or local.second)
                pattern = "%d %b" if midnight else "%H:%M" if step >= MINUTE else "%H:%M:%S"
                ticks.append((self.x(moment), spell_moment(moment, self.zone, pattern)))
            local += stride
        return ticks


@dataclass
class HeatMap:
    """Square cells, north up. Each shade is an opacity and one SVG path for all of its cells."""

    cells: int
    shades: list[tuple[float, str]]
    extent: str


def heat_map(scatter: Scatter) -> HeatMap:
    xs, ys = [x for x, _ in scatter.positions], [y for _, y in scatter.positions]
    south, north = min(ys), max(ys)
    if scatter.geo:
        first, narrowing = xs[0], cos(radians((south + north) / 2))
        xs = [wrap(x - first) * narrowing for x in xs]
    west, east = min(xs), max(xs)
    side = max(east - west, north - south)
    cells = max(FEWEST_MAP_CELLS, min(MOST_MAP_CELLS, int(sqrt(len(xs) / 10))))
    size = (side or 1) / (cells - 2.01)  # leaves a margin of one cell
    middle_x, middle_y, half = (west + east) / 2, (south + north) / 2, cells / 2
    counts = Counter(
        (floor(half + (x - middle_x) / size), floor(half - (y - middle_y) / size))
        for x, y in zip(xs, ys, strict=True)
    )
    most = max(counts.values())
    squares = defaultdict(list)
    for (column, row), count in sorted(counts.items()):
        # By the root, so that one busy spot does not wash out the rest.
        squares[ceil(sqrt(count / most) * MAP_SHADES)].append(f"M{column} {row}h1v1h-1z")
    shades = [(shade / MAP_SHADES, "".join(path)) for shade, path in sorted(squares.items())]
    if side == 0:
        return HeatMap(cells, shades, "one spot")
    if scatter.geo:
        metres = distance({"lat": 0, "lon": 0}, {"lat": 0, "lon": 1}) * side
        return HeatMap(cells, shades, f"{figure(metres)} m across")
    return HeatMap(cells, shades, f"x {west:,.0f} to {east:,.0f}, y {south:,.0f} to {north:,.0f}")


def _round_step(least: float) -> float:
    magnitude = 10.0 ** floor(log10(least))
    return next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= least)


def _path(points: Iterable[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in points)
