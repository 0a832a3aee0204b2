"""One WebSocket that carries feeds down and reports up.

The request's own thread reads messages and queues their reports. A second one sends whatever
there is to tell. It reads the next pages only when the client has taken the last, so a slow client
holds nothing but its cursors.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Self

from pydantic import Field, model_validator
from spawnworker_admin.api import many_reports, problems
from spawnworker_admin.api.feed import MOST_CURSORS, ForPlayer, Limit, as_entry, parsed_or_stale
from spawnworker_admin.api.many_reports import InstanceReport, ManyReports
from spawnworker_admin.api.parameters import OfScene
from spawnworker_admin.api.requests import read_json
from spawnworker_admin.api.routing import GAME, Route
from spawnworker_admin.api.websocket import QUIET_SECONDS, WebSocket
from websockets.frames import CloseCode
from werkzeug.exceptions import Unauthorized

from spawnworker.definition.parsing import parse
from spawnworker.definition.values import Name
from spawnworker.engine.model.events import Receipt, encode
from spawnworker.errors import TooLarge
from spawnworker.operations.backend import Backend
from spawnworker.operations.feed import DEFAULT_LIMIT, Page, Wanted
from spawnworker.operations.feed.waiting import Follower, Waiters, is_news
from spawnworker.operations.people import Actor

MOST_UNANSWERED = 1_000  # reports of one connection
_PROBLEM_CODES = 4_000  # plus the problem's status


def _wanted(
    game: str, *, scene: OfScene = None, limit: Limit = DEFAULT_LIMIT, player: ForPlayer = None
) -> Wanted:
    return Wanted(scene, limit, player)


# It reads the handshake's address. OpenAPI cannot describe a WebSocket, so it is in no group.
ROUTE = Route("GET", f"{GAME}/stream", "viewer", _wanted, "Stream")


class Message(ManyReports):
    unfollow: list[Name] = Field([])
    follow: dict[Name, str] = Field({})

    @model_validator(mode="after")
    def _has_keys(self) -> Self:
        if any(entry.key is None for entry in self.reports):
            raise ValueError("each report on the stream needs a key")
        return self


class Stream:
    """`identify` gives the token's actor, or raises once the token is revoked."""

    def __init__(
        self,
        socket: WebSocket,
        backend: Backend,
        waiters: Waiters,
        follower: Follower,
        identify: Callable[[], Actor],
    ) -> None:
        self._socket, self._backend, self._waiters = socket, backend, waiters
        self._follower, self._identify = follower, identify
        # Guards what the reading thread leaves for the sending one, which alone moves the follower.
        self._lock = threading.Lock()
        self._to_follow: dict[str, str | None] = {}  # None to unfollow
        self._done: list[tuple[InstanceReport, Future[Receipt]]] = []
        self._unanswered = 0
        self._has_room = threading.Condition(self._lock)
        self._failure: BaseException | None = None

    def serve(self) -> None:
        """Until the connection ends."""
        sender = threading.Thread(target=self._send_all, name="stream", daemon=True)
        sender.start()
        try:
            for data in self._socket.messages():
                if self._failure is None:
                    self._receive(data)
        finally:
            self._follower.woken.set()
            sender.join()

    def _receive(self, data: bytes) -> None:
        try:
            self._take(parse(Message, read_json(data)), self._identify())
        except Exception as error:
            self._failure = error
            self._follower.woken.set()
        with self._has_room:
            while self._unanswered >= MOST_UNANSWERED and self._socket.is_open:
                self._has_room.wait(1)

    def _take(self, message: Message, actor: Actor) -> None:
        for name in message.follow:
            actor.require(ROUTE.role, self._follower.game, name)
        if message.follow or message.unfollow:
            self._note_following(message)
        with self._lock:
            self._unanswered += len(message.reports)
        for entry in message.reports:
            outcome = many_reports.start(
                self._backend, actor, self._follower.game, entry, entry.key
            )
            outcome.add_done_callback(partial(self._note_outcome, entry))

    def _note_following(self, message: Message) -> None:
        with self._lock:
            followed = self._follower.cursors.keys() | self._to_follow.keys()
            ending = dict.fromkeys(followed.intersection(message.unfollow))
            changes = self._to_follow | ending | message.follow
            left = sum(changes.get(name, "") is not None for name in followed | changes.keys())
            if left > MOST_CURSORS:
                raise TooLarge(f"One stream follows at most {MOST_CURSORS:,} instances.")
            self._to_follow = changes
        self._follower.woken.set()

    def _note_outcome(self, entry: InstanceReport, outcome: Future[Receipt]) -> None:
        with self._lock:
            self._done.append((entry, outcome))
        if not self._follower.woken.is_set():
            self._follower.woken.set()

    def _send_all(self) -> None:
        try:
            while self._socket.is_open and not self._waiters.closed:
                if self._failure is not None:
                    raise self._failure
                self._send_next()
                # Reading the feeds has cleared `woken`, whoever had set it.
                more = self._to_follow or self._done or self._failure or self._waiters.closed
                if self._socket.is_open and not more:
                    self._follower.woken.wait(QUIET_SECONDS)
        except Exception as error:
            if isinstance(error, Unauthorized):
                problem = problems.problem(401, error.description)
            else:
                problem = many_reports.problem_of(error)
            self._socket.send(encode({"problem": problem}))
            self._socket.close(_PROBLEM_CODES + problem.status)
        else:
            self._socket.close(CloseCode.GOING_AWAY)

    def _send_next(self) -> None:
        message: dict[str, Any] = {}
        if feeds := self._feeds():
            message["feeds"] = feeds
        with self._lock:
            done, self._done = self._done, []
        if done:
            message["results"] = [many_reports.result_of(*each) for each in done]
        self._identify()  # after reading: what was committed after a revocation is never sent
        if message:
            self._socket.send(encode(message))
        if done:
            with self._has_room:
                self._unanswered -= len(done)
                self._has_room.notify()

    def _feeds(self) -> dict[str, Any]:
        firsts = self._change_following() if self._to_follow else {}
        answers = self._waiters.read(self._follower)
        feeds = {name: as_entry(each) for name, each in answers.items() if is_news(each)}
        for name, (text, quiet) in firsts.items():
            feeds[name] = {"from": text} | as_entry(answers.get(name, quiet))
        return feeds

    def _change_following(self) -> dict[str, tuple[str, Page]]:
        """For each instance to follow: its cursor as sent, and its entry if it has no news."""
        with self._lock:
            changes, self._to_follow = self._to_follow, {}
            texts = {name: text for name, text in changes.items() if text is not None}
            cursors = {name: parsed_or_stale(texts[name]) for name in texts}
            self._waiters.unfollow(self._follower, changes)
            self._waiters.follow(self._follower, cursors)
        return {name: (texts[name], Page(b"", cursors[name], more=False)) for name in texts}
