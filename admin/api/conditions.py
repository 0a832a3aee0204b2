"""Conditional requests, as RFC 9110 has them. An entity tag is the number of a revision."""

from collections.abc import Callable

from flask import Request, Response, request

from spawnworker.operations.games import Changed, Expected

OF_A_READ = {304: None, 412: None}  # statuses, for the spec


def expected_by(request: Request) -> Expected:
    """Tests the revision of what a request would change, which is 0 if that is not there."""
    wanted, unwanted = request.if_match, request.if_none_match
    has_wanted = "If-Match" in request.headers

    def holds(revision: int) -> bool:
        tag = str(revision)
        if has_wanted and not (revision and wanted.contains(tag)):
            return False
        return not (revision and unwanted.contains_weak(tag))

    return holds if has_wanted or unwanted else None


def tagged(response: Response, revision: int) -> Response:
    response.set_etag(str(revision))
    return response


def answer_read(revision: int, answer: Callable[[], Response]) -> Response:
    """The answer to a GET, or 304 if the caller has that revision already."""
    if "If-Match" in request.headers and not request.if_match.contains(str(revision)):
        raise Changed(f"If-Match does not hold: it is at revision {revision}.")
    unchanged = request.if_none_match.contains_weak(str(revision))
    return tagged(Response(status=304) if unchanged else answer(), revision)
