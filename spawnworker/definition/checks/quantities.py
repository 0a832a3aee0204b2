"""Warnings of objects that pile up, and of limits that stop a spawner."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

from spawnworker.definition.model import Entry, Game, Limits, Rule, Spawner
from spawnworker.definition.model.caps import types_in
from spawnworker.definition.wording import show

Found = tuple[str, str]  # a code and a sentence

_STANDING_LIMITS = {"in_scene", "in_instance", "total"}
_NO_LIMITS = Limits()


class Quantities:
    def __init__(self, game: Game) -> None:
        self._kits, types = game.kits, game.world.types
        self._lasting = {name for name, t in types.items() if not (t.pickable or t.destroyable)}
        self._capped: set[str] = set()  # types of which only so many can be live
        for cap in game.caps.values():
            total = cap.in_game.total if cap.in_game else None
            if (cap.in_scene, cap.in_instance, total) != (None, None, None):
                self._capped |= types_in(cap.of, types)
        self._of_kits: dict[str, set[str]] = {}

    def of_spawner(self, spawner: Spawner) -> Iterator[Found]:
        limits = _stated(spawner.limits)
        is_bounded = "per_player" in limits or not _STANDING_LIMITS.isdisjoint(limits)
        if spawner.when.repeats and not (spawner.lifetime or is_bounded):
            added = self._undying(rule for rule in spawner.rules if rule.keep is None)
            if added - self._capped:
                yield (
                    "piles_up",
                    "Each run adds objects and nothing takes them away. "
                    "Add a lifetime or an in_scene limit, or use keep.",
                )
        for key, limit in limits.items():
            # Seats that an hourly or daily limit holds back are filled later.
            seats_count = key in _STANDING_LIMITS
            least = max(
                rule.count.low if rule.keep is None else rule.keep * seats_count
                for rule in spawner.rules
            )
            if limit < least and key != "per_player":  # More players make more room.
                text = f"The {key} limit is {limit}, but a rule asks for at least {least}."
                yield "limit_below_count", text
        stuck = self._lasting if limits else self._lasting & self._capped
        if stuck and not spawner.lifetime:
            for name in sorted(stuck & self._undying(spawner.rules)):
                yield (
                    "never_frees",
                    f"{show(name)} can be neither picked nor destroyed and has no lifetime, "
                    f"so spawning stops at the {'limit' if limits else 'cap'}.",
                )

    def _undying(self, rules: Iterable[Rule]) -> set[str]:
        """The types that these rules place with no lifetime, and not just one at a time."""
        types: set[str] = set()
        for rule in rules:
            if rule.lifetime or (isinstance(rule, Entry) and rule.cooldown):
                continue
            if rule.type:
                types.add(rule.type)
            elif rule.kit:
                if rule.kit not in self._of_kits:
                    self._of_kits[rule.kit] = self._undying(self._kits[rule.kit])
                types |= self._of_kits[rule.kit]
            else:
                types |= self._undying(rule.pick or ())
        return types


def _stated(limits: Limits) -> dict[str, int]:
    if limits == _NO_LIMITS:
        return {}
    written = {each.name: getattr(limits, each.name) for each in fields(limits)}
    return {key: limit for key, limit in written.items() if limit is not None}
