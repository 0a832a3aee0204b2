"""Doing the work that is due, in order of time."""

from collections import Counter
from heapq import heapify
from typing import cast

from spawnworker.definition.model.topics import Topic, of_any_copy
from spawnworker.definition.revision import Saved
from spawnworker.definition.times import SECOND
from spawnworker.engine.changes import copies
from spawnworker.engine.changes.reports import set_players
from spawnworker.engine.context import (
    LiveSpawner,
    StepContext,
)
from spawnworker.engine.context.work_queue import (
    DESPAWN,
    EXPIRY,
    LAPSE,
    RESPAWN,
    RUN,
    order_of,
    phase_of,
)
from spawnworker.engine.model import standby
from spawnworker.engine.model.copies import Ref, spawner_of_page
from spawnworker.engine.model.state import CopyPage, ObjectPage, ScenePage, SpawnerPage, Thing
from spawnworker.engine.spawning import (
    announcements,
    population,
    proximity,
    rosters,
    runs,
    tallies,
    triggers,
)
from spawnworker.engine.spawning.failures import attempt

LATE_AFTER = 5 * SECOND
# Older work moves its whole shard to the present, where missed runs become one. The margin keeps
# a neighbour's work from doing that to a spawner that runs each second, and is not yet late.
CAUGHT_UP_WITHIN = LATE_AFTER + SECOND
MOST_DESPAWNS_AT_ONCE = 3


