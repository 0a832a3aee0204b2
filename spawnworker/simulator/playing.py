"""Playing the game server's part, from a script."""

from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from itertools import count, islice
from random import Random

from spawnworker.definition.geometry import read_point
from spawnworker.definition.times import SECOND
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Addition, Report, Start, Whereabouts
from spawnworker.engine.model.state import GAME_ID_PREFIX
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.errors import Invalid, SpawnworkerError
from spawnworker.simulator.census import Census
from spawnworker.simulator.cues import Cue, Drop, Take, Wander
from spawnworker.simulator.script import Script
from spawnworker.simulator.simulation import Listener, Simulation
from spawnworker.simulator.walkers import Walkers
from spawnworker.simulator.wandering import ground_of, usual_speed

_AS_IN_A_REPORT = ("facts", "scene_facts", "players", "positions", "left", "blocked")


class Playthrough:
    """A script under way. Steps of one moment come in its order, before the engine's work."""

    def __init__(self, simulation: Simulation, script: Script, seed: int) -> None:
        self.simulation = simulation
        self._script = script
        self._start = simulation.now
        self._random = Random(f"players {seed}")
        self._seed = seed
        self._ids, self._walker_numbers = count(1), count(1)
        self._walkers: dict[int, Walkers] = {}  # by step
        self.walks = 0  # reports of wandering players so far
        self._coming = [(cue.after, index) for index, cue in enumerate(script.cues)]
        heapify(self._coming)

    def play(self, until: int) -> None:
        """Go on up to, not including, that moment."""
        while self._coming and self._start + self._coming[0][0] < until:
            after, index = heappop(self._coming)
            cue = self._script.cues[index]
            self.simulation.pass_time(self._start + after)
            try:
                if cue.wander:
                    self._wander(index, cue.wander, cue.interval or 0, leaves=after == cue.until)
                else:
                    self._perform(cue)
            except SpawnworkerError as error:
                raise self._script.blame(index, str(error)) from None
            if cue.interval and (cue.until is None or after + cue.interval < cue.until):
                heappush(self._coming, (after + cue.interval, index))
            elif cue.wander and cue.until is not None and after < cue.until:
                heappush(self._coming, (cue.until, index))
        self.simulation.pass_time(until)

    def _perform(self, cue: Cue) -> None:
        simulation = self.simulation
        if cue.apply:
            simulation.apply(self._script.games[cue.apply])
        parts = {key: value for key in _AS_IN_A_REPORT if (value := getattr(cue, key))}
        if parts or cue.add:
            self._report(**parts, added=self._additions(cue.add) if cue.add else [])
        if cue.remove and (taken := self._taken(cue.remove)):
            self._report(removed=taken)
        for command in cue.commands():
            simulation.perform(command)

    def _wander(self, index: int, wander: Wander, interval: int, *, leaves: bool) -> None:
        if index not in self._walkers:
            self._walkers[index] = self._set_out(wander)
        positions = self._walkers[index].walk(interval / SECOND)
        self.walks += 1
        if leaves:
            self._report(left=list(positions))
            return
        moved = [
            Whereabouts.model_construct(id=name, scene=wander.scene, at=read_point(at))
            for name, at in positions.items()
        ]
        self._report(positions=moved)

    def _set_out(self, wander: Wander) -> Walkers:
        game = self.simulation.game
        if (ground := ground_of(game, wander.scene)) is None:
            raise Invalid(f"The scene {wander.scene} has no area for players to wander in.")
        names = [f"walker-{number}" for number in islice(self._walker_numbers, wander.players)]
        speed = usual_speed(game, wander.scene) if wander.speed is None else wander.speed
        # Dice of their own, so that what players take does not change where they walk.
        return Walkers(ground, names, speed, Random(f"{names[0]} {self._seed}"))

    def _report(self, **parts: object) -> None:
        # Not validated again: a script may remove more at once than one report may.
        self.simulation.perform(TakeReport(Report().model_copy(update=parts), players_lapse=False))

    def _additions(self, drop: Drop) -> list[Addition]:
        ids = (f"{GAME_ID_PREFIX}{number}" for number in islice(self._ids, drop.count))
        return [
            Addition(id=id, type=drop.type, scene=drop.scene, place=drop.place, at=drop.at)
            for id in ids
        ]

    def _taken(self, take: Take) -> list[str]:
        ids = self.simulation.census.matching(take.type, take.scene, take.spawner)
        if take.share is None:
            return list(islice(ids, take.count))
        matches = list(ids)
        # Rounded up or down at random, so that a share of a few objects is right on average.
        number = int(len(matches) * take.share + self._random.random())
        return self._random.sample(matches, number)


@dataclass(frozen=True)
class Scenario:
    """All that decides how a simulation goes, but its seed."""

    rulebook: Rulebook
    start: int
    end: int
    script: Script = field(default_factory=Script)
    options: Start = field(default_factory=Start)
    instance: str = "simulation"
    focus: str | None = None  # the one spawner whose objects are counted

    def begin(self, seed: int, listener: Listener | None = None) -> Playthrough:
        options = self.options.model_copy(update={"seed": seed})
        simulation = Simulation(
            self.rulebook, self.instance, options, self.start, listener, Census(self.focus)
        )
        return Playthrough(simulation, self.script, seed)
