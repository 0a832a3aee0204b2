"""A small game, and a relay that makes the way to the server unreliable."""

import os
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx
import psutil

from spawnworker.client import Change
from tests.servers import SPAWNWORKER, all_ended, eventually


def farm(name):
    """Three hens with an egg each, which stay away once removed, and a rooster who does not."""
    return {
        "game": name,
        "shards": 2,
        "world": {
            "types": {
                "hen": {"kind": "mob", "on_spawn": ["cluck"]},
                "rooster": {"kind": "mob"},
                "egg": {},
                "basket": {},
            },
            "scenes": {"yard": {"area": {"box": [[0, 0], [50, 50]]}}, "barn": {}},
        },
        "spawners": {
            "hens": {
                "scene": "yard",
                "rules": [
                    {"type": "hen", "keep": 3, "respawn": "1h", "contains": [{"type": "egg"}]}
                ],
            },
            "rooster": {
                "scene": "yard",
                "announce": "1m",
                "rules": [{"type": "rooster", "keep": 1, "respawn": "200ms"}],
            },
            "welcome": {
                "scene": "yard",
                "when": {"event": "new_player"},
                "where": "player",
                "rules": [{"type": "basket", "contains": [{"type": "egg", "count": 2}]}],
            },
            "market": {
                "scene": "yard",
                "when": {"every": "1h"},
                "only_while": [{"players_at_least": 5}],
                "lifetime": "1h",
                "rules": [{"type": "basket"}],
            },
        },
    }


def farm_with_pets(name):
    """Each player in the yard has a hen of their own."""
    file = farm(name)
    rule = {"type": "hen", "keep": 1, "respawn": "1h"}
    file["spawners"]["pet"] = {"scene": "yard", "for_each": "player", "rules": [rule]}
    return file


def standing(*players, at=(5, 5)):
    return [{"id": player, "scene": "yard", "at": at} for player in players]


def owners(objects):
    return sorted(each.owner for each in objects if each.owner)


def recorded(mirror):
    """The list that all of a mirror's changes go to."""
    changes = []
    mirror.on(Change)(changes.append)
    return changes


def of_type(mirror, type):
    return [each for each in mirror.objects.values() if each.type == type]


def live(instance):
    return {each.id: each for each in instance.snapshot().objects}


@contextmanager
def web_server(stack, port):
    """One more web server for the stack. It ends as in a crash."""
    command = [SPAWNWORKER, "web", "--port", str(port), "--processes", "1"]
    with subprocess.Popen(command, env=os.environ | stack.env, stderr=subprocess.DEVNULL) as web:
        try:
            yield
        finally:
            processes = [psutil.Process(web.pid), *psutil.Process(web.pid).children()]
            for process in processes:
                process.kill()
            eventually(lambda: all_ended(processes))


class Seen(NamedTuple):
    method: str
    path: str
    key: str | None
    body: bytes
    port: int


class Relay(ThreadingHTTPServer):
    """Passes requests on and notes them. Each entry of `faults` spoils one request.

    "lose" drops the server's answer, and "cut" its second half. A (status, headers) pair is
    answered in the server's stead. The paths that end in one of `busy` always get a 503, as all do
    while it is `away`.
    `rewrite` may change an answer's body.

    It passes no WebSocket on, unless it `upgrades`. While it is `mute`, nothing comes down one.
    """

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = httpx.Client(base_url=upstream, timeout=60, trust_env=False)
        self.seen, self.faults, self.busy = [], [], ()
        self.away, self.rewrite, self.answers = False, bytes, []
        self.upgrades, self.mute, self.tunnels = False, False, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()
        self.upstream.close()

    def handle_error(self, *_):
        """A client may leave, and a test may end, in the middle of a long poll."""

    def cut(self):
        """Ends every WebSocket without a word."""
        while self.tunnels:
            with suppress(OSError):
                self.tunnels.pop().shutdown(socket.SHUT_RDWR)

    def to(self, ending):
        return [request for request in self.seen if request.path.endswith(ending)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        key = self.headers["Idempotency-Key"]
        self.server.seen.append(Seen(self.command, self.path, key, body, self.client_address[1]))
        if "Upgrade" in self.headers:
            self.tunnel() if self.server.upgrades else self.answer(400, {}, b"")
            return
        fault = self.server.faults.pop(0) if self.server.faults else None
        if self.server.away or self.path.endswith(self.server.busy):
            fault = 503, {}
        if isinstance(fault, tuple):
            self.answer(*fault, b"")
            return
        headers = self.headers.items()
        answer = self.server.upstream.request(
            self.command, self.path, content=body, headers=headers
        )
        self.close_connection = bool(fault)
        if fault != "lose":
            kind = {"Content-Type": answer.headers.get("Content-Type", "")}
            self.server.answers.append(body := self.server.rewrite(answer.content))
            self.answer(answer.status_code, kind, body, len(body) // 2 if fault else None)

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def tunnel(self):
        def carry(source, target, dropping):
            with suppress(OSError):
                while data := source.recv(65536):
                    if not dropping():
                        target.sendall(data)
            with suppress(OSError):
                target.shutdown(socket.SHUT_RDWR)

        url, self.close_connection = self.server.upstream.base_url, True
        with socket.create_connection((url.host, url.port)) as upstream:
            self.server.tunnels += [upstream, self.connection]
            headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            upstream.sendall(f"{self.requestline}\r\n{headers}\r\n".encode())
            up = threading.Thread(target=carry, args=(self.connection, upstream, lambda: False))
            up.start()
            carry(upstream, self.connection, lambda: self.server.mute)
            up.join()

    def answer(self, status, headers, body, cut_at=None):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut_at])

    def log_message(self, *_):
        pass
