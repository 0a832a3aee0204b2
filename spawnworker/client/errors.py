"""What the client raises. Each error's text is one that a person can act on."""

from typing import Any

import httpx


class ClientError(Exception):
    """The base of all errors here, and a call that could not be sent as it was written."""


class Unreachable(ClientError):
    """The server stayed away, or busy, for as long as the client was willing to wait."""

    def __init__(self, cause: str, retry_after: float) -> None:
        super().__init__(cause, retry_after)
        self.retry_after = retry_after  # Seconds to let pass before the next try.

    def __str__(self) -> str:
        return str(self.args[0])


class Refused(ClientError):
    """The server said no. `problem` is its whole answer."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        super().__init__(status, problem)
        self.status = status
        self.problem = problem

    def __str__(self) -> str:
        return str(self.problem.get("detail") or self.problem.get("title") or self.status)


class Invalid(Refused):
    """The request is wrong or too large, and nothing was changed."""


class Denied(Refused):
    """The token is unknown, or its role does not allow this."""


class NotFound(Refused):
    """No game, instance, spawner or object has that name."""


class Conflict(Refused):
    """The request contradicts what is already there."""


class StaleCursor(Refused):
    """The feed cannot go on from this cursor: take a new snapshot."""


_BY_STATUS: dict[int, type[Refused]] = {
    400: Invalid,
    401: Denied,
    403: Denied,
    404: NotFound,
    409: Conflict,
    410: StaleCursor,
    412: Conflict,
    413: Invalid,
    422: Invalid,
}


def refusal_for(status: int, problem: dict[str, Any]) -> Refused:
    return _BY_STATUS.get(status, Refused)(status, problem)


def refusal(response: httpx.Response) -> Refused:
    """The error for an answer that is not a success."""
    status = response.status_code
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return refusal_for(status, response.json())
    # A proxy's page, or another site's: its 404 does not mean that an instance has stopped.
    detail = f"The server answered {status} {response.reason_phrase}, and not as Spawnworker does."
    return Refused(status, {"detail": detail})
