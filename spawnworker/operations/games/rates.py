"""Rates for a whole game. Each is a revision, which shards pick up like any other save."""

from dataclasses import replace

import msgspec

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.revision import Rate
from spawnworker.definition.times import DAY
from spawnworker.definition.wording import unknown
from spawnworker.engine.model.inputs import SetRate
from spawnworker.errors import Invalid
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.saving import current
from spawnworker.store import audit, catalog
from spawnworker.store.database import transaction

# A shard that catches up late still needs to know what rate held in the meantime.
KEPT_AFTER_ENDING = DAY


class RateView(msgspec.Struct):
    rate: float
    scene: str | None
    until: str

    @classmethod
    def of(cls, rate: Rate) -> "RateView":
        return cls(rate.rate, rate.scene, rfc3339(rate.until))


def rates(backend: Backend, game: str) -> list[RateView]:
    """Those in force."""
    with transaction(backend.db) as connection:
        _, revision = backend.games.find(connection, game)
        time = backend.now(connection)
    return [RateView.of(rate) for rate in revision.rates if rate.until > time]


def set_rate(backend: Backend, game: str, wanted: SetRate, actor: str) -> RateView:
    return RateView.of(_replace_rate(backend, game, wanted.scene, wanted, actor)[-1])


def clear_rate(
    backend: Backend, game: str, actor: str, *, scene: str | None = None, only: bool = False
) -> None:
    """With no scene it ends them all, or `only` that of the whole game."""
    _replace_rate(backend, game, scene, None, actor, ends_all=not (scene or only))


def _replace_rate(
    backend: Backend,
    game: str,
    scene: str | None,
    wanted: SetRate | None,
    actor: str,
    *,
    ends_all: bool = False,
) -> list[Rate]:
    game_id, revision = current(backend, game)
    scenes = revision.game.world.scenes
    if scene is not None and scene not in scenes and all(r.scene != scene for r in revision.rates):
        raise Invalid(unknown("scene", scene, scenes))
    with transaction(backend.db) as connection:
        catalog.lock(connection, game)
        _, before = backend.games.find(connection, game)
        time = backend.now(connection)
        ending = [r for r in before.rates if (ends_all or r.scene == scene) and r.until > time]
        if not wanted and not ending:
            return []
        kept = [
            replace(rate, until=time) if rate in ending else rate
            for rate in before.rates
            if rate.until > time - KEPT_AFTER_ENDING
        ]
        detail: dict[str, object] = {"scene": scene}
        if wanted:
            kept.append(Rate(wanted.rate, time, time + wanted.length, scene))
            detail = msgspec.structs.asdict(RateView.of(kept[-1]))
        after = replace(before, number=before.number + 1, rates=tuple(kept))
        action = "set rate" if wanted else "clear rate"
        catalog.write(
            connection, game_id, before, after, None, actor=actor, action=action, clock=lambda: time
        )
        audit.record(connection, game_id, actor, action, game, detail)
    return kept
