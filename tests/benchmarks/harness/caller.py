"""Timed HTTP calls. httpx would add as much time as a quick call takes, and flatter every ratio."""

import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import msgspec

from tests.benchmarks.harness.checks import WorkNotDone


class Caller:
    """One connection, so one web process."""

    def __init__(self, api, headers=None):
        self.connection = HTTPConnection(urlsplit(api.url).netloc, timeout=300)
        self._headers = headers or api.headers

    def timed(self, method, path, body=None, headers=None):
        started = time.perf_counter()
        self.send(method, path, body, headers)
        self.receive()
        return time.perf_counter() - started

    def send(self, method, path, body=None, headers=None):
        self._asked = f"{method} {path}"
        content = None if body is None else msgspec.json.encode(body)
        headers = {"Content-Type": "application/json", **self._headers, **(headers or {})}
        self.connection.request(method, path, content, headers)

    def receive(self):
        response = self.connection.getresponse()
        self.content = response.read()
        if response.status >= 300:
            raise WorkNotDone(f"{self._asked}: {response.status} {self.content[:500]}")

    @property
    def answer(self):
        return msgspec.json.decode(self.content)
