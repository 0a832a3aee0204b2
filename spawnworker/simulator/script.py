"""Reading a script, and checking it against the game that each step will meet."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spawnworker.assembly import load_path
from spawnworker.assembly.folders import read_capped
from spawnworker.definition import Checked, InvalidGame, Problem
from spawnworker.definition.model import Game, OnEvent
from spawnworker.definition.parsing import salvage
from spawnworker.definition.problems import Findings
from spawnworker.definition.problems import Path as Keys
from spawnworker.definition.reading import Reading, read
from spawnworker.definition.wording import show, unknown
from spawnworker.simulator.cues import Cue

Mention = tuple[Keys, str, str | None, Collection[str]]
"""A name in a step: where it stands, what it names, the name, and the names that there are."""


@dataclass(frozen=True)
class Script:
    cues: list[Cue] = field(default_factory=list)
    games: dict[str, Checked] = field(default_factory=dict)  # the files that it applies
    warnings: list[Problem] = field(default_factory=list)
    reading: Reading | None = None

    def blame(self, index: int, text: str) -> InvalidGame:
        """An error that a step ran into."""
        problems = [Problem(None, None, (index,), text)]
        return InvalidGame(self.reading.locate(problems) if self.reading else problems)


def read_script(path: Path, game: Game) -> Script:
    """Raises InvalidGame with all of its errors, and those of the files that it applies."""
    reading, findings = read(read_capped(path), str(path), list[Cue]), Findings()
    cues = _read_cues(reading, findings)
    games: dict[str, Checked] = {}
    doubts: list[Problem] = []
    current: Game | None = game
    for index, cue in sorted(cues.items(), key=lambda entry: entry[1].after):
        if cue.apply is not None:
            try:
                if cue.apply not in games:
                    file = path.parent / cue.apply
                    games[cue.apply] = load_path(file)
                current = games[cue.apply].game
            except OSError as error:
                findings.add((index, "apply"), f"cannot read {show(cue.apply)}: {error.strerror}")
                current = None
            if current and current.name != game.name:
                findings.add((index, "apply"), f"that is the game {current.name}, not {game.name}")
        if current:
            for problem in _unknown(index, _needed(cue, current)):
                findings.add(problem.path, problem.text)
            doubts += _unknown(index, _expected(cue, current))
    errors = reading.locate(findings.problems) + [e for g in games.values() for e in g.errors]
    if errors:
        raise InvalidGame(errors)
    return Script(list(cues.values()), games, reading.locate(doubts), reading)


def _read_cues(reading: Reading, findings: Findings) -> dict[int, Cue]:
    steps = [] if reading.document is None else reading.document
    if not isinstance(steps, list):
        example = "- {after: 10m, remove: {type: coin}}"
        findings.add((), f"a script is a list of steps such as `{example}`, not {show(steps)}")
        return {}
    cues = {}
    for index, step in enumerate(steps):
        if not findings.full and (cue := salvage(Cue, step, (index,), findings)):
            cues[index] = cue
    return cues


def _unknown(index: int, mentions: Iterator[Mention]) -> Iterator[Problem]:
    for keys, what, name, known in mentions:
        if name is not None and name not in known:
            yield Problem(None, None, (index, *keys), unknown(what, name, known))


def _needed(cue: Cue, game: Game) -> Iterator[Mention]:
    scenes = game.world.scenes
    known: dict[str, Collection[str]] = {
        "type": game.world.types,
        "scene": scenes,
        "spawner": game.spawners,
    }
    for key in ("players", "scene_facts", "blocked"):
        yield from (((key, scene), "scene", scene, scenes) for scene in getattr(cue, key))
    for key in ("add", "remove", "event", "load", "rate", "wander"):
        for what, names in known.items():
            name = getattr(getattr(cue, key), what, None)
            yield (key, what), what, None if name is None else str(name), names
    for key in ("pause", "resume", "despawn", "run"):
        yield (key,), "spawner", getattr(cue, key), game.spawners
    for index, each in enumerate(cue.positions):
        yield ("positions", index, "scene"), "scene", each.scene, scenes
    yield ("repopulate",), "scene", cue.repopulate, scenes
    if cue.add and cue.add.scene in scenes:
        yield ("add", "place"), "place", cue.add.place, scenes[cue.add.scene].places


def _expected(cue: Cue, game: Game) -> Iterator[Mention]:
    """A game server may send events and facts that nothing knows, but it is likelier a slip."""
    if cue.event:
        schedules = (spawner.when for spawner in game.spawners.values())
        events = {when.name: None for when in schedules if isinstance(when, OnEvent)}
        yield ("event", "name"), "event", cue.event.name, events
    if game.world.facts is not None:
        facts = [*game.world.facts, "period"]
        yield from ((("facts", name), "fact", name, facts) for name in cue.facts)
