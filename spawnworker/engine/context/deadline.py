"""Keeping a step well within the time after which others would end its transaction.

This is the engine's only real clock. It decides when work stops, and never what the work does.
"""

from math import inf
from time import monotonic, thread_time

from spawnworker.errors import TooLarge

_CHECKS_FOR_ONE_LOOK = 64


class TookTooLong(TooLarge):
    pass


class Deadline:
    """After `seconds`, no more work is begun. One piece of work may take twice as long."""

    def __init__(self, seconds: float = inf) -> None:
        self._ends = monotonic() + seconds
        self._longest_piece = 2 * seconds
        self._checks = 0
        self._piece_began = 0.0

    @property
    def passed(self) -> bool:
        return monotonic() > self._ends

    def begin_piece(self) -> None:
        self._checks = 0

    def check(self) -> None:
        """Call it in every loop that a game file can make long.

        It goes by processor time, so that a frozen or starved process blames no spawner.
        """
        self._checks += 1
        if self._checks == _CHECKS_FOR_ONE_LOOK:
            self._piece_began = thread_time()
        elif (
            not self._checks % _CHECKS_FOR_ONE_LOOK
            and thread_time() - self._piece_began > self._longest_piece
        ):
            raise TookTooLong(
                f"It took longer than {self._longest_piece:.2g} s, and was stopped so that other "
                "spawners can run. Lower its counts or its spacing, or split it."
            )
