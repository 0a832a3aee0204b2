"""What a benchmark finds: samples of one figure, and the target that their median is held to."""

from dataclasses import dataclass, field
from statistics import median


@dataclass(frozen=True)
class Figure:
    what: str
    samples: list[float]
    detail: str = ""
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None
    # For the plot: the rate of each trial, by contender.
    rates: dict[str, list[float]] = field(default_factory=dict)

    @property
    def value(self):
        return number(median(self.samples)) + self.unit

    @property
    def spread(self):
        if len(self.samples) == 1:
            return ""
        return f"{number(min(self.samples))}–{number(max(self.samples))}"

    @property
    def target(self):
        if self.at_least is not None:
            return f"≥ {self.at_least:g}{self.unit}"
        return "" if self.at_most is None else f"≤ {self.at_most:g}{self.unit}"

    @property
    def verdict(self):
        if self.at_least is not None:
            return "met" if median(self.samples) >= self.at_least else "missed"
        if self.at_most is not None:
            return "met" if median(self.samples) <= self.at_most else "missed"
        return ""

    def __str__(self):
        spread = self.spread and f" ({self.spread})"
        target = self.target and f", target {self.target}: {self.verdict}"
        detail = self.detail and f"\n      {self.detail}"
        return f"{self.what}: {self.value}{spread}{target}{detail}"


def ratios(these, those):
    """Trial by trial, so that a slow spell of the machine falls on both."""
    return [this / that for this, that in zip(these, those, strict=True)]


def compared(what, these, those, **target):
    """The ratio of two series of seconds."""
    detail = f"{duration(median(these))} against {duration(median(those))}"
    return Figure(what, ratios(these, those), detail, **target)


def costs(what, cpu, count):
    """Where the CPU time of `count` runs has gone."""
    return Figure(what, [1e6 * cpu.total() / count], shares(cpu), unit=" µs")


def shares(cpu):
    return ", ".join(f"{name} {used / cpu.total():.1%}" for name, used in cpu.most_common())


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{number(seconds / size)} {unit}"
    return f"{number(seconds * 1e6)} µs"
