"""Time zones come from the pinned `tzdata` package alone, so that all hosts agree on 20:00."""

import zoneinfo
from functools import cache

from spawnworker.definition.wording import unknown

# Every process that reads a game loads this module first, so this holds for each `ZoneInfo`.
zoneinfo.reset_tzpath(to=())
zoneinfo.ZoneInfo.clear_cache()


def canonical(name: str) -> str:
    """The zone's name in its own letter case. Raises ValueError if there is no such zone."""
    if name == "UTC":
        return name
    if name.lower() not in _names():
        raise ValueError(unknown("time zone", name, _names().values()))
    return _names()[name.lower()]


@cache
def _names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones())}
