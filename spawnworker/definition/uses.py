"""What in a game names a given type, scene, place, path, fact or kit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spawnworker.definition.model import Game, Rule, Spots, Tagged
from spawnworker.definition.model.schedules import Kills
from spawnworker.definition.needs import Needs, Survey
from spawnworker.definition.revision import reach


class Named(NamedTuple):
    what: str
    name: str
    scene: str = ""  # of a place or a path


def used_by_spawners(game: Game) -> dict[Named, list[Named]]:
    users = defaultdict(list)
    direct, through_kits = Survey({}), Survey(game.kits)
    for name, spawner in game.spawners.items():
        needs = direct.of_spawner(spawner), through_kits.of_spawner(spawner)
        scenes = (spawner.scenes_in(game.world) if spawner.has_copies else None) or spawner.scenes
        named = (_named(spawner.rules, scene, *needs) | {Named("scene", scene)} for scene in scenes)
        for used in set[Named]().union(*named):
            users[used].append(Named("spawner", name))
    return dict(users)


def other_users(game: Game, used: Named) -> Iterator[Named]:
    """The kits, the caps, the scenes with initial rules, and the paths that name it."""
    direct = Survey({})
    for name, rules in game.kits.items():
        if used in _named(rules, "", direct.of_rules(rules), Needs()):
            yield Named("kit", name)
    for name, scene in game.world.scenes.items():
        if rules := scene.initial:
            # Flattened first, since a kit that is being edited may include itself.
            in_scene = direct.of_rules(reach(rules, game.kits))
            if used in _named(rules, name, direct.of_rules(rules), in_scene):
                yield Named("scene", name)
    for name, cap in game.caps.items():
        if used.what == "type" and not isinstance(cap.of, Tagged) and used.name in cap.of:
            yield Named("cap", name)
    if used.what == "place" and used.scene in game.world.scenes:
        paths = game.world.scenes[used.scene].paths
        yield from (Named("path", name, used.scene) for name in paths if used.name in paths[name])


def drawing_by_tags(game: Game, scene: str, name: str, spawners: Iterable[str]) -> Iterator[Named]:
    """Those of the spawners whose spots are selected by tags that this place has."""
    place = game.world.scenes[scene].places.get(name) if scene in game.world.scenes else None
    for each in spawners:
        spawner = game.spawners[each]
        wheres = [spawner.where, *(rule.where for rule in reach(spawner.rules, game.kits))]
        spots = [spawner.for_each, *(where.spots for where in wheres if isinstance(where, Spots))]
        if place and any(isinstance(one, Tagged) and one.matches(place.tags) for one in spots):
            yield Named("spawner", each)


def counting_by_tags(game: Game, name: str) -> Iterator[Named]:
    """The caps, and the spawners that count kills, whose selectors match this type."""
    subjects = [(Named("cap", key), cap.of) for key, cap in game.caps.items()] + [
        (Named("spawner", key), spawner.when.of)
        for key, spawner in game.spawners.items()
        if isinstance(spawner.when, Kills)
    ]
    tags = game.world.types[name].tags if name in game.world.types else frozenset()
    return (user for user, of in subjects if isinstance(of, Tagged) and of.matches(tags))


def _named(rules: Sequence[Rule], scene: str, direct: Needs, in_scene: Needs) -> set[Named]:
    """A kit is in no scene, so its places and paths count for whatever uses the kit."""
    return {
        *(Named("type", name) for name in direct.types | direct.counted),
        *(Named("fact", name) for name in direct.facts),
        *(Named("kit", rule.kit) for rule in reach(rules, {}) if rule.kit),
        *(Named("place", name, scene) for name in in_scene.places),
        *(Named("path", name, scene) for name in in_scene.paths),
    }
