"""The way between a browser and the console, which a test can make slow or lossy."""

import io
import threading
import time

from werkzeug import Request
from werkzeug.test import run_wsgi_app

LATENCY = 0.7


class Network:
    """WSGI middleware. Scripts, styles and icons always get through at once."""

    def __init__(self, app):
        self.app = app
        self.mend()

    def mend(self):
        self.latency, self.is_cut, self.is_disturbed = 0, False, False
        self._to_drop = None
        self.dropped = threading.Event()

    def slow(self, seconds=LATENCY):
        """Each reply is made at once, and arrives this much later."""
        self.latency = seconds

    def cut(self):
        """No request arrives until `restore`."""
        self.is_cut = self.is_disturbed = True

    def restore(self):
        self.is_cut = False

    def drop_next_reply(self, when=lambda request: request.method == "POST"):
        """The next request that `when` accepts has its effect, but its reply is lost."""
        self._to_drop, self.is_disturbed = when, True
        self.dropped.clear()

    def __call__(self, environ, start_response):
        if environ["PATH_INFO"].startswith("/static/"):
            return self.app(environ, start_response)
        if self.is_cut:
            return _lost(start_response)
        request = Request(environ)
        environ["wsgi.input"] = io.BytesIO(request.get_data())
        drop = self._to_drop is not None and self._to_drop(request)
        if drop:
            self._to_drop = None
        body, status, headers = run_wsgi_app(self.app, environ, buffered=True)
        time.sleep(self.latency)
        if drop:
            self.dropped.set()
            return _lost(start_response)
        start_response(status, list(headers))
        return body


def _lost(start_response):
    # Browsers send a request again by themselves if its connection just closes, but not if the
    # reply is garbled.
    start_response("200 OK", [("Content-Length", "1"), ("Content-Length", "2")])
    return [b""]
