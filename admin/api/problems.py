"""Every failure of the API, as an RFC 9457 problem."""

import logging
from collections.abc import Sequence

import msgspec
from flask import Response
from msgspec import Struct
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.http import HTTP_STATUS_CODES

from spawnworker.definition import InvalidGame
from spawnworker.definition.problems import spell_path
from spawnworker.errors import (
    Conflict,
    Invalid,
    NotFound,
    SpawnworkerError,
    StaleCursor,
    TooLarge,
    Unavailable,
)
from spawnworker.operations.admission import Overloaded
from spawnworker.operations.games import Changed
from spawnworker.operations.people import Forbidden

MEDIA_TYPE = "application/problem+json"

# Each status with its code, and what it means.
MEANINGS = {
    400: ("invalid", "The request could not be read."),
    401: ("unauthorized", "The token is missing, unknown or revoked."),
    403: ("forbidden", "The token's role or its pattern of instances does not allow this."),
    404: ("not_found", "Something that the path names is not there, or not for this token."),
    405: ("not_allowed", "The path has no such method."),
    409: ("conflict", "The request contradicts what is there, or reuses an Idempotency-Key."),
    410: ("stale", "The cursor is stale: take a new snapshot."),
    412: ("changed", "If-Match or If-None-Match does not hold."),
    413: ("too_large", "The request is past a size limit."),
    422: ("invalid", "The request is wrong, and nothing was changed."),
    429: ("overloaded", "The game has too many calls in hand. Try again after Retry-After."),
    500: ("internal", "The server failed. Its log says why."),
    503: ("unavailable", "The database is busy or out of reach. Try again after Retry-After."),
}
_STATUSES: dict[type, int] = {
    Invalid: 422,
    TooLarge: 413,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Changed: 412,
    StaleCursor: 410,
    Overloaded: 429,
    Unavailable: 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}

log = logging.getLogger(__name__)


class Fault(Struct):
    """One thing that is wrong with the input. `path` is as in `spawners.coins.rules[0].count`."""

    file: str | None
    line: int | None
    path: str
    text: str


class Problem(Struct):
    """A failure. `code` is for programs, and `detail` for people."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: list[Fault]


def status_of(error: SpawnworkerError) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)


def problem(status: int, detail: str, faults: Sequence[Fault] = ()) -> Problem:
    code, _ = MEANINGS.get(status) or MEANINGS[400]
    return Problem("about:blank", HTTP_STATUS_CODES[status], status, code, detail, list(faults))


def described(error: SpawnworkerError) -> Problem:
    status = status_of(error)
    if status == 503:
        log.warning("%s", error)  # it may name hosts, which callers need not learn
        return problem(status, MEANINGS[status][1])
    found = error.problems if isinstance(error, InvalidGame) else []
    faults = [Fault(each.file, each.line, spell_path(each.path), each.text) for each in found]
    return problem(status, str(error), faults)


def respond(status: int, detail: str, faults: Sequence[Fault] = ()) -> Response:
    return _as_response(problem(status, detail, faults))


def from_error(error: SpawnworkerError) -> Response:
    return _as_response(described(error))


def _as_response(failure: Problem) -> Response:
    body, status = msgspec.json.encode(failure), failure.status
    return Response(body, status, _HEADERS.get(status), content_type=MEDIA_TYPE)


def from_http(error: HTTPException) -> Response:
    status = error.code or 500
    match status:
        case 404:
            response = respond(status, "The API has no such path. /openapi.json lists them.")
        case 405 | 500:
            response = respond(status, MEANINGS[status][1])
        case _:
            response = respond(status, error.description or "")
    if isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response
