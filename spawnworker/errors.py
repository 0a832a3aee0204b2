"""The failures that a user is told about in one sentence, never with a traceback."""


class SpawnworkerError(Exception):
    """Its text is written for the user."""


class Invalid(SpawnworkerError):
    """The input is wrong, and nothing was changed."""


class TooLarge(Invalid):
    """The input is past a size limit."""


class NotFound(SpawnworkerError):
    """No game, instance, spawner or object has that name."""


class Conflict(SpawnworkerError):
    """The request contradicts what is already there."""


class StaleCursor(SpawnworkerError):
    """The feed cannot go on from this cursor: take a new snapshot."""


class Unavailable(SpawnworkerError):
    """A server is out of reach or busy. Trying again may work."""


class Damaged(SpawnworkerError, ValueError):
    """Stored state cannot be read."""
