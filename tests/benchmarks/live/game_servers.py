"""The ways in which game servers connect.

Each is an async context manager that takes a Service and a TaskGroup, and gives each instance's
Ledger with a function that reports a death there.
"""

import asyncio
import os
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from urllib.parse import urlsplit

import msgspec

from spawnworker.client import AsyncClient, Change, Synced
from tests.benchmarks.harness.checks import require
from tests.benchmarks.live.ledger import Ledger


class _Connection:
    """The least of HTTP/1.1. The game servers share their cores with the servers under test."""

    def __init__(self, api, reader, writer):
        self._reader, self._writer, self.close = reader, writer, writer.close
        headers = {"Host": "localhost", "Content-Type": "application/json", **api.headers}
        self._headers = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    @classmethod
    async def open(cls, api):
        url = urlsplit(api.url)
        return cls(api, *await asyncio.open_connection(url.hostname, url.port))

    async def call(self, method, path, body=None):
        headers, content = self._headers, b""
        if body is not None:
            content = msgspec.json.encode(body)
            headers += f"Idempotency-Key: {os.urandom(16).hex()}\r\n"
            headers += f"Content-Length: {len(content)}\r\n"
        self._writer.write(f"{method} {path} HTTP/1.1\r\n{headers}\r\n".encode() + content)
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
        answer = await self._reader.readexactly(length)
        require(head[9:12], b"200", f"the status of {method} {path}, which said {answer[:300]}")
        return msgspec.json.decode(answer)


@asynccontextmanager
async def http_loop(service, tasks):
    """The manual's loop: a long poll for each instance, and a request for each death."""

    async def follow(connection, ledger, cursor):
        path = service.path_of(ledger.instance)
        while True:
            page = await connection.call("GET", f"{path}/feed?wait=25&cursor={cursor}")
            cursor = page["cursor"]
            for event in page["events"]:
                ledger.hear(event)

    async def report(connection, ledger, deaths):
        path = f"{service.path_of(ledger.instance)}/reports"
        while id := await deaths.get():
            ledger.answered(id, (await connection.call("POST", path, {"removed": [id]}))["removed"])

    async with AsyncExitStack() as ending:
        servers = []
        for instance in service.instances:
            feed, reports = [await _Connection.open(service.api) for _ in range(2)]
            ending.enter_context(closing(feed))
            ending.enter_context(closing(reports))
            snapshot = await feed.call("GET", f"{service.path_of(instance)}/objects")
            ledger = Ledger(instance, [each["id"] for each in snapshot["objects"]])
            deaths = asyncio.Queue()
            for job in (follow(feed, ledger, snapshot["cursor"]), report(reports, ledger, deaths)):
                ending.callback(tasks.create_task(job).cancel)
            servers.append((ledger, deaths.put_nowait))
        yield servers


@asynccontextmanager
async def _shipped_clients(hosts, service, tasks):
    """`hosts(instances)` gives the instances of each client."""
    api = service.api
    async with AsyncExitStack() as ending:
        servers = []
        for instances in hosts(service.instances):
            client = await ending.enter_async_context(AsyncClient(api.url, api.token))
            game = client.game(service.game)
            mirrors = [game.mirror(instance) for instance in instances]
            synced = asyncio.Semaphore(0)
            for mirror in mirrors:
                mirror.on(Synced)(lambda _, synced=synced: synced.release())
            ending.callback(tasks.create_task(game.follow()).cancel)
            for _ in mirrors:
                await synced.acquire()
            servers += map(_play_in, mirrors)
        yield servers


def _play_in(mirror):
    ledger = Ledger(mirror.instance.name, mirror.objects)
    mirror.on(Change)(lambda change: ledger.hear(change.event))

    def report(id):
        receipt = mirror.report(removed=[id])
        receipt.add_done_callback(lambda done: ledger.answered(id, done.result().removed))

    return ledger, report


client_for_each = partial(_shipped_clients, lambda instances: [[each] for each in instances])
one_host = partial(_shipped_clients, lambda instances: [instances])
