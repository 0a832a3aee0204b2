"""Calls over HTTP and the stream. As a game server's, they are sent again until answered."""

import json
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from tests.chaos.journal import Span

PATIENCE_SECONDS = 180
_PASSING = (429, 503)


class Caller:
    def __init__(self, url, token, clock):
        self.clock = clock
        self.http = httpx.Client(
            base_url=f"{url}/api/v1/games",
            headers={"Authorization": f"Bearer {token}"},
            timeout=15,
            trust_env=False,
        )

    def call(self, method, path, body=None, *, key=None, **query):
        """Returns the answer's JSON, and the span from the first try until then."""
        headers = {"Idempotency-Key": key} if key else {}

        def attempt():
            reply = self.http.request(method, path, json=body, params=query, headers=headers)
            if reply.is_success:
                return reply.json() if reply.content else {}
            if reply.status_code not in _PASSING or "Retry-After" not in reply.headers:
                raise WrongAnswer(f"{method} {path}: {reply.text}", reply.status_code)
            return None

        return self._until_answered(attempt, f"{method} {path}")

    def report_over_stream(self, stream, instance, report, key):
        def attempt():
            stream.send({"reports": [{"instance": instance, "key": key, "report": report}]})
            [result] = stream.receive(15)["results"]
            if "problem" in result and result["problem"]["status"] not in _PASSING:
                raise WrongAnswer(f"A streamed report: {result}", result["problem"]["status"])
            return result.get("receipt")

        return self._until_answered(attempt, "A streamed report")

    def _until_answered(self, attempt, what):
        start, deadline = self.clock.now(), time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.http.is_closed:
            with suppress(httpx.TransportError, Broken):
                if (answer := attempt()) is not None:
                    return answer, Span(start, self.clock.now())
            time.sleep(0.2)
        raise WrongAnswer(f"{what}: no answer")


class Stream:
    """A WebSocket of one game. It connects when something is sent."""

    def __init__(self, caller, game):
        self._url = f"{caller.http.base_url}{game}/stream".replace("http", "ws", 1)
        self._headers = {"Authorization": caller.http.headers["Authorization"]}
        self._open = ExitStack()
        self._socket = None

    def send(self, message):
        with self._breaking():
            if not self._socket:
                options = {"compression": None, "proxy": None, "max_size": None, "close_timeout": 0}
                opening = connect(self._url, additional_headers=self._headers, **options)
                self._socket = self._open.enter_context(opening)
            self._socket.send(json.dumps(message))

    def receive(self, seconds):
        with self._breaking():
            message = json.loads(self._socket.recv(seconds))
        if problem := message.get("problem"):
            self.close()
            raise Broken if problem["status"] in _PASSING else WrongAnswer(f"A stream: {problem}")
        return message

    def close(self):
        self._socket = None
        self._open.close()

    @contextmanager
    def _breaking(self):
        try:
            yield
        except (OSError, WebSocketException) as error:
            self.close()
            if isinstance(error, InvalidStatus) and error.response.status_code not in _PASSING:
                raise WrongAnswer(f"A stream's handshake: {error}") from None
            raise Broken from None


class Broken(Exception):
    """The stream has ended, as it may in any fault."""


class WrongAnswer(Exception):
    def __init__(self, text, status=None):
        super().__init__(text)
        self.status = status
