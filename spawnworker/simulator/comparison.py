"""A quick forecast of one spawner, before and after an edit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spawnworker.definition import Checked
from spawnworker.definition.model import (
    Condition,
    FewerThan,
    Game,
    Not,
    OnEvent,
    PlayersAtLeast,
    Spawner,
    Species,
)
from spawnworker.definition.model.caps import Cap, types_in
from spawnworker.definition.model.schedules import Kills, Triggered
from spawnworker.definition.needs import Survey
from spawnworker.definition.revision import reach
from spawnworker.definition.times import DAY, HOUR, MINUTE, SECOND
from spawnworker.definition.values import spell_duration
from spawnworker.definition.wording import counted, listed
from spawnworker.engine.model.inputs import GameEvent, Player, Start
from spawnworker.engine.rules.blueprint import placed_types
from spawnworker.simulator.charts import percent
from spawnworker.simulator.cues import Cue, Take, Wander
from spawnworker.simulator.forecasting import make_forecast
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.results import Comparison, Forecast
from spawnworker.simulator.script import Script
from spawnworker.simulator.simulation import rulebook_of
from spawnworker.simulator.wandering import ground_of, scenes_with_positions

MOST_EFFORT = 25_000  # runs and events, for each side
EFFORT_OF_A_WALK = 20
WALKERS_REPORT_EVERY = 30 * SECOND
MOST_WALKERS = 50
MOST_SEEDS = 5
MOST_SPAWNERS = 20


def compare(
    before: Game | None,
    after: Game,
    name: str,
    *,
    start: int,
    old_name: str | None = None,
    taken: float = 0.05,
    players: int | None = None,
) -> Comparison:
    """A day in a new instance; fewer seeds, and then less time, for a spawner that is very busy.

    Players take the share `taken` of its objects each minute. There are as many of them as its
    conditions ask for, unless `players` says.
    """
    sides = [(after, name)]
    if before is not None and (old_name or name) in before.spawners:
        sides.append((before, old_name or name))
    spawners = [game.spawners[each] for game, each in sides]
    if players is None:
        conditions = [condition for spawner in spawners for condition in spawner.only_while]
        players = max((c.players for c in conditions if isinstance(c, PlayersAtLeast)), default=1)
    taken = taken if players else 0
    species = list(dict.fromkeys(kind for side in sides for kind in _species_named(*side)))
    scenarios = [_scenario(game, each, start, taken, players, species) for game, each in sides]
    trials = [_try_out(scenario) for scenario in scenarios]
    end = min(reached for reached, _ in trials)
    seeds = range(max(1, min(MOST_SEEDS, MOST_EFFORT // max(1, *(effort for _, effort in trials)))))
    new, *old = (make_forecast(replace(scenario, end=end), seeds) for scenario in scenarios)
    whose = "the spawner's objects"
    if _relies_on_losses(after, after.spawners[name]):
        whose += ", and of those that it waits for or shares a cap with,"
    assumptions = [
        f"{spell_duration(end - start)} in a new instance, over {counted(len(seeds), 'seed')}.",
        f"The scene has {counted(players, 'player')}, and {percent(taken)} of {whose} "
        "are taken each minute. Facts keep their starting values.",
    ]
    if wander := next((cue.wander for cue in scenarios[0].script.cues if cue.wander), None):
        walk = "walks" if wander.players == 1 else "walk"
        assumptions.append(f"{counted(wander.players, 'player')} {walk} about the scene at random.")
    if any(each.despawn_beyond or each.otherwise == "despawn" for each in spawners):
        assumptions.append("An object that is withdrawn and comes back counts as spawned again.")
    if after.world.difficulties:
        assumptions.append(f"The difficulty is {after.world.difficulties[0]}.")
    if end < start + DAY:
        assumptions.append("It is too busy for a quick look at a whole day.")
    if any(isinstance(spawner.when, OnEvent) for spawner in spawners):
        senders = listed([kind or "another species" for kind in species], "and") if species else ""
        turns = f", by a player of each species in turn: {senders}" * bool(species)
        assumptions.append(f"Its event is sent once an hour{turns}.")
    titles = _titles(new, old[0] if old else None, _edited_types(sides))
    return Comparison(old[0] if old else None, new, assumptions, titles)


def _species_named(game: Game, name: str) -> Iterator[str | None]:
    """Those that the spawner's conditions ask for. None stands for any other, under a `not`."""

    def within(conditions: Iterable[Condition]) -> Iterator[str | None]:
        for condition in conditions:
            if isinstance(condition, Species):
                yield condition.species.casefold()
            yield from (inner := list(within(part for _, part in condition.parts())))
            if inner and isinstance(condition, Not):
                yield None

    spawner = game.spawners[name]
    yield from within(spawner.only_while)
    for rule in reach(spawner.rules, game.kits):
        yield from within(rule.only_if)


def _edited_types(sides: list[tuple[Game, str]]) -> set[str]:
    """The types of the rules that are on one side only, whatever happened to their contents."""
    new, *old = (
        {replace(rule, contains=()) for rule in reach(game.spawners[name].rules, game.kits)}
        for game, name in sides
    )
    return {rule.type for rule in new ^ old[0] if rule.type} if old else set()


