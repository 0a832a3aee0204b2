"""Rates for a whole game. Each is a revision, which shards pick up like any other save."""

from collections.abc import Callable, Collection
from dataclasses import replace

import msgspec

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.model import Document
from spawnworker.definition.revision import Rate, Revision
from spawnworker.definition.wording import unknown
from spawnworker.engine.model.inputs import SetRate
from spawnworker.engine.rules.rates import with_rate, without
from spawnworker.errors import Invalid
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.saving import current
from spawnworker.store import audit, catalog
from spawnworker.store.database import transaction

Rates = tuple[Rate, ...]


class RateView(msgspec.Struct):
    rate: float
    scene: str | None
    until: str
    type: str | None
    start: str = msgspec.field(name="from")

    @classmethod
    def of(cls, rate: Rate) -> "RateView":
        return cls(rate.rate, rate.scene, rfc3339(rate.until), rate.type, rfc3339(rate.start))


def rates(backend: Backend, game: str) -> list[RateView]:
    """Those in force, and those to come."""
    with transaction(backend.db) as connection:
        _, revision = backend.games.find(connection, game)
        time = backend.now(connection)
    return [RateView.of(rate) for rate in revision.rates if rate.until > time]


def set_rate(backend: Backend, game: str, wanted: SetRate, actor: str) -> RateView:
    def change(standing: Rates, now: int) -> tuple[Rates, Document]:
        after = with_rate(standing, wanted.as_rate(now), now)
        return after, msgspec.to_builtins(RateView.of(after[-1]))

    _check_names(current(backend, game)[1], wanted.scene, wanted.type)
    return RateView.of(_save_rates(backend, game, actor, "set rate", change)[-1])


def clear_rate(
    backend: Backend,
    game: str,
    actor: str,
    *,
    scene: str | None = None,
    type: str | None = None,
    only: bool = False,
    start: int | None = None,
) -> None:
    """End the rates that name this scene and this type. None is any or, with `only`, none."""

    def change(standing: Rates, now: int) -> tuple[Rates, Document]:
        after = without(standing, scene, type, now, only=only, start=start)
        return after, {"scene": scene, "type": type}

    _check_names(current(backend, game)[1], scene, type)
    _save_rates(backend, game, actor, "clear rate", change)


def _check_names(revision: Revision, scene: str | None, type: str | None) -> None:
    """A rate may outlast the world that had its scene or type."""

    def check(what: str, name: str | None, known: Collection[str]) -> None:
        in_use = any(getattr(rate, what) == name for rate in revision.rates)
        if name is not None and name not in known and not in_use:
            raise Invalid(unknown(what, name, known))

    check("scene", scene, revision.game.world.scenes)
    check("type", type, revision.game.world.types)


def _save_rates(
    backend: Backend,
    game: str,
    actor: str,
    action: str,
    change: Callable[[Rates, int], tuple[Rates, Document]],
) -> Rates:
    """`change` takes the rates and the time, and gives the new ones and what to audit."""
    with transaction(backend.db) as connection:
        game_id = catalog.lock(connection, game).id
        _, before = backend.games.find(connection, game)
        now = backend.now(connection)
        standing = tuple(rate for rate in before.rates if rate.until > now)
        changed, detail = change(standing, now)
        if changed != standing:
            after = replace(before, number=before.number + 1, rates=changed)
            catalog.write(
                connection,
                game_id,
                before,
                after,
                None,
                actor=actor,
                action=action,
                clock=lambda: now,
            )
            audit.record(connection, game_id, actor, action, game, detail)
    return changed