class Agenda:
    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.outcomes = Counter[str]()
        # For each spawner, the moment of its last despawn and how many it had then.
        self.despawns: dict[Ref, tuple[int, int]] = {}
        entries, spawners = context.queue, context.rulebook.revision.spawners
        ranks = context.dependencies.ranks
        for shard in context.shards.values():
            for key, page in shard.pages.items():
                if isinstance(page, SpawnerPage):
                    entries += [
                        (state.due, order_of(state.phase, ranks.get(id, 0)), spawners[id].name, id)
                        for id, state in page.spawners.items()
                        if state.due is not None
                    ]
                elif isinstance(page, CopyPage):
                    id = spawner_of_page(key)
                    name, rank = spawners[id].name, ranks.get(id, 0)
                    entries += [
                        (state.due, order_of(state.phase, rank), f"{name} {copy}", id)
                        for copy, state in page.copies.items()
                        if state.due is not None
                    ]
                elif (due := page.due()) is not None:
                    phase = LAPSE if isinstance(page, ScenePage) else EXPIRY
                    entries.append((due, phase, key, shard.number))
        heapify(entries)

    def work(self, until: int, now: int | None, budget: int | None = None) -> bool:
        """Do what is due up to `until`, and say whether budget and deadline allowed all of it.

        Work that is late by `now` is stamped with that. Without `now`, none is ever late.
        """
        context, entries, done = self.context, self.context.queue, 0
        shards = context.shards.values()
        written = sum(len(shard.events) for shard in shards) if budget else 0
        while entries and entries[0][0] <= until:
            done += 1
            # Counting events costs as much as a small run, so it is done now and then.
            if (
                budget
                and not done % 16
                and (done + sum(len(shard.events) for shard in shards) - written > budget)
            ):
                return False
            if done > 1 and context.deadline.passed:
                return False
            due, order, name, id = entries.take()
            phase = phase_of(order)
            time = now if now is not None and now - due > CAUGHT_UP_WITHIN else due
            if phase > EXPIRY:
                self._visit(due, phase, name, id, time)
            elif phase == EXPIRY:
                self._expire(due, name, id, time)
            else:
                self._lapse(due, name, id, time)
            self.follow_up()
        return True

    def follow_up(self) -> None:
        """Wake the spawners that wait for what has changed, and queue the next work of each."""
        context, pending = self.context, self.context.pending
        pending.close_containers()
        if pending.counted:
            tallies.take_in_changes(context)
        if pending.topics:
            topics, pending.topics = pending.topics, {}
            watchers, listeners = context.dependencies.watchers, context.dependencies.listeners
            for topic, times in topics.items() if watchers or listeners else ():
                general = of_any_copy(topic)
                for spawner in (
                    self._told(listeners[general], topic) if general in listeners else ()
                ):
                    triggers.hear(context, context.spawner(spawner.ref), topic, times)
                for spawner in self._told(watchers[general], topic) if general in watchers else ():
                    if runs.is_watching(spawner):
                        context.wake(spawner)
        for spawner in pending.spawners.values():
            if spawner.definition.announce is not None:
                spawner.state.announce_at = context.clock.time
            if spawner.definition.despawn_beyond is not None:
                proximity.plan_sweep(context, spawner)
            if spawner.copy is not None:
                rosters.note_watching(context, spawner, runs.is_watching(spawner))
            self._queue(spawner, runs.next_work(spawner))
        pending.spawners.clear()

    def _told(self, chosen: list[Saved], topic: Topic) -> list[LiveSpawner]:
        found = self.context.peek_all([saved for saved in chosen if not saved.spawner.has_copies])
        for saved in chosen if len(found) < len(chosen) else ():
            found += copies.hearing(self.context, saved, topic) if saved.spawner.has_copies else ()
        return found

    def _queue(self, spawner: LiveSpawner, work: tuple[int, int] | None) -> None:
        state = spawner.state
        if work is None:
            state.due = None
        else:
            state.due, state.phase = work
            if work != spawner.queued:
                rank = self.context.dependencies.ranks.get(spawner.id, 0)
                order = order_of(state.phase, rank)
                self.context.queue.add(state.due, order, spawner.title, spawner.id)
        spawner.queued = work

    def _visit(self, due: int, phase: int, name: str, spawner_id: int, time: int) -> None:
        context = self.context
        saved = context.rulebook.revision.spawners[spawner_id]
        name, _, copy = name.partition(" ")
        if saved.deleted or saved.name != name:
            return
        spawner = context.peek((spawner_id, copy) if copy else spawner_id)
        state, shard = spawner.state, spawner.shard
        if state.due != due or state.phase != phase:
            return
        if time > shard.time:
            shard.time = time
        context.clock.move_to(shard.time)
        spawner.queued = None
        context.pending.spawners[spawner.ref] = spawner
        if spawner_id in context.failed:
            self.outcomes["error"] += 1
        context.deadline.begin_piece()
        if phase == RUN:
            if outcome := attempt(context, spawner, runs.run_scheduled):
                self.outcomes[outcome] += 1
        elif phase == RESPAWN:
            attempt(context, spawner, self._settle)
        else:
            attempt(context, spawner, self._despawn if phase == DESPAWN else self._announce)

    def _announce(self, context: StepContext, spawner: LiveSpawner) -> None:
        announcements.announce(context, spawner)
        # Following it up would have it announce again.
        del context.pending.spawners[spawner.ref]
        self._queue(spawner, runs.next_work(spawner))

    def _despawn(self, context: StepContext, spawner: LiveSpawner) -> None:
        state = spawner.state
        state.error = state.retry_at = None
        if state.sweep_at is not None and state.sweep_at <= context.clock.time:
            proximity.sweep(context, spawner)
        if runs.despawn_if_unwanted(context, spawner):
            self.despawns[spawner.ref] = context.clock.time, self._despawns_now(spawner) + 1
        # What else it has to do comes after the other spawners' despawns.
        del context.pending.spawners[spawner.ref]
        self._queue(spawner, (state.due or context.clock.time, RESPAWN))

    def _settle(self, context: StepContext, spawner: LiveSpawner) -> None:
        if self._despawns_now(spawner) >= MOST_DESPAWNS_AT_ONCE and not runs.unmet(
            context, spawner
        ):
            # Two spawners that switch each other on and off would never let this moment end.
            standby.look_again_at(spawner.state, context.clock.time + SECOND)
        else:
            runs.settle(context, spawner)

    def _despawns_now(self, spawner: LiveSpawner) -> int:
        time, number = self.despawns.get(spawner.ref, (None, 0))
        return number if time == self.context.clock.time else 0

    def _expire(self, due: int, key: str, number: int, time: int) -> None:
        context, entries = self.context, self.context.queue
        pages = {(number, key)}
        while entries and entries[0][:2] == (due, EXPIRY):
            _, _, key, number = entries.take()
            pages.add((number, key))
        expired: list[Thing] = []
        # A shorter key is an older page.
        for number, key in sorted(pages, key=lambda page: (page[0], len(page[1]), page[1])):
            shard = context.shards[number]
            page = cast(ObjectPage | None, shard.pages.get(key))
            # In a backlog too large to read at once, a page is not read again for each object.
            end = due if shard.horizon is None else max(due, time - CAUGHT_UP_WITHIN)
            ending, later = page.expiring(end) if page else ([], None)
            if ending:
                shard.time = time = max(time, shard.time)
                expired += ending
            if later is not None:
                entries.add(later, EXPIRY, key, number)
        spawners = context.rulebook.revision.spawners
        expired.sort(key=lambda thing: spawners[thing.placed_by or 0].name)
        context.clock.move_to(time)
        population.remove(context, expired, "expired")

    def _lapse(self, due: int, key: str, number: int, time: int) -> None:
        context, scene = self.context, key[1:]
        if context.pages.scene(scene).players_lapse == due:
            shard = context.shards[number]
            shard.time = time = max(time, shard.time)
            context.clock.move_to(time)
            set_players(context, scene, 0, lapses=False)