def _titles(new: Forecast, old: Forecast | None, edited: set[str]) -> dict[str, str]:
    sides = [{each.type: each for each in forecast.types} for forecast in (new, old or new)]

    def change(type: str) -> float:
        low, high = sorted(side[type].spawned_per_hour if type in side else 0 for side in sides)
        return round(1 - low / high, 1) if high else 0

    found = sides[0] | sides[1]
    ranked = sorted(found, key=lambda type: (type not in edited, -change(type)))
    return {type: found[type].name or type for type in ranked}


def _scenario(
    game: Game, name: str, start: int, taken: float, players: int, species: list[str | None]
) -> Scenario:
    spawner = game.spawners[name]
    take = Take(share=taken, spawner=None if _relies_on_losses(game, spawner) else name)
    cues = [Cue(after=MINUTE, every=MINUTE, remove=take)] if taken else []
    if isinstance(spawner.when, OnEvent):
        for turn, kind in enumerate(senders := species or [None]):
            event = GameEvent(name=spawner.when.name, player=Player(id="player", species=kind))
            cues.append(Cue(after=turn * HOUR, every=len(senders) * HOUR, event=event))
    small = _with_neighbours(game, name)
    document = {key: dict.fromkeys(getattr(small, key)) for key in ("spawners", "kits", "caps")}
    scenes = spawner.scenes_in(game.world)
    options = Start(players=dict.fromkeys(scenes, players))
    walked = [each for each in scenes_with_positions(small) if each in scenes] if players else []
    cues += [
        Cue(every=WALKERS_REPORT_EVERY, wander=Wander(scene, min(players, MOST_WALKERS)))
        for scene in walked
        if ground_of(small, scene)
    ]
    rulebook = rulebook_of(Checked(small, document))
    return Scenario(rulebook, start, start + DAY, Script(cues), options, focus=name)


def _relies_on_losses(game: Game, spawner: Spawner) -> bool:
    """Whether it would stand still unless players also took other spawners' objects."""
    return isinstance(spawner.when, Triggered) or any(_caps_on(game, spawner))


def _caps_on(game: Game, spawner: Spawner) -> Iterator[tuple[Cap, frozenset[str]]]:
    own = {rule.type for rule in reach(spawner.rules, game.kits)}
    counted = ((cap, types_in(cap.of, game.world.types)) for cap in game.caps.values())
    return ((cap, types) for cap, types in counted if not types.isdisjoint(own))


def _with_neighbours(game: Game, name: str) -> Game:
    """The game cut down to a spawner, those that bear on it, and their scenes."""
    names = [name]
    for each in names:
        for other in _bearing_on(game, game.spawners[each]):
            if len(names) == MOST_SPAWNERS:
                break
            if other not in names:
                names.append(other)
    spawners = {each: game.spawners[each] for each in names}
    spawners[name] = replace(spawners[name], only_instances=None)
    used = {scene for spawner in spawners.values() for scene in spawner.scenes_in(game.world)}
    scenes = {scene: game.world.scenes[scene] for scene in sorted(used)}
    return replace(game, spawners=spawners, world=replace(game.world, scenes=scenes))


def _bearing_on(game: Game, spawner: Spawner) -> Iterator[str]:
    """The spawners that it names, and those that place a type that it or one of its caps counts."""
    needs, limits = Survey(game.kits).of_spawner(spawner), spawner.limits
    yield from sorted(needs.spawners)
    everywhere, types = limits.in_instance is not None, set(needs.counted)
    if everywhere or limits.in_scene is not None or isinstance(spawner.when, FewerThan):
        types.update(placed_types(spawner.rules, game.kits))
    if isinstance(spawner.when, Kills):
        types |= types_in(spawner.when.of, game.world.types)
    for cap, capped in _caps_on(game, spawner):
        everywhere |= cap.in_instance is not None or cap.in_game is not None
        types |= capped
    scenes = spawner.scenes_in(game.world)
    for name, other in game.spawners.items() if types else ():
        in_reach = everywhere or any(map(other.is_in, scenes))
        if in_reach and not types.isdisjoint(placed_types(other.rules, game.kits)):
            yield name


def _try_out(scenario: Scenario) -> tuple[int, int]:
    """How far one seed gets with the effort allowed, and the effort that it took."""
    playthrough = scenario.begin(0)
    simulation, effort = playthrough.simulation, 0
    while simulation.now < scenario.end and effort < MOST_EFFORT:
        now, due = simulation.now, simulation.next_due() or scenario.end
        playthrough.play(min(scenario.end, now + MINUTE, max(now, due) + SECOND))
        effort = simulation.events_so_far + simulation.runs_so_far
        effort += playthrough.walks * EFFORT_OF_A_WALK
    length = simulation.now - scenario.start
    unit = HOUR if length >= HOUR else SECOND
    return scenario.start + length // unit * unit, effort
