"""What held-back work can sleep on. A change to one wakes the spawners that name it."""

from msgspec import Struct


class Topic(Struct, frozen=True, gc=False):
    """Topics of different classes are never equal."""


class PlayerCount(Topic, frozen=True):
    scene: str


class Nearness(Topic, frozen=True):
    """A player has come near a spawner or left it. Only that spawner is told."""

    scene: str


class ObjectCount(Topic, frozen=True):
    """The number of a scene's top-level objects of a type has changed."""

    scene: str
    type: str


class FreedRoom(Topic, frozen=True):
    """That number has fallen."""

    scene: str
    type: str


class FactChange(Topic, frozen=True):
    """A fact of a scene or, with None, of the instance."""

    scene: str | None
    name: str


class Life(Topic, frozen=True):
    """A spawner has got its first live object, or lost its last."""

    spawner: str
    copy: str | None = None


class Clearing(Topic, frozen=True):
    """The game has removed a spawner's last live object, or that has expired."""

    spawner: str
    copy: str | None = None


class Kill(Topic, frozen=True):
    """The game has reported an object of a type removed in a scene."""

    scene: str
    type: str


def of_any_copy(topic: Topic) -> Topic:
    """As conditions and schedules name it, which know nothing of copies."""
    return (
        type(topic)(topic.spawner) if isinstance(topic, Life | Clearing) and topic.copy else topic
    )
