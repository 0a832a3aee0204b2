"""A reader's place in the feed of one instance, and the opaque text that stands for it."""

import base64
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from spawnworker.errors import Invalid

_Number = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Cursor(Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """One mark for each shard. Their random tags tell this history from any other."""

    instance_id: _Number
    marks: tuple[tuple[_Number, int], ...]

    def __str__(self) -> str:
        return base64.urlsafe_b64encode(msgspec.msgpack.encode(self)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return msgspec.msgpack.decode(base64.urlsafe_b64decode(text + "=="), type=cls)
        except (ValueError, msgspec.DecodeError):
            raise Invalid("That is not a cursor: use one from a snapshot or a feed.") from None
