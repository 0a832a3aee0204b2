"""The moment that a step is working on."""

from zoneinfo import ZoneInfo

from spawnworker.definition.calendar import rfc3339


class Clock:
    __slots__ = ("stamp", "time", "zone")

    zone: ZoneInfo

    def __init__(self, time: int) -> None:
        self.time = time
        # The same time as events spell it.
        self.stamp = rfc3339(time)

    def move_to(self, time: int) -> None:
        if time != self.time:
            self.time, self.stamp = time, rfc3339(time)
