"""A quick forecast of one spawner, before and after an edit."""

from collections.abc import Iterator
from dataclasses import replace

from spawnworker.definition import Checked
from spawnworker.definition.model import FewerThan, Game, OnEvent, PlayersAtLeast, Spawner
from spawnworker.definition.needs import Survey
from spawnworker.definition.times import DAY, HOUR, MINUTE, SECOND
from spawnworker.definition.values import spell_duration
from spawnworker.definition.wording import counted
from spawnworker.engine.model.inputs import GameEvent, Player, Start
from spawnworker.engine.rules.blueprint import placed_types
from spawnworker.simulator.charts import percent
from spawnworker.simulator.cues import Cue, Take
from spawnworker.simulator.forecasting import make_forecast
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.results import Comparison
from spawnworker.simulator.script import Script
from spawnworker.simulator.simulation import rulebook_of

MOST_EFFORT = 25_000  # runs and events, for each side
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
    scenarios = [_scenario(game, each, start, taken, players) for game, each in sides]
    trials = [_try_out(scenario) for scenario in scenarios]
    end = min(reached for reached, _ in trials)
    seeds = range(max(1, min(MOST_SEEDS, MOST_EFFORT // max(1, *(effort for _, effort in trials)))))
    new, *old = (make_forecast(replace(scenario, end=end), seeds) for scenario in scenarios)
    assumptions = [
        f"{spell_duration(end - start)} in a new instance, over {counted(len(seeds), 'seed')}.",
        f"The scene has {counted(players, 'player')}, and {percent(taken)} of the spawner's "
        "objects are taken each minute. Facts keep their starting values.",
    ]
    if end < start + DAY:
        assumptions.append("It is too busy for a quick look at a whole day: use simulate --report.")
    if any(isinstance(spawner.when, OnEvent) for spawner in spawners):
        assumptions.append("Its event is sent once an hour.")
    return Comparison(old[0] if old else None, new, assumptions)


def _scenario(game: Game, name: str, start: int, taken: float, players: int) -> Scenario:
    spawner = game.spawners[name]
    cues = [Cue(after=MINUTE, every=MINUTE, remove=Take(share=taken))] if taken else []
    if isinstance(spawner.when, OnEvent):
        event = GameEvent(name=spawner.when.name, player=Player(id="player"))
        cues.append(Cue(every=HOUR, event=event))
    small = _with_neighbours(game, name)
    document = {"spawners": dict.fromkeys(small.spawners), "kits": dict.fromkeys(small.kits)}
    options = Start(players={spawner.scene: players})
    rulebook = rulebook_of(Checked(small, document))
    return Scenario(rulebook, start, start + DAY, Script(cues), options, focus=name)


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
    scenes = {spawner.scene: game.world.scenes[spawner.scene] for spawner in spawners.values()}
    return replace(game, spawners=spawners, world=replace(game.world, scenes=scenes))


def _bearing_on(game: Game, spawner: Spawner) -> Iterator[str]:
    """The spawners that it needs alive, and those that place a type that it counts."""
    needs, limits = Survey(game.kits).of_spawner(spawner), spawner.limits
    yield from sorted(needs.spawners)
    everywhere, types = limits.in_instance is not None, set(needs.counted)
    if everywhere or limits.in_scene is not None or isinstance(spawner.when, FewerThan):
        types.update(placed_types(spawner.rules, game.kits))
    for name, other in game.spawners.items() if types else ():
        in_reach = everywhere or other.scene == spawner.scene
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
    length = simulation.now - scenario.start
    unit = HOUR if length >= HOUR else SECOND
    return scenario.start + length // unit * unit, effort
