"""The order in which due shards are worked: oldest first, but so that none is starved."""

import time
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, zip_longest

from spawnworker.operations.backend import Backend
from spawnworker.operations.running.due_work import Outcome, due
from spawnworker.worker.app import TICK_SECONDS

_MOST_LOOKS_PAST_A_BACKLOG = 4


class FairQueue:
    """One process's view of what is due."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._locked: set[int] = set()
        self._large: set[int] = set()
        self._large_is_next = False
        self._looked_past_at = 0.0
        self.owes_work = False

    def forget_locked(self) -> None:
        self._locked.clear()

    def next(self, window: int, leased: Collection[int]) -> tuple[list[int], bool]:
        """The shards to choose a batch from, in order, and whether they are large ones."""
        shards = self._due_in_fair_order(window, [*leased, *self._locked])
        large = [shard for shard in shards if shard in self._large]
        small = [shard for shard in shards if shard not in self._large]
        self.owes_work = bool(large and small)
        # Shards with more work than one transaction holds take turns with all the others.
        chose_large = bool(large) and (self._large_is_next or not small)
        self._large_is_next = not chose_large
        return large if chose_large else small, chose_large

    def record(self, batch: list[int], outcome: Outcome) -> None:
        # Shards that somebody holds without a lease must not keep the head of the queue.
        self._locked.update(set(batch).difference(outcome.worked))
        self._large.difference_update(outcome.worked)
        self._large.update(outcome.unfinished)
        self.owes_work |= bool(outcome.unfinished)

    def _due_in_fair_order(self, window: int, skip: list[int]) -> list[int]:
        """Each game's oldest shard, then each game's second oldest, and so on."""
        by_game: dict[int, list[int]] = defaultdict(list)
        # Looking past a game's backlog means scanning it, so that is done once a tick.
        may_look_past = time.monotonic() > self._looked_past_at + TICK_SECONDS
        for look in range(1 + _MOST_LOOKS_PAST_A_BACKLOG * may_look_past):
            found = due(self._backend, window, skip=skip, skip_games=list(by_game))
            for shard in found:
                by_game[shard.game_id].append(shard.id)
            if look:
                self._looked_past_at = time.monotonic()
            if len(found) < window:
                break
        in_turns = chain.from_iterable(zip_longest(*by_game.values()))
        return [shard for shard in in_turns if shard is not None]
