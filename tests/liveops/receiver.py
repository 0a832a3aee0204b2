"""A webhook's receiver on loopback, which answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PATH = "/hooks/hunter2?key=hunter2"


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        server.got.append(Received(self.path, dict(self.headers), body))
        answer = server.answers.pop(0) if server.answers else server.usual
        if answer == "hang":
            server.over.wait()
        elif answer == "trickle":
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200")
                while not server.over.wait(0.02):
                    self.wfile.write(b" ")
        else:
            self.send_response(answer)
            self.send_header("Location", "/elsewhere")
            self.send_header("Retry-After", "600" if answer == 429 else "soon")
            self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def receiving(tls=None):
    """`answers` are given in turn, and then `usual`: a status, "hang" or "trickle"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.answers, server.usual, server.over = [], [], 204, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}{PATH}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.url = f"https://localhost:{server.server_port}{PATH}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
