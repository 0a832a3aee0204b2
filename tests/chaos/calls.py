"""Plain HTTP calls that are sent again until they are answered, as a game server's would be."""

import time

import httpx

from tests.chaos.journal import Span

PATIENCE_SECONDS = 180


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
        start, deadline = self.clock.now(), time.monotonic() + PATIENCE_SECONDS
        headers = {"Idempotency-Key": key} if key else {}
        while time.monotonic() < deadline and not self.http.is_closed:
            try:
                reply = self.http.request(method, path, json=body, params=query, headers=headers)
            except httpx.TransportError:
                pass
            else:
                if reply.is_success:
                    return reply.json(), Span(start, self.clock.now())
                if reply.status_code not in (429, 503) or "Retry-After" not in reply.headers:
                    raise WrongAnswer(f"{method} {path}: {reply.status_code} {reply.text}")
            time.sleep(0.2)
        raise WrongAnswer(f"{method} {path}: no answer")


class WrongAnswer(Exception):
    pass
