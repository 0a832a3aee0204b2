"""Trying a revision that is not saved yet on the running instances, and keeping nothing."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from sqlalchemy import Connection

from spawnworker.definition.revision import Revision
from spawnworker.engine.context import StepContext
from spawnworker.engine.context.deadline import Deadline
from spawnworker.engine.model.events import Removed, Spawned
from spawnworker.engine.model.state import Timer
from spawnworker.engine.prefetch import pages_for_work
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import rosters
from spawnworker.engine.spawning.failures import SpawnerFailed
from spawnworker.engine.step import Step
from spawnworker.errors import Unavailable
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.read_instance import peek
from spawnworker.operations.running.steps import LoadedInstance, shards_of
from spawnworker.store import instances, shards
from spawnworker.store.database import transaction

INSTANCES_AT_A_TIME = 50
EVENTS_AT_A_TIME = 10_000
MOST_SECONDS = 1  # after which no more instances are looked at
MOST_SECONDS_FOR_ONE = 20


class Affected(Struct):
    """What a save does at once in all running instances: to objects, and to the timers it ends.

    With many instances, some are looked at and the figures are scaled: `estimated` says so.
    """

    instances: int = 0
    removed: int = 0
    spawned: int = 0
    estimated: bool = False
    timers: int = 0


def preview(backend: Backend, game_id: int, revision: Revision) -> Affected:
    effects: list[Counter[type]] = []
    with transaction(backend.db, snapshot=True) as connection:
        total, began = instances.count(connection, game_id), time.monotonic()
        for loaded, rulebook, now in _running(backend, connection, game_id, revision):
            with suppress(ValueError, SpawnerFailed):  # the panel tells of what is broken
                effects.append(_effect(loaded, rulebook, now))
            spent = time.monotonic() - began
            sampled = len(effects) == INSTANCES_AT_A_TIME
            if spent > MOST_SECONDS or (sampled and spent / len(effects) * total > MOST_SECONDS):
                break
    scale = total / len(effects) if effects else 0
    return Affected(
        instances=round(scale * sum(map(bool, effects))),
        removed=round(scale * sum(effect[Removed] for effect in effects)),
        spawned=round(scale * sum(effect[Spawned] for effect in effects)),
        timers=round(scale * sum(effect[Timer] for effect in effects)),
        estimated=len(effects) < total,
    )


def _effect(loaded: LoadedInstance, rulebook: Rulebook, now: int) -> Counter[type]:
    """The events that the revision brings, by kind, and the timers that it ends."""
    step, ends = loaded.step(now), time.monotonic() + MOST_SECONDS_FOR_ONE
    _work(step, loaded, ends)
    standing = loaded.rulebook.revision
    edited = [
        (was, was.spawner.has_copies or saved.spawner.has_copies)
        for saved in rulebook.changed_since(standing.number)
        if (was := standing.spawners.get(saved.id))
    ]

    def timers(context: StepContext) -> int:
        spawners = [context.peek(saved.id) for saved, _ in edited]
        for saved in (saved for saved, has_copies in edited if has_copies):
            spawners += rosters.stored(context, saved, context.all_shards())
        return sum(len(spawner.state.timers) for spawner in spawners)

    running = step.look(timers)
    step.add_save(rulebook)
    effect = Counter[type]({Timer: running - step.look(timers)})
    return effect + _work(step, loaded, ends)


def _work(step: Step, loaded: LoadedInstance, ends: float) -> Counter[type]:
    """Do all that is due, a piece at a time, and count its events by kind."""
    events, finished = Counter[type](), False
    while not finished:
        if time.monotonic() > ends:
            raise Unavailable("The preview took too long: an instance has too much work due.")
        step.context.deadline = Deadline(loaded.seconds_to_work)
        finished = step.work(budget=EVENTS_AT_A_TIME)
        for shard in loaded.shards:
            events.update(map(type, shard.events))
            shard.events.clear()
    return events


def _running(
    backend: Backend, connection: Connection, game_id: int, revision: Revision
) -> Iterator[tuple[LoadedInstance, Rulebook, int]]:
    rulebook, after = None, ""
    while some := instances.page(connection, game_id, after, INSTANCES_AT_A_TIME):
        all_loaded, now = peek(backend, connection, some)
        rulebook = rulebook or Rulebook(revision, all_loaded[0].rulebook)
        held = shards_of(all_loaded)
        shards.read_due(connection, held, now)
        shards.read_pages(connection, [(s, pages_for_work(rulebook, s, now)) for s in held])
        yield from ((loaded, rulebook, now) for loaded in all_loaded)
        after = some[-1].name
