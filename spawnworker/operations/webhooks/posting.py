"""One signed POST, as Standard Webhooks describes it. No text that it returns quotes the URL."""

import base64
import hmac
import secrets
import socket
import ssl
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

from httpx import URL, InvalidURL

from spawnworker.operations.webhooks.addresses import Network, is_allowed

TIMEOUT_SECONDS = 10
LONGEST_URL = 2_000
_SECRET_PREFIX = "whsec_"
_PORTS = {"http": 80, "https": 443}
_NOT_PUBLIC = "Its address is not public, and SPAWNWORKER_WEBHOOK_NETWORKS does not list it."

_tls = cache(ssl.create_default_context)


class Attempt(NamedTuple):
    """`error` is None if the receiver took the message."""

    status: int | None
    error: str | None
    retry_after_seconds: int = 0


def read_url(text: str) -> str:
    try:
        url = URL(text.strip())
        sound = url.scheme in _PORTS and url.host and 0 < _port(url) < 2**16
    except (InvalidURL, UnicodeError):
        sound = False
    if not sound or len(str(url)) > LONGEST_URL:
        raise ValueError(f"must look like https://HOST/PATH, in at most {LONGEST_URL:,} characters")
    if url.userinfo:
        raise ValueError("cannot hold a user or a password")
    return str(url)


def host_of(url: str) -> str:
    return URL(url).netloc.decode()


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    stamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{stamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": stamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def post(url: str, headers: dict[str, str], body: bytes, networks: Iterable[Network]) -> Attempt:
    """Connects to the very address that was checked. The answer's body is never read."""
    target, deadline = URL(url), time.monotonic() + TIMEOUT_SECONDS
    host = target.raw_host.decode()
    try:
        found = socket.getaddrinfo(host, _port(target), type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return Attempt(None, "Its host's name was not found.")
    addresses = [str(each[4][0]) for each in found if is_allowed(str(each[4][0]), networks)]
    if not addresses:
        return Attempt(None, _NOT_PUBLIC)
    try:
        with ExitStack() as stack:
            line = stack.enter_context(_connect(addresses, _port(target), deadline))
            # A socket's timeout starts again with each byte, so a trickle would never reach it.
            cut = threading.Timer(
                deadline - time.monotonic(), _cut, [stack.enter_context(line.dup())]
            )
            cut.start()
            stack.callback(cut.cancel)
            if target.scheme == "https":
                line = stack.enter_context(_tls().wrap_socket(line, server_hostname=host))
            attempt = _exchange(line, target, headers, body)
            if time.monotonic() >= deadline:  # an answer that was cut off may look whole
                raise TimeoutError
            return attempt
    except ssl.SSLCertVerificationError:
        return Attempt(None, "Its certificate is not trusted, or is for another name.")
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            return Attempt(None, f"It did not answer within {TIMEOUT_SECONDS} seconds.")
        return Attempt(None, f"The connection failed ({type(error).__name__}).")


def _port(url: URL) -> int:
    return _PORTS[url.scheme] if url.port is None else url.port


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    """Tries each in turn, with an equal share of the time that is left."""
    share = max(0.01, deadline - time.monotonic()) / len(addresses)
    try:
        line = socket.create_connection((addresses[0], port), share)
    except OSError:
        if len(addresses) == 1:
            raise
        return _connect(addresses[1:], port, deadline)
    line.settimeout(TIMEOUT_SECONDS)
    return line


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _exchange(line: socket.socket, target: URL, headers: dict[str, str], body: bytes) -> Attempt:
    connection = HTTPConnection("")
    connection.sock, connection.auto_open = line, 0
    usual = {
        "Host": target.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "Spawnworker",
        "Connection": "close",
    }
    connection.request("POST", target.raw_path.decode(), body, usual | headers)
    with connection.getresponse() as answer:
        status, wait = answer.status, answer.headers.get("Retry-After", "")
    if 200 <= status < 300:
        return Attempt(status, None)
    remark = " Redirects are not followed." if 300 <= status < 400 else ""
    seconds = int(wait) if wait.isascii() and wait.isdigit() and len(wait) < 10 else 0
    return Attempt(status, f"It answered {status}.{remark}", seconds)
