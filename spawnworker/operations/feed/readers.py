"""Reading feeds in turn. One tick may wake thousands of readers, and they share a few queries."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future

from spawnworker.operations.admission import Admission
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed import reading
from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import Wanted
from spawnworker.operations.feed.reading import Reading

_MOST_SHARED = 200  # instances in one round, unless a single reader follows more

_Question = tuple[str, Wanted]  # of a game


class _Round:
    """Readers that wait for the same turn. It is read after the last has joined."""

    def __init__(self) -> None:
        self.cursors: dict[str, Cursor] = {}
        self.reading: Future[Reading] = Future()

    def has_room_for(self, cursors: Mapping[str, Cursor]) -> bool:
        return len(self.cursors) + len(cursors) <= _MOST_SHARED and all(
            self.cursors.get(name, cursor) == cursor for name, cursor in cursors.items()
        )


class Readers:
    def __init__(self, backend: Backend) -> None:
        settings = backend.settings
        self._backend = backend
        self._turns = Admission(
            width=settings.pool_size // 4,
            queue=settings.most_waiters,
            patience_seconds=settings.pool_timeout_seconds,
        )
        self._lock = threading.Lock()
        self._open: dict[_Question, _Round] = {}

    def read(self, game: str, cursors: Mapping[str, Cursor], wanted: Wanted) -> Reading:
        """As `reading.read_pages`."""
        question = (game, wanted)
        with self._lock:
            shared = self._open.get(question)
            leads = False
            if shared is None or not shared.has_room_for(cursors):
                shared = self._open[question] = _Round()
                leads = True
            shared.cursors |= cursors
        if leads:
            self._answer(question, shared)
        answers, ends = shared.reading.result()
        return Reading(
            {name: answers[name] for name in cursors if name in answers},
            {name: ends[name] for name in cursors if name in ends},
        )

    def _answer(self, question: _Question, shared: _Round) -> None:
        game, wanted = question
        try:
            with self._turns.enter(game):
                self._close(question, shared)
                found = reading.read_pages(self._backend, game, shared.cursors, wanted)
        except BaseException as error:
            self._close(question, shared)
            shared.reading.set_exception(error)
        else:
            shared.reading.set_result(found)

    def _close(self, question: _Question, shared: _Round) -> None:
        with self._lock:
            if self._open.get(question) is shared:
                del self._open[question]
