"""A game as it stands after some number of saves, and what one more save makes of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, Literal

from spawnworker.definition.identity import Keys, spelled
from spawnworker.definition.matching import Site, carry_inner_keys, carry_keys, own_keys
from spawnworker.definition.model import (
    Cap,
    Document,
    Game,
    Kits,
    OnceAfter,
    Rule,
    Spawner,
    Start,
    World,
)
from spawnworker.errors import Invalid


@dataclass(frozen=True, slots=True)
class Saved:
    """A spawner. Its id stays with it through renames, and through deletion and coming back."""

    id: int
    name: str
    spawner: Spawner
    document: Document = field(repr=False)
    changed_in: int
    restarts: int
    scenes: tuple[tuple[int, str], ...]  # (since revision, scene), oldest first
    deleted: Literal["leave", "despawn"] | None = None
    keys: Keys | None = None  # of its rules, unless they follow from the rules alone


@dataclass(frozen=True, slots=True)
class Rate:
    rate: float
    start: int
    until: int
    scene: str | None = None
    type: str | None = None

    @property
    def scope(self) -> tuple[str | None, str | None]:
        return self.scene, self.type


Action = Literal["added", "changed", "renamed", "deleted", "upgraded"]


@dataclass(frozen=True, slots=True)
class Change:
    what: Literal["setting", "world", "kit", "cap", "spawner", "instances", "rate"]
    name: str
    action: Action
    text: str


class Worlds(Mapping[int, World]):
    """Every version of a world. Few are played, so each comes from a function, when asked for."""

    def __init__(self, sources: Mapping[int, Callable[[], World]]) -> None:
        self.sources = sources

    def __getitem__(self, version: int) -> World:
        return self.sources[version]()

    def __contains__(self, version: object) -> bool:
        return version in self.sources

    def __iter__(self) -> Iterator[int]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)


@dataclass(frozen=True, eq=False, repr=False)
class Revision:
    number: int
    name: str
    time_zone: str = "UTC"
    shards: int = 1
    version: int = 0
    worlds: Worlds = field(default_factory=lambda: Worlds({}))
    kits: Kits = field(default_factory=dict)
    spawners: dict[int, Saved] = field(default_factory=dict)  # by id, deleted ones included
    rates: tuple[Rate, ...] = ()
    upgrade: tuple[int, int] | None = None  # shards behind this revision move to this version
    upgrade_above: int = 0  # but only from versions later than this
    # The file last applied, without its world, and with spawner ids in place of its spawners.
    outline: Document = field(default_factory=dict)
    # The keys that do not follow from the rules alone: of kits, and by version and scene of the
    # `initial` rules.
    kit_keys: dict[str, Keys] = field(default_factory=dict)
    initial_keys: dict[int, dict[str, Keys]] = field(default_factory=dict)
    caps: dict[str, Cap] = field(default_factory=dict)
    saved_at: int = 0
    # Shared by revisions that are known to be of one history. A restored database starts another.
    lineage: object = field(default_factory=object)

    @cached_property
    def named(self) -> dict[str, Saved]:
        """The spawners that are not deleted."""
        return {saved.name: saved for saved in self.spawners.values() if not saved.deleted}

    @cached_property
    def gone(self) -> dict[str, Saved]:
        """The deleted spawners: of each name, the one that was deleted last."""
        deleted = [saved for saved in self.spawners.values() if saved.deleted]
        return {saved.name: saved for saved in sorted(deleted, key=lambda saved: saved.changed_in)}

    @cached_property
    def by_name(self) -> list[Saved]:
        return [self.named[name] for name in sorted(self.named)]

    @cached_property
    def game(self) -> Game:
        return Game(
            name=self.name,
            time_zone=self.time_zone,
            shards=self.shards,
            world=self.worlds[self.version],
            kits=self.kits,
            caps=self.caps,
            spawners={name: saved.spawner for name, saved in self.named.items()},
        )


Revised = tuple[Revision, list[Change]]


def revise(
    previous: Revision | None,
    game: Game,
    document: Document,
    *,
    prune: bool = False,
    despawn: bool = False,
    upgrade: bool = False,
    upgrade_above: int = 0,
    played: Collection[int] | None = None,
    known: Mapping[str, Saved] | None = None,
) -> Revised:
    """Apply a game file. If it changes nothing, the result is `previous` itself.

    `played` is the world versions of running instances, if they are known. `known` says which
    saved spawner each name continues, in place of going by names.
    """
    draft = RevisionDraft(previous or Revision(0, game.name))
    draft.set_settings(game)
    draft.set_world(game.world)
    documents = dict(zip(game.spawners, (document.get("spawners") or {}).values(), strict=True))
    ids = draft.put(game.spawners, documents, known or draft.recognise(game.spawners, prune=prune))
    if prune:
        for saved in draft.previous.named.values():
            if saved.id not in ids:
                draft.delete(saved, despawn=despawn)
    kit_documents = dict(zip(game.kits, (document.get("kits") or {}).values(), strict=True))
    kit_documents = draft.set_kits(game.kits, kit_documents, prune=prune)
    outline = {key: value for key, value in document.items() if key != "exported_from"}
    cap_documents = dict(zip(game.caps, (outline.get("caps") or {}).values(), strict=True))
    if cap_documents := draft.set_caps(game.caps, cap_documents, prune=prune):
        outline["caps"] = cap_documents
    draft.set(outline=outline | {"world": None, "kits": kit_documents, "spawners": list(ids)})
    if played is None:
        played = [(draft.previous.upgrade or (0, 1))[1]]
    versions = (draft.previous.version, *played)
    if upgrade and any(upgrade_above < version < draft.next.version for version in versions):
        draft.upgrade(upgrade_above)
    return draft.finish()


class RevisionDraft:
    """The next revision in the making. What does not change stays the same object."""

    def __init__(self, previous: Revision) -> None:
        self.previous = previous
        self.number = previous.number + 1
        self.next = replace(previous, number=self.number, spawners=dict(previous.spawners))
        self.changes: list[Change] = []

    def finish(self) -> Revised:
        return (self.next if self.changes else self.previous), self.changes

    def set(self, **fields: Any) -> None:
        self.next = replace(self.next, **fields)

    def set_settings(self, game: Game) -> None:
        for key in ("time_zone", "shards"):
            old, new = getattr(self.previous, key), getattr(game, key)
            self.set(**{key: new})
            if self.previous.number and old != new:
                self.changes.append(Change("setting", key, "changed", f"{old} becomes {new}"))

    def set_world(self, world: World) -> None:
        worlds, version = self.previous.worlds, self.previous.version
        if version and same(worlds[version], world):
            return
        if version and (keys := self._initial_keys(worlds[version], world)):
            self.set(initial_keys=self.previous.initial_keys | {version + 1: keys})
        self.set(version=version + 1, worlds=Worlds({**worlds.sources, version + 1: lambda: world}))
        action: Action = "changed" if version else "added"
        self.changes.append(Change("world", self.next.name, action, f"version {version + 1}"))

    def _initial_keys(self, old: World, new: World) -> dict[str, Keys]:
        stored, found = self.previous.initial_keys.get(self.previous.version, {}), {}
        for name, scene in new.scenes.items():
            if scene.initial and name in old.scenes:
                was, site = old.scenes[name].initial, Site(name)
                found[name] = carry_keys(
                    was, site, stored.get(name), scene.initial, site, follow_moves=False
                )
        return {name: keys for name, keys in found.items() if keys}

    def upgrade(self, above: int) -> None:
        self.set(upgrade=(self.number, self.next.version), upgrade_above=above)
        which = f"instances on a version after {above}" if above else "running instances"
        text = f"{which} move to version {self.next.version}"
        self.changes.append(Change("instances", self.next.name, "upgraded", text))

    def set_kits(self, kits: Kits, documents: Document, *, prune: bool) -> Document:
        """Take these kits, and return the documents of all that the game then has."""
        old, changed = self.previous.kits, set()
        kits, documents, keys = dict(kits), dict(documents), dict(self.previous.kit_keys)
        for name, rules in kits.items():
            if name in old and same(old[name], rules):
                kits[name] = old[name]
            else:
                changed.add(name)
                keys[name] = carry_inner_keys(old.get(name, ()), keys.get(name, ()), rules)
                self.changes.append(Change("kit", name, "changed" if name in old else "added", ""))
        for name in [name for name in old if name not in kits]:
            if prune:
                self.changes.append(Change("kit", name, "deleted", ""))
            else:
                kits[name], documents[name] = old[name], self.previous.outline["kits"][name]
        self.set(kits=kits, kit_keys={name: keys[name] for name in kits if keys.get(name)})
        if changed:
            self._touch_users_of(changed)
        return documents

    def set_caps(self, caps: Mapping[str, Cap], documents: Document, *, prune: bool) -> Document:
        """Take these caps, and return the documents of all that the game then has."""
        old = self.previous.caps
        for name, cap in caps.items():
            if old.get(name) != cap:
                self.changes.append(Change("cap", name, "changed" if name in old else "added", ""))
        left_out = [name for name in old if name not in caps]
        if prune:
            self.changes += [Change("cap", name, "deleted", "") for name in left_out]
            left_out = []
        self.set(caps={**caps, **{name: old[name] for name in left_out}})
        return documents | {name: self.previous.outline["caps"][name] for name in left_out}

    def _touch_users_of(self, kits: Iterable[str]) -> None:
        for saved in self.next.spawners.values():
            if saved.deleted or saved.changed_in == self.number:
                continue
            used = {rule.kit for rule in reach(saved.spawner.rules, self.next.kits)}
            if through := sorted(kit for kit in kits if kit in used):
                self.next.spawners[saved.id] = replace(saved, changed_in=self.number)
                text = f"through the kit {', '.join(through)}"
                self.changes.append(Change("spawner", saved.name, "changed", text))

    def put(
        self, spawners: Mapping[str, Spawner], documents: Document, known: Mapping[str, Saved]
    ) -> dict[int, str]:
        """Save these spawners, those `known` as the saved ones. Returns their names by id."""
        ids = {}
        for name in sorted(spawners, key=lambda name: (spawners[name].scene, name)):
            spawner, old = spawners[name], known.get(name)
            ids[name] = old.id if old else len(self.next.spawners)
            if old is None:
                scenes = ((self.number, spawner.scene),)
                saved = Saved(ids[name], name, spawner, documents[name], self.number, 0, scenes)
                self.next.spawners[saved.id] = saved
                self.changes.append(Change("spawner", name, "added", f"in {spawner.scene}"))
            elif old.deleted or old.name != name or not same(old.spawner, spawner):
                self._change(old, name, spawner, documents[name])
        return {ids[name]: name for name in spawners}

    def recognise(
        self, spawners: Mapping[str, Spawner], *, prune: bool = False
    ) -> dict[str, Saved]:
        """For each name, the saved spawner that it continues or brings back."""
        known = self._living(spawners)
        if len(known) == len(spawners):
            return known
        claimed = {saved.id for saved in known.values()}
        gone = self.previous.gone
        leaving = [*gone.values(), *(self.previous.named.values() if prune else ())]
        former = {s.spawner.renamed_from: s for s in leaving if s.id not in claimed}
        sources: list[Callable[[str], Saved | None]] = [
            gone.get,
            lambda name: gone.get(spawners[name].renamed_from or ""),
            former.get,  # a rename that is taken back
        ]
        for source, name in product(sources, sorted(spawners.keys() - known.keys())):
            if name not in known and (saved := source(name)) and saved.id not in claimed:
                known[name] = saved
                claimed.add(saved.id)
        return known

    def _living(self, spawners: Mapping[str, Spawner]) -> dict[str, Saved]:
        named = self.previous.named
        heirs: dict[str, str] = {}
        for name, spawner in spawners.items():
            source = spawner.renamed_from
            # The key stays in the file after it has done its work.
            done = name in named and named[name].spawner.renamed_from == source
            if source is None or source not in named or source == name or done:
                continue
            if heirs.setdefault(source, name) != name:
                raise Invalid(f"Both {heirs[source]} and {name} are renamed from {source}.")
        known = {name: named[name] for name in spawners if name in named and name not in heirs}
        for source, name in heirs.items():
            if name in known:
                raise Invalid(f"{source} cannot be renamed to {name}: that spawner exists already.")
            known[name] = named[source]
        return known

    def _change(self, old: Saved, name: str, spawner: Spawner, document: Document) -> None:
        was = old.spawner
        restarts = spawner.when != was.when or (spawner.enabled and not was.enabled)
        sites = Site(was.scene, was.where), Site(spawner.scene, spawner.where)
        rule_keys = old.keys
        if was.rules != spawner.rules or sites[0] != sites[1]:
            rule_keys = carry_keys(was.rules, sites[0], old.keys, spawner.rules, sites[1])
        if old.deleted and isinstance(spawner.when, Start | OnceAfter):
            # With none of the `count` rules that it had, it has yet to place anything of these.
            counted = _counted(spawner, rule_keys)
            restarts |= bool(counted) and counted.isdisjoint(_counted(was, old.keys))
        moves = ((self.number, spawner.scene),) if spawner.scene != was.scene else ()
        self.next.spawners[old.id] = Saved(
            old.id,
            name,
            spawner,
            document,
            self.number,
            old.restarts + restarts,
            old.scenes + moves,
            keys=rule_keys,
        )
        keys = [
            key
            for key in document | old.document
            if key != "renamed_from" and not same(getattr(was, key), getattr(spawner, key))
        ]
        renamed = name != old.name
        notes = [
            "back, with its objects, timers and counters" * bool(old.deleted),
            f"from {old.name}" * renamed,
            ", ".join(keys),
            "its schedule restarts" * restarts,
        ]
        text = "; ".join(filter(None, notes)) or "renamed_from"
        action: Action = "added" if old.deleted else "renamed" if renamed else "changed"
        self.changes.append(Change("spawner", name, action, text))

    def delete(self, saved: Saved, *, despawn: bool) -> None:
        self.next.spawners[saved.id] = replace(
            saved, changed_in=self.number, deleted="despawn" if despawn else "leave"
        )
        text = "its objects are despawned" if despawn else "its objects stay"
        self.changes.append(Change("spawner", saved.name, "deleted", text))


def _counted(spawner: Spawner, stored: Keys | None) -> set[str]:
    """The keys of its `count` rules."""
    keys = own_keys(spawner.rules, Site(spawner.scene, spawner.where), stored)
    return {each.key for each, rule in zip(keys, spawner.rules, strict=True) if rule.keep is None}


def same(one: object, other: object) -> bool:
    """Equality that tells `true` from 1, as a game reading its props does."""
    return one is other or (one == other and spelled(one) == spelled(other))


def reach(rules: Iterable[Rule], kits: Kits) -> Iterator[Rule]:
    """These rules and all that they lead to through picks, contents and kits, each kit once."""
    pending, entered = list(rules), set()
    while pending:
        rule = pending.pop()
        yield rule
        pending += rule.contains
        pending += rule.pick or ()
        if rule.kit is not None and rule.kit not in entered:
            entered.add(rule.kit)
            pending += kits.get(rule.kit, ())
