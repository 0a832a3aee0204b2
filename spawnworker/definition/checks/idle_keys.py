"""The warning `no_effect`: keys that are valid where they stand, but that nothing will read."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from spawnworker.definition.copies import first_copy
from spawnworker.definition.model import (
    ONCE,
    AtPlace,
    Cron,
    Daily,
    Entry,
    FewerThan,
    Game,
    OnceAfter,
    OnEvent,
    OnPath,
    Rule,
    Span,
    Spawner,
    Start,
    ToPlayer,
    Where,
)
from spawnworker.definition.model.rules import PASSED_DOWN, unless_set
from spawnworker.definition.model.schedules import Cleared, Kills
from spawnworker.definition.problems import Caution, Path, spell_path

# What becomes of a rule's objects. `anywhere` is for a kit that no rule of the game uses.
Fate = Literal["placed", "in a room", "inside", "inside or loose", "given", "anywhere"]

_HANDED_DOWN = ("where", *PASSED_DOWN)
_OVERRIDABLE = frozenset({"where", *(k for k, how in PASSED_DOWN.items() if how is unless_set)})
_POSITION = frozenset({"scatter", "spacing"})
_OF_PLAYERS = frozenset({"away_from_players"})
_OF_THE_LIVE = frozenset({"lifetime", "in_scene", "in_instance", "per_player"})
_IGNORED: dict[Fate, dict[str, str]] = {
    "placed": {"slot": "only contents take a slot"},
    "in a room": {"slot": "only contents take a slot"}
    | dict.fromkeys(_POSITION | _OF_PLAYERS, "the scene has rooms, but no coordinates"),
    "inside": dict.fromkeys(_POSITION | {"where", "lifetime"}, "contents stay with their parent"),
    "inside or loose": dict.fromkeys(_POSITION | {"where"}, "contents stay with their parent"),
    "given": dict.fromkeys(
        _POSITION | _OF_PLAYERS | _OF_THE_LIVE, "what a player is given is not kept"
    ),
    "anywhere": {},
}
_READ = {
    fate: frozenset({*_HANDED_DOWN, *_OF_PLAYERS, *_OF_THE_LIVE} - ignored.keys())
    for fate, ignored in _IGNORED.items()
}


class _Idle(NamedTuple):
    path: Path  # A kit's starts with "kits"; the others are within a spawner or a scene.
    reason: str


class _Use(NamedTuple):
    """How a list of rules is used."""

    fate: Fate
    has_coordinates: bool = True
    has_spawner: bool = True

    def under(self, where: Where | None) -> "_Use":
        if where is None or self.fate in ("inside", "inside or loose", "anywhere"):
            return self
        if isinstance(where, ToPlayer):
            return self._replace(fate="given")
        in_room = not self.has_coordinates and isinstance(where, AtPlace | OnPath)
        return self._replace(fate="in a room" if in_room else "placed")


_ANYWHERE = _Use("anywhere")


class IdleKeys:
    """For a game that has no errors."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._of_kits: dict[str, dict[_Use, tuple[frozenset[str], list[_Idle]]]] = {}
        self._of_scenes: dict[str, _Use] = {}

    def of_spawner(self, name: str, spawner: Spawner) -> list[Caution]:
        idle = [*self._in_spawner(spawner), *_idle_settings(name, spawner)]
        return self._cautions(name, idle) if idle else []

    def is_idle(self, spawner: Spawner, key: str) -> bool:
        return any(path == (key,) for path, _ in self._in_spawner(spawner))

    def of_the_rest(self) -> Iterator[Caution]:
        """Those of `initial` rules and of unused kits. It comes after all of the spawners."""
        for name in self._game.world.scenes:
            yield from self._cautions(f"world.scenes.{name}", self._in_initial(name))
        for name in self._game.kits:
            if self._of_kits.get(name, {}).keys() <= {_ANYWHERE}:
                idle: list[_Idle] = []
                self._kit(name, _ANYWHERE, idle)
                own = [each for each in idle if each.path[1] == name]
                yield from self._cautions(f"kits.{name}", own)

    def _cautions(self, owner: str, idle: list[_Idle]) -> list[Caution]:
        return [
            Caution("no_effect", owner, f"`{spell_path(path)}` has no effect: {reason}.")
            for path, reason in dict.fromkeys(idle)
            if path[0] != "kits" or path in self._idle_in_every_use
        ]

    @cached_property
    def _idle_in_every_use(self) -> set[Path]:
        """A kit may have a `where` for one spawner, and be another's contents."""
        for spawner in self._game.spawners.values():
            self._in_spawner(spawner)
        for name in self._game.world.scenes:
            self._in_initial(name)
        for name in [name for name in self._game.kits if name not in self._of_kits]:
            self._kit(name, _ANYWHERE, [])
        paths: set[Path] = set()
        for name, uses in self._of_kits.items():
            own = [{path for path, _ in idle if path[1] == name} for _, idle in uses.values()]
            paths |= set.intersection(*own)
        return paths

    def _in_spawner(self, spawner: Spawner) -> list[_Idle]:
        idle: list[_Idle] = []
        if (copy := first_copy(spawner, self._game.world)) is None:
            return idle
        # Another copy may have the coordinates that the first lacks.
        use = (_Use("placed") if spawner.has_copies else self._in_scene(copy.scene)).under(
            copy.where
        )
        read = self._rules(spawner.rules, ("rules",), use, idle)
        limits = spawner.limits
        for path, value in (
            (("where",), spawner.where),
            (("lifetime",), spawner.lifetime),
            (("limits", "in_scene"), limits.in_scene),
            (("limits", "in_instance"), limits.in_instance),
            (("limits", "per_player"), limits.per_player),
            (("away_from_players",), spawner.away_from_players),
        ):
            if value is not None and path[-1] not in read:
                idle.append(_Idle(path, _why_unread(path[-1], use)))
        return idle

    def _in_initial(self, scene: str) -> list[_Idle]:
        idle: list[_Idle] = []
        if rules := self._game.world.scenes[scene].initial:
            self._rules(
                rules, ("initial",), self._in_scene(scene)._replace(has_spawner=False), idle
            )
        return idle

    def _in_scene(self, name: str) -> _Use:
        if name not in self._of_scenes:
            scene = self._game.world.scenes[name]
            only_rooms = bool(scene.places) and not any(p.area for p in scene.places.values())
            fate: Fate = "in a room" if only_rooms and not scene.area else "placed"
            self._of_scenes[name] = _Use(fate, not only_rooms)
        return self._of_scenes[name]

    def _rules(
        self, rules: Iterable[Rule], path: Path, use: _Use, idle: list[_Idle]
    ) -> frozenset[str]:
        """Adds to `idle`, and returns the keys that these rules would read from above them."""
        read: frozenset[str] = frozenset()
        for index, rule in enumerate(rules):
            read |= self._rule(rule, (*path, index), use, idle)
        return read

    def _rule(self, rule: Rule, path: Path, use: _Use, idle: list[_Idle]) -> frozenset[str]:
        use = use.under(rule.where)
        if rule.type:
            read = _READ[use.fate]
        elif rule.kit:
            read = self._kit(rule.kit, use, idle)
        else:
            read = self._rules(rule.pick or (), (*path, "pick"), use, idle)
        given = [key for key in _HANDED_DOWN if getattr(rule, key) not in (None, (), {})]
        for key in given:
            if key not in read:
                is_empty = isinstance(rule, Entry) and rule.nothing
                reason = "the entry places nothing" if is_empty else _why_unread(key, use)
                idle.append(_Idle((*path, key), reason))
        if rule.contains:
            self._rules(rule.contains, (*path, "contains"), self._inside(rule, use), idle)
        idle += _idle_in_rule(rule, path, use)
        return read - _OVERRIDABLE.intersection(given)

    def _inside(self, parent: Rule, use: _Use) -> _Use:
        """A child that finds no slot lies loose, and then has a lifetime of its own."""
        has_slots = not parent.type or self._game.world.types[parent.type].slots is not None
        may_lie_loose = has_slots and use.fate != "given"
        return _Use("inside or loose" if may_lie_loose else "inside", has_spawner=use.has_spawner)

    def _kit(self, name: str, use: _Use, idle: list[_Idle]) -> frozenset[str]:
        uses = self._of_kits.setdefault(name, {})
        if use not in uses:
            found: list[_Idle] = []
            read = self._rules(self._game.kits[name], ("kits", name), use, found)
            uses[use] = read, list(dict.fromkeys(found))
        read, found = uses[use]
        idle += found
        return read


