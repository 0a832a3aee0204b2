"""Wrong and jumping clocks for other processes, by libfaketime."""

import time
from pathlib import Path

_PLACES = ("lib/*/faketime", "lib*/faketime", "local/lib/faketime")
LIBRARY = next(
    (found for place in _PLACES for found in Path("/usr").glob(f"{place}/libfaketime.so.1")), None
)


class Clock:
    """The machine's time plus an offset. Processes that have its `environment` follow it."""

    def __init__(self, file):
        self._file = file
        self.set(0)

    def now(self):
        return time.time() + self.ahead

    def set(self, ahead):
        self.ahead = ahead
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{ahead:+d}")
        draft.chmod(0o644)  # PostgreSQL may run as another user
        draft.replace(self._file)

    @property
    def environment(self):
        if LIBRARY is None:
            return {}
        return {
            "LD_PRELOAD": str(LIBRARY),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
            "PYTHONPATH": str(Path(__file__).with_name("faked")),
        }
