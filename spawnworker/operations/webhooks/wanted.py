"""Which events a webhook wants."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, get_args

from msgspec import Struct

from spawnworker.definition.model import Tagged
from spawnworker.definition.revision import Revision, reach
from spawnworker.engine.model.events import Announced, Event, Given, ObjectView, Removed, Spawned
from spawnworker.engine.model.ledger import GIVEN, SPAWNED
from spawnworker.operations.patterns import matches
from spawnworker.store.ledgers import StepNote

Kind = Literal["spawned", "removed", "moved", "updated", "given", "announced", "failing"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Format = Literal["json", "discord", "slack"]
_COUNTED = {SPAWNED: "spawned", GIVEN: "given"}


class Failing(Struct, tag="failing", tag_field="kind", omit_defaults=True):
    """A spawner has begun to fail or, with no `spawner`, a whole shard."""

    time: str
    error: str
    shard: int
    spawner: str | None = None


class Trial(Struct, tag="test", tag_field="kind"):
    """Somebody asked for a test message."""

    time: str


Happening = Event | Failing | Trial


def kind_of(event: Happening) -> str:
    return str(event.__struct_config__.tag)


class Wanted(Struct, kw_only=True):
    """Each filter that is set must match. `instance` is a pattern."""

    on: list[Kind]
    format: Format = "json"
    spawner: str | None = None
    type: str | None = None
    tagged: tuple[tuple[str, ...], ...] | None = None
    instance: str | None = None


class Filter:
    """Types' tags are those of the game as it is now. Without a revision, all tags match."""

    def __init__(self, wanted: Wanted, revision: Revision | None) -> None:
        self.wanted, self._revision = wanted, revision
        self._takes_type = cache(self._is_wanted_type)

    def takes(self, event: Happening) -> bool:
        if kind_of(event) not in self.wanted.on:
            return False
        match event:
            case Spawned() | Given():
                return any(self._takes_object(o.spawner, o.type) for o in _nested(event.object))
            case Removed():
                return self._takes_object(event.spawner, event.type)
            case Announced() | Failing():
                return self._takes_spawner(event.spawner)
        return True

    def takes_instance(self, name: str) -> bool:
        return matches(self.wanted.instance, name)

    def may_take_events(self, step: StepNote) -> bool:
        """False if its ledger shows that none is wanted, which saves reading them."""
        kinds = set(step.kinds).intersection(self.wanted.on)
        if kinds - {"spawned", "given", "removed"}:
            return True
        return bool(kinds) and any(
            self._takes_object(spawner, type) and _COUNTED.get(what, "removed") in kinds
            for _, spawner, type, _, _, what, _, _ in step.ledger.counts
        )

    def _takes_object(self, spawner: str | None, type: str | None) -> bool:
        return self.wanted.spawner in (None, spawner) and self._takes_type(type)

    def _takes_spawner(self, name: str | None) -> bool:
        """A spawner is of every type that it can place."""
        wanted, revision = self.wanted, self._revision
        if wanted.spawner not in (None, name):
            return False
        if revision is None or (wanted.type is None and wanted.tagged is None):
            return True
        saved = revision.named.get(name or "")
        rules = reach(saved.spawner.rules, revision.kits) if saved else ()
        return any(self._takes_type(rule.type) for rule in rules if rule.type)

    def _is_wanted_type(self, type: str | None) -> bool:
        wanted = self.wanted
        if wanted.type not in (None, type):
            return False
        if wanted.tagged is None or self._revision is None:
            return True
        known = self._revision.game.world.types.get(type or "")
        return known is not None and Tagged(wanted=wanted.tagged).matches(known.tags)


def _nested(view: ObjectView) -> Iterator[ObjectView]:
    yield view
    for inside in view.contents or ():
        yield from _nested(inside)
