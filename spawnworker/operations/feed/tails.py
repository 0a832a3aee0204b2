"""The last moments of an instance's feed, kept in memory from the news of its commits.

News may be lost, late or out of order. It is taken only if it begins exactly where the tail ends,
tags included. Otherwise the tail is in doubt, and its readers ask PostgreSQL.
"""

from collections import deque
from itertools import islice
from typing import NamedTuple

from spawnworker.operations.feed.cursors import Cursor
from spawnworker.operations.feed.paging import Page, Wanted, page_of
from spawnworker.store.feed import FeedRow, Mark, News

MOST_COMMITS = 64

Marks = tuple[Mark, ...]


class _Commit(NamedTuple):
    follows: Marks
    rows: list[FeedRow]


class Tail:
    def __init__(self) -> None:
        # None while it is in doubt.
        self.end: Marks | None = None
        # Its game and name, as PostgreSQL gave them. A cursor alone must open no instance.
        self.address: tuple[str, str] | None = None
        # Rises with each doubt, so that a read that began before one settles nothing.
        self.doubts = 0
        self._commits: deque[_Commit] = deque(maxlen=MOST_COMMITS)
        self._fresh = 0

    def page_after(self, cursor: Cursor, wanted: Wanted) -> Page | None:
        """None if only PostgreSQL can tell."""
        if self.end is not None:
            for back, commit in enumerate(reversed(self._commits), start=1):
                if commit.follows == cursor.marks:
                    since = islice(self._commits, len(self._commits) - back, None)
                    rows = [row for each in since for row in each.rows]
                    return page_of(rows, cursor, self.end, wanted)
        return None

    def take(self, news: News) -> bool:
        """Returns whether its readers have anything to learn."""
        end = self.end
        if end is None or not news.rows or max(news.follows) >= len(end):
            self.doubt()
        elif all(end[number] == mark for number, mark in news.follows.items()):
            rows, marks = sorted(news.rows), list(end)
            for row in rows:
                marks[row.shard_number] = row.end
            self._commits.append(_Commit(end, rows))
            self._fresh += 1
            self.end = tuple(marks)
        elif all(row.first < end[row.shard_number][0] for row in news.rows):
            return False  # heard before, or read from PostgreSQL meanwhile
        else:
            self.doubt()
        return True

    def doubt(self) -> None:
        self.end = None
        self.doubts += 1
        self._commits.clear()

    def settle(self, address: tuple[str, str], end: Marks, doubts_before: int) -> None:
        """Takes in what a read of PostgreSQL found."""
        if self.end is None and self.doubts == doubts_before:
            self.address, self.end = address, end
        elif self.end is not None and not self.has_passed(end):
            self.doubt()

    def has_passed(self, end: Marks) -> bool:
        """Whether the feed ends there now, or did so a moment ago."""
        return end == self.end or any(end == commit.follows for commit in self._commits)

    def forget_old_commits(self) -> None:
        """Those from before the previous call."""
        while len(self._commits) > self._fresh:
            self._commits.popleft()
        self._fresh = 0
