"""What a game master can do to spawners in one instance."""

from dataclasses import dataclass
from functools import partial
from math import inf

from msgspec import Struct

from spawnworker.definition.calendar import rfc3339, to_ms
from spawnworker.definition.wording import unknown
from spawnworker.engine.changes import copies
from spawnworker.engine.commands.base import AuditNote, Command, PlacingCommand, placed_detail
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.events import Placed
from spawnworker.engine.model.inputs import MoveTimer, Selection
from spawnworker.engine.model.views import NEXT_RUN
from spawnworker.engine.spawning import population, runs, seats
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.failures import attempt
from spawnworker.errors import Invalid, NotFound


class Switched(Struct):
    """The spawners that were paused or resumed. Those that already were are left out."""

    spawners: list[str]


class Despawned(Struct):
    """How many objects were removed, their contents aside, and from which spawners."""

    despawned: int
    spawners: list[str] = []


class MovedTimer(Struct):
    id: str
    due_at: str


@dataclass(frozen=True)
class RunSpawners(PlacingCommand):
    selection: Selection

    def place(self, context: StepContext) -> None:
        for spawner in _selected(context, self.selection):
            if _owe_every_seat(context, spawner):
                attempt(
                    context, spawner, partial(runs.perform, cause="command", occasion=Occasion())
                )

    def audit(self, result: Placed) -> AuditNote:
        return AuditNote(
            "run", _scope(self.selection) | placed_detail(result, self.selection.spawners)
        )


@dataclass(frozen=True)
class RepopulateScene(PlacingCommand):
    scene: str

    def place(self, context: StepContext) -> None:
        if self.scene not in context.world.scenes:
            lacking = unknown("scene", self.scene, context.world.scenes)
            raise NotFound(f"{context.head.instance}: {lacking}")
        for spawner in copies.with_copies(context, context.rulebook.select(self.scene), self.scene):
            if spawner.blueprint.seats and _owe_every_seat(context, spawner) and spawner.state.owed:
                spawner.state.runs += 1
                attempt(context, spawner, partial(runs.fill, cause="command"))

    def audit(self, result: Placed) -> AuditNote:
        return AuditNote("repopulate", {"scene": self.scene} | placed_detail(result))


@dataclass(frozen=True)
class DespawnObjects(Command[Despawned]):
    """Removes the spawners' objects, each as a loss."""

    selection: Selection
    by: str | None = None

    result_type = Despawned

    def apply(self, context: StepContext) -> Despawned:
        chosen = _selected(context, self.selection, deleted_too=True)
        owned = [context.owned(spawner) for spawner in chosen]
        for things in owned:
            population.remove(context, things, "despawned", self.by)
        emptied = [
            spawner.blueprint.name for spawner, own in zip(chosen, owned, strict=True) if own
        ]
        return Despawned(sum(map(len, owned)), list(dict.fromkeys(emptied)))

    def audit(self, result: Despawned) -> AuditNote | None:
        detail = {"spawners": result.spawners, "despawned": result.despawned}
        return AuditNote("despawn", _scope(self.selection) | detail) if result.despawned else None


@dataclass(frozen=True)
class SetPaused(Command[Switched]):
    selection: Selection
    paused: bool

    result_type = Switched

    def apply(self, context: StepContext) -> Switched:
        chosen = _selected(context, self.selection)
        changed = {}
        for spawner in chosen:
            if spawner.blueprint.has_copies and spawner.copy is None:
                if copies.pause_new(
                    context, spawner.blueprint.saved, self.selection.scene, self.paused
                ):
                    changed[spawner.id] = spawner.blueprint.name
            elif spawner.state.paused != self.paused:
                spawner.state.paused, changed[spawner.id] = self.paused, spawner.blueprint.name
                context.wake(spawner)
        return Switched(list(changed.values()))

    def audit(self, result: Switched) -> AuditNote | None:
        detail = _scope(self.selection) | {"spawners": result.spawners}
        return AuditNote("pause" if self.paused else "resume", detail) if result.spawners else None


@dataclass(frozen=True)
class RescheduleTimer(Command[MovedTimer]):
    """Moves the end of a respawn timer, or the next run. The new end is never in the past."""

    spawner: str
    timer: str
    to: MoveTimer
    copy: str | None = None

    result_type = MovedTimer

    def apply(self, context: StepContext) -> MovedTimer:
        saved = context.rulebook.named(self.spawner)
        if self.copy is None and saved.spawner.has_copies:
            raise Invalid(f"{saved.name} has copies, each with its own timers: name a copy.")
        spawner = context.spawner(
            saved.id if self.copy is None else copies.named(context, saved, self.copy).ref
        )
        state, due = spawner.state, max(to_ms(self.to.due_at), context.clock.time)
        timer = next((timer for timer in state.timers if timer.id == self.timer), None)
        if timer is not None:
            state.timers.remove(timer)
            timer.due, timer.announced = due, False
            seats.start_timer(state, timer)
        elif self.timer == NEXT_RUN and state.next_run is not None:
            standby.schedule(state, due)
        else:
            raise NotFound(f"{self.spawner} has no running timer {self.timer}: it may have ended.")
        return MovedTimer(self.timer, rfc3339(due))

    def audit(self, result: MovedTimer) -> AuditNote:
        return AuditNote(
            "move timer", {"spawner": self.spawner, "timer": self.timer, "due_at": result.due_at}
        )


def just(spawner: str, copy: str | None = None) -> Selection:
    """Selects one spawner. The name is not validated, so that a wrong one is "not found"."""
    return Selection.model_construct(spawners=[spawner], of_copy=copy)


def _scope(selection: Selection) -> dict[str, object]:
    return selection.model_dump(
        include={"scene", "type", "of_copy"}, by_alias=True, exclude_none=True, warnings=False
    )


def _selected(
    context: StepContext, selection: Selection, *, deleted_too: bool = False
) -> list[LiveSpawner]:
    rulebook, revision = context.rulebook, context.rulebook.revision
    world = revision.worlds[revision.version]
    for what, name, known in (
        ("scene", selection.scene, world.scenes),
        ("type", selection.type, world.types),
    ):
        if name is not None and name not in known:
            raise Invalid(f"{revision.name}: {unknown(what, name, known)}")
    chosen = rulebook.select(selection.scene, selection.type)
    if selection.spawners is not None:
        find = rulebook.named_or_deleted if deleted_too else rulebook.named
        named = {saved.id: saved for saved in map(find, selection.spawners)}
        chosen = [saved for saved in chosen if saved.id in named]
        chosen += [saved for saved in named.values() if saved.deleted]
    if selection.of_copy is not None:
        return [context.spawner(copies.named(context, s, selection.of_copy).ref) for s in chosen]
    return copies.with_copies(context, chosen, selection.scene)


def _owe_every_seat(context: StepContext, spawner: LiveSpawner) -> bool:
    if spawner.halted or runs.unmet(context, spawner):
        return False
    seats.end_timers(spawner.state, inf)
    seats.owe_empty(spawner.state)
    return True
