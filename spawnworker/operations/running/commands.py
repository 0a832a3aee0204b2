"""What game servers and game masters do to a running instance. Each returns its answer as JSON."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import Struct
from pydantic import BaseModel

from spawnworker.definition.calendar import rfc3339, to_ms
from spawnworker.definition.times import spell_duration
from spawnworker.engine.changes import commands
from spawnworker.engine.changes.reports import take_report
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Placed
from spawnworker.engine.model.inputs import (
    GameEvent,
    Load,
    MoveTimer,
    Report,
    Selection,
    SetRate,
    Upgrade,
)
from spawnworker.engine.model.state import GAME_ID_PREFIX, locate, shard_of_scene
from spawnworker.engine.step import known_version, placed_by
from spawnworker.operations.backend import Backend
from spawnworker.operations.running.instances import InstanceView, Rates, rates_in_force, view_of
from spawnworker.operations.running.write_instance import Act, Call, perform

__all__ = ["Call"]


class Switched(Struct):
    """The spawners that were paused or resumed. Those that already were are left out."""

    spawners: list[str]


class Despawned(Struct):
    """How many objects were removed, their contents aside."""

    despawned: int


class MovedTimer(Struct):
    id: str
    due_at: str


def report(
    backend: Backend,
    game: str,
    instance: str,
    report: Report,
    call: Call,
    *,
    action: str | None = None,
) -> bytes:
    """Answers with a Receipt. One that a person makes has an `action`, for the audit log."""
    ids = report.ids()

    def shards(count: int) -> Iterable[int]:
        # The game's own objects are kept in the first shard, whatever their scene.
        if report.facts or any(id.startswith(GAME_ID_PREFIX) for id in ids):
            return range(count)
        scenes = [*report.players, *report.scene_facts, *(m.scene for m in report.moved if m.scene)]
        homes = [place[0] for id in ids if (place := locate(id, count))]
        return homes + [shard_of_scene(scene, count) for scene in scenes]

    detail = report.model_dump(exclude_defaults=True, warnings=False) if action else {}
    act = Act(partial(take_report, report=report, players_lapse=True), action, detail, ids, shards)
    return perform(backend, game, instance, act, call)


def send_event(backend: Backend, game: str, instance: str, event: GameEvent, call: Call) -> bytes:
    """Answers with Placed."""
    act = Act(
        _placing(lambda context: commands.send_event(context, event)), shards=_of(event.scene)
    )
    return perform(backend, game, instance, act, call)


def run(backend: Backend, game: str, instance: str, which: str | Selection, call: Call) -> bytes:
    """Answers with Placed."""
    selection = _selection(which)
    apply = _placing(
        lambda context: commands.run(context, commands.select(context.rulebook, selection))
    )
    return perform(backend, game, instance, Act(apply, "run", _told(selection)), call)


def pause(backend: Backend, game: str, instance: str, which: str | Selection, call: Call) -> bytes:
    """Answers with Switched."""
    return perform(backend, game, instance, _switch(_selection(which), paused=True), call)


def resume(backend: Backend, game: str, instance: str, which: str | Selection, call: Call) -> bytes:
    """Answers with Switched."""
    return perform(backend, game, instance, _switch(_selection(which), paused=False), call)


def despawn(
    backend: Backend, game: str, instance: str, which: str | Selection, call: Call
) -> bytes:
    """Answers with Despawned."""
    selection = _selection(which)

    def apply(context: StepContext) -> Despawned:
        spawners = commands.select(context.rulebook, selection)
        return Despawned(commands.despawn(context, spawners, call.actor))

    return perform(backend, game, instance, Act(apply, "despawn", _told(selection)), call)


def repopulate(backend: Backend, game: str, instance: str, scene: str, call: Call) -> bytes:
    """Answers with Placed."""
    apply = _placing(lambda context: commands.repopulate(context, scene))
    return perform(backend, game, instance, Act(apply, "repopulate", {"scene": scene}), call)


def load(backend: Backend, game: str, instance: str, request: Load, call: Call) -> bytes:
    """Answers with Placed."""
    apply = _placing(lambda context: commands.load(context, request))
    act = Act(apply, "load", _told(request), shards=_of(request.scene or ""))
    return perform(backend, game, instance, act, call)


def move_timer(
    backend: Backend, game: str, instance: str, spawner: str, timer: str, to: MoveTimer, call: Call
) -> bytes:
    """Answers with MovedTimer."""

    def apply(context: StepContext) -> MovedTimer:
        due = commands.move_timer(context, context.rulebook.named(spawner), timer, to_ms(to.due_at))
        return MovedTimer(timer, rfc3339(due))

    detail = {"spawner": spawner, "timer": timer, "due_at": to.due_at.isoformat()}
    return perform(backend, game, instance, Act(apply, "move timer", detail), call)


def set_rate(backend: Backend, game: str, instance: str, rate: SetRate, call: Call) -> bytes:
    """Answers with Rates."""

    def apply(context: StepContext) -> Rates:
        commands.set_rate(context, rate.scene, rate)
        return Rates(rates_in_force(context))

    detail = _told(rate) | {"for": spell_duration(rate.length)}
    return perform(backend, game, instance, Act(apply, "set rate", detail), call)


def clear_rate(
    backend: Backend, game: str, instance: str, scene: str | None, call: Call, *, only: bool = False
) -> bytes:
    """Answers with Rates. With no scene it ends them all, or `only` that of the whole instance."""

    def apply(context: StepContext) -> Rates:
        others = [] if scene or only else [rate.scene for rate in context.head.rates]
        for each in dict.fromkeys([scene, *others]):
            commands.set_rate(context, each, None)
        return Rates(rates_in_force(context))

    act = Act(apply, "clear rate", {"scene": scene} if scene else {})
    return perform(backend, game, instance, act, call)


def upgrade(backend: Backend, game: str, instance: str, to: Upgrade, call: Call) -> bytes:
    """Answers with InstanceView."""

    def apply(context: StepContext) -> InstanceView:
        commands.upgrade(context, known_version(context.rulebook, to.version))
        return view_of(context)

    return perform(backend, game, instance, Act(apply, "upgrade", _told(to)), call)


def _placing(action: Callable[[StepContext], None]) -> Callable[[StepContext], Placed]:
    return lambda context: Placed(placed_by(action)(context))


def _switch(selection: Selection, *, paused: bool) -> Act:
    def apply(context: StepContext) -> Switched:
        spawners = commands.select(context.rulebook, selection)
        return Switched(commands.set_paused(context, spawners, paused))

    return Act(apply, "pause" if paused else "resume", _told(selection))


def _selection(which: str | Selection) -> Selection:
    return Selection.model_construct(spawners=[which]) if isinstance(which, str) else which


def _of(scene: str | None) -> Callable[[int], Iterable[int]]:
    return range if scene is None else lambda count: [shard_of_scene(scene, count)]


def _told(request: BaseModel) -> dict[str, Any]:
    return request.model_dump(exclude_none=True, by_alias=True, warnings=False)
