"""Schedules that play sets off: `cleared` and `kills`."""

from spawnworker.definition.model.schedules import Triggered
from spawnworker.definition.model.topics import Clearing, Topic
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.spawning.cooldowns import away
from spawnworker.engine.spawning.references import meant
from spawnworker.engine.spawning.schedule import AroundSpawner


def hear(context: StepContext, spawner: LiveSpawner, topic: Topic, times: int) -> None:
    when, around = spawner.definition.when, AroundSpawner(context, spawner)
    assert isinstance(when, Triggered)
    if isinstance(topic, Clearing) and topic.copy is not None:
        awaited = meant(context, topic.spawner, around.scene, spawner)
        others = [each for each in awaited if each.copy != topic.copy]
        if len(others) == len(awaited) or any(each.state.live for each in others):
            return
    when.note(around, topic, times)
    if spawner.state.next_run is None:
        standby.schedule(spawner.state, when.due(around))


def lose_last(context: StepContext, spawner: LiveSpawner) -> None:
    """Play has taken its last live object. If it is owed more, those come first."""
    if Clearing(spawner.blueprint.name) in context.dependencies.listeners:
        spawner.state.clearing = True
        if not spawner.state.owed:
            see_if_cleared(context, spawner)


def see_if_cleared(context: StepContext, spawner: LiveSpawner) -> None:
    state = spawner.state
    if state.clearing and not state.live and not any(away(state)):
        context.wake(Clearing(spawner.blueprint.name, spawner.copy))
    state.clearing = False


def keep_going(context: StepContext, spawner: LiveSpawner) -> None:
    """One that follows itself would stop for good if a command or an edit left it with nothing."""
    state, own = spawner.state, Clearing(spawner.blueprint.name)
    if (
        state.next_run is None
        and not (state.live or state.timers or state.owed or state.returns)
        and spawner.blueprint.saved in context.dependencies.listeners.get(own, ())
    ):
        hear(context, spawner, own, 1)