def _why_unread(key: str, use: _Use) -> str:
    return _IGNORED[use.fate].get(key, "every rule under it has its own, or cannot use one")


def _idle_in_rule(rule: Rule, path: Path, use: _Use) -> Iterator[_Idle]:
    if rule.id and len(path) > 2:
        yield _Idle((*path, "id"), "only the outermost rules are told apart by id")
    if rule.spacing and rule.keep == 1:
        yield _Idle((*path, "spacing"), "the rule keeps only one object")
    if rule.pick and len(rule.pick) == 1 and rule.pick[0].weight != 1:
        yield _Idle((*path, "pick", 0, "weight"), "the table has no other entry")
    if rule.more and rule.more.per_run and not use.has_spawner:
        yield _Idle((*path, "more", "per_run"), "initial rules run only once")
    if isinstance(rule, Entry) and rule.nothing:
        written = {"count": rule.count is not ONCE, "more": rule.more, "cooldown": rule.cooldown}
        yield from (
            _Idle((*path, key), "the entry places nothing") for key in written if written[key]
        )
    elif isinstance(rule, Entry) and rule.cooldown and not use.has_spawner:
        yield _Idle((*path, "cooldown"), "only a spawner keeps cooldowns")


def _idle_settings(name: str, spawner: Spawner) -> Iterator[_Idle]:
    when = spawner.when
    if spawner.otherwise and not spawner.only_while:
        yield _Idle(("otherwise",), "there is no only_while")
    elif spawner.otherwise == "wait" and isinstance(when, OnEvent):
        yield _Idle(("otherwise",), "an event never waits")
    if spawner.renamed_from == name:
        yield _Idle(("renamed_from",), "that is its own name")
    if not (spawner.crowd or spawner.announce):
        return
    respawns = [rule.respawn for rule in spawner.rules if rule.respawn]
    unforeseen = isinstance(when, OnEvent | FewerThan | Kills) or (
        isinstance(when, Cleared) and not when.after.high
    )
    is_fixed = unforeseen or isinstance(when, Start | Daily | Cron | OnceAfter)
    if spawner.crowd and is_fixed and not any(isinstance(each, Span) for each in respawns):
        yield _Idle(("crowd",), "there is no interval or delay to shorten")
    at_once = isinstance(when, Start) and not spawner.only_while
    if spawner.announce and not respawns and (at_once or unforeseen):
        yield _Idle(("announce",), "no run or respawn is known ahead of its time")
