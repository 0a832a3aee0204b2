"""A scene's players, its blocked areas, and the copies that are awake at its places."""

from collections import defaultdict
from dataclasses import dataclass

from spawnworker.definition.geometry import At
from spawnworker.definition.model import Area
from spawnworker.engine.context import StepContext
from spawnworker.engine.spawning import blocking, rosters
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import look_at


@dataclass(frozen=True)
class Presence:
    players: dict[str, At]
    blocked: dict[str, Area]
    awake: dict[str, list[tuple[str, str | None]]]  # by place: each spawner's name and copy


def in_scene(backend: Backend, game: str, instance: str, scene: str) -> Presence:
    def ask(context: StepContext) -> Presence:
        awake = defaultdict(list)
        for saved in context.dependencies.with_copies:
            if saved.spawner.kind_of_copy == "place" and saved.spawner.is_in(scene):
                for copy in rosters.copies_of(context, saved, scene):
                    if copy.place and copy.state.enabled and not copy.state.asleep:
                        awake[copy.place].append((saved.name, copy.label))
        blocked = dict(blocking.areas_in(context, scene))
        return Presence(context.players.in_scene(scene), blocked, dict(awake))

    with look_at(backend, game, instance) as (loaded, now, _):
        return loaded.step(now).look(ask)
