"""How near players are to a spawner: whether it sleeps, and what is left too far behind."""

from functools import cache, partial
from math import inf

from spawnworker.definition.geometry.nearby import circle_round, distance_to
from spawnworker.definition.times import SECOND
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.spawning import population, returns
from spawnworker.engine.spawning.near_players import RoundPlayers
from spawnworker.engine.spawning.schedule import AroundSpawner, run_after

SWEEP_EVERY = 3 * SECOND


def refresh(context: StepContext, spawner: LiveSpawner) -> None:
    """Settle its `player_within` conditions and whether it sleeps, and wake it if that changed."""
    state, blueprint = spawner.state, spawner.blueprint
    nearest = _nearest(context, spawner) if blueprint.range.follows_players else 0
    near = [
        (enter, leave)
        for enter, leave in blueprint.range.distances
        if nearest <= (leave if (enter, leave) in state.near else enter)
    ]
    asleep = (spawner.player is not None and nearest > 0) or not blueprint.range.gates.issubset(
        near
    )
    if (near, asleep) == (state.near, state.asleep):
        return
    if state.asleep and not asleep:
        _drop_missed_run(context, spawner)
    state.near = near
    standby.sleep(state, asleep)
    context.wake(spawner)


def plan_sweep(context: StepContext, spawner: LiveSpawner) -> None:
    if spawner.state.live and spawner.state.sweep_at is None:
        spawner.state.sweep_at = context.clock.time + SWEEP_EVERY


def sweep(context: StepContext, spawner: LiveSpawner) -> None:
    """Follow `despawn_beyond`. It is no loss, so what the schedule would not replace comes back."""
    spawner.state.sweep_at, when = None, spawner.definition.when
    if (limit := spawner.definition.despawn_beyond) is None:
        return
    round_players = cache(partial(RoundPlayers, context, spawner=spawner))
    far = [
        thing
        for thing in context.owned(spawner)
        if thing.at is not None and not round_players(thing.scene).has_one_within(thing.at, limit)
    ]
    replaced = when.repeats or when.may_rest
    returns.recall(context, spawner, [t for t in far if t.seated or not replaced], "despawned")
    population.remove(context, far, "despawned")


def _nearest(context: StepContext, spawner: LiveSpawner) -> float:
    """The distance from its area to a player, as far as it could matter."""
    blueprint, players = spawner.blueprint, context.players
    scene, reach = blueprint.scene, blueprint.range.reach
    if spawner.player is not None:
        position = players.get([spawner.player]).get(spawner.player)
        return 0 if position and position.scene == scene else inf
    areas = blueprint.range.areas
    if spawner.place is not None:
        place = blueprint.stage.terrain.scene.places.get(spawner.place)
        areas = [place.area] if place and place.area else []
    if not areas:
        return 0 if context.pages.scene(scene).positioned else inf
    if len(areas) > 1:
        found = blueprint.range.index.within(list(players.in_scene(scene).values()), reach)
        return min((away for _, away in found), default=inf)
    centre, radius = circle_round(areas[0])
    nearest = inf
    for _, at in players.near(scene, centre, radius + reach):
        if (nearest := min(nearest, distance_to(areas[0], at))) == 0:
            break
    return nearest


def _drop_missed_run(context: StepContext, spawner: LiveSpawner) -> None:
    """A run that fell due in its sleep waits or is used up, as `otherwise` says."""
    state, now = spawner.state, context.clock.time
    if state.next_run is None or state.next_run >= now:
        return
    due: int | None = now
    if spawner.blueprint.otherwise == "skip" and spawner.blueprint.range.has_gate_conditions:
        due = run_after(AroundSpawner(context, spawner), state.next_run)
    standby.schedule(state, due)
