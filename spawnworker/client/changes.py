"""What a mirror tells its callbacks."""

from msgspec import Struct

from spawnworker.client.data import GameObject, Json


class Change(Struct, frozen=True):
    """The base of all changes. `event` is the feed's own, or one made up from a snapshot."""

    instance: str
    event: Json


class Spawned(Change, frozen=True):
    """An object appeared, after its parent. One from a snapshot has no `on_spawn` commands."""

    object: GameObject
    on_spawn: tuple[str, ...]


class Removed(Change, frozen=True):
    """An object is gone. To the feed's reasons, a mirror adds `missed` and `stopped`."""

    object: GameObject
    reason: str


class Moved(Change, frozen=True):
    """An object has another scene, place, position or parent."""

    object: GameObject
    before: GameObject


class Updated(Change, frozen=True):
    """An object has other props."""

    object: GameObject
    before: GameObject


class Given(Change, frozen=True):
    """A player was handed an object, with its contents nested. It is not part of the world."""

    object: GameObject
    player: str


class Announced(Change, frozen=True):
    """A spawner is about to run or respawn."""

    spawner: str
    scene: str
    due_at: str
    copy: str | None = None


class Synced(Change, frozen=True):
    """The mirror has caught up with a snapshot: its first, or a new one after a stale cursor."""

    first: bool


class Stopped(Change, frozen=True):
    """The instance does not run. The mirror is empty, and is no longer followed."""
