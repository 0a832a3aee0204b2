"""Reads and checks a whole game file, one spawner or one rule, finding all errors at once."""

from dataclasses import dataclass, field, replace

from spawnworker.definition.checks.capacity import check_capacity
from spawnworker.definition.checks.cautions import Cautions
from spawnworker.definition.checks.game import GameChecks
from spawnworker.definition.checks.idle_keys import IdleKeys
from spawnworker.definition.limits import MOST_SPAWNERS, TOO_MANY_SPAWNERS
from spawnworker.definition.model import Game, Kits, Rule, Spawner, World
from spawnworker.definition.parsing import salvage
from spawnworker.definition.problems import (
    Caution,
    Findings,
    InvalidGame,
    OversizedGame,
    Path,
    Problem,
)
from spawnworker.definition.reading import Reading, read
from spawnworker.definition.values import Json, read_name, read_text
from spawnworker.definition.wording import show
from spawnworker.memory import collector_paused

_NO_PATHS = (
    "the server opens no files: apply the game with the command line, "
    "or upload all of its files together in the console"
)


@dataclass(frozen=True)
class Checked:
    """`game` is None if there are errors. Warnings are looked for only if there are none."""

    game: Game | None
    document: Json
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Caution] = field(default_factory=list)
    oversized: bool = False
    remarks: list[Problem] = field(default_factory=list)  # what was passed over in other files

    @classmethod
    def refusing(cls, error: InvalidGame) -> "Checked":
        """For a file that could not be read."""
        return cls(None, None, error.problems, oversized=isinstance(error, OversizedGame))

    def valid(self) -> Game:
        if self.game is None:
            raise (OversizedGame if self.oversized else InvalidGame)(self.errors)
        return self.game


@collector_paused()
def load(data: bytes, source: str) -> Checked:
    """Checks a YAML or JSON file that refers to no other. Errors name `source` as the file."""
    try:
        reading = read(data, source)
    except InvalidGame as error:
        return Checked.refusing(error)
    return check_reading(reading)


def check_reading(reading: Reading) -> Checked:
    checked = check_document(reading.document)
    errors = reading.locate(checked.errors)
    return Checked(None, reading.document, errors) if errors else checked


@collector_paused()
def check_document(document: Json) -> Checked:
    findings = Findings()
    game = _read_game(document, findings)
    if game is None:
        return Checked(None, document, findings.problems)
    return check_game(game, document, findings)


@collector_paused()
def check_game(game: Game, document: Json, findings: Findings | None = None) -> Checked:
    """Checks the parts of a parsed game against each other. `findings` are those of parsing."""
    findings = findings or Findings()
    if paths := _paths_to_files(game):
        # Any other error may only follow from what those files would have added.
        return Checked(None, document, [Problem(None, None, path, _NO_PATHS) for path in paths])
    checks = GameChecks(game.world, game.kits, game.spawners, findings)
    checks.kits()
    checks.world()
    checks.caps(game.caps)
    for name, spawner in game.spawners.items():
        checks.spawner(spawner, ("spawners", name))
    if checks.met_alive:
        checks.links(game.spawners)
    if not findings.problems:
        check_capacity(game, findings)
    if findings.problems:
        return Checked(None, document, findings.problems)
    cautions = Cautions(game, checks.survey)
    idle_keys = IdleKeys(game)
    warnings = [
        warning
        for name, spawner in game.spawners.items()
        for warning in cautions.of_spawner(name, spawner) + idle_keys.of_spawner(name, spawner)
    ]
    warnings += [*cautions.of_caps(), *idle_keys.of_the_rest()]
    return Checked(game, document, warnings=warnings)


def check_spawner(name: str, document: Json, game: Game) -> Checked:
    """Checks one new or edited spawner of a valid game.

    The answer holds the game with that spawner in it, and the spawner's own document.
    The paths of its errors start with `("spawners", name)`.
    """
    findings, path = Findings(), ("spawners", name)
    spawner = _read_spawner(name, document, findings)
    if spawner is None:
        return Checked(None, document, findings.problems)
    spawners = game.spawners | {name: spawner}
    if len(spawners) > MOST_SPAWNERS:
        findings.add(path, TOO_MANY_SPAWNERS)
    checks = GameChecks(game.world, game.kits, spawners, findings)
    checks.spawner(spawner, path)
    if checks.met_alive or game.spawners.get(name, spawner).scene != spawner.scene:
        checks.links(spawners)
    if findings.problems:
        return Checked(None, document, findings.problems)
    game = replace(game, spawners=spawners)
    warnings = Cautions(game, checks.survey).of_spawner(name, spawner)
    return Checked(game, document, warnings=warnings + IdleKeys(game).of_spawner(name, spawner))


def check_rule(
    rule: Rule, world: World, kits: Kits, scene: str | None, *, has_player: bool = False
) -> list[Problem]:
    """Checks a rule that is loaded by hand. Without a scene, it is for a player."""
    findings = Findings()
    GameChecks(world, kits, None, findings).loaded_rule(rule, scene, has_player or scene is None)
    return findings.problems


def _paths_to_files(game: Game) -> list[Path]:
    scenes = [name for name, scene in game.world.scenes.items() if scene.places_from]
    paths: list[Path] = [("world", "scenes", name, "places_from") for name in scenes]
    return [("include",), *paths] if game.include else paths


def _read_game(document: Json, findings: Findings) -> Game | None:
    """As much of the game as can be read. Spawners are read one by one, so each fails alone."""
    if document is None:
        findings.add((), "the file is empty; a game needs at least its name, as in `game: meadow`")
        return None
    if not isinstance(document, dict):
        findings.add((), f"a game file is a mapping with the key 'game', not {show(document)}")
        return None
    try:
        read_text(document.get("$schema") or "")
    except ValueError as error:
        findings.add(("$schema",), str(error))
    head = {key: value for key, value in document.items() if key != "$schema"}
    written = head.get("spawners")
    if not isinstance(written, dict):
        return salvage(Game, head, (), findings)
    if len(written) > MOST_SPAWNERS:
        findings.add(("spawners",), TOO_MANY_SPAWNERS)
        return None
    game = salvage(Game, head | {"spawners": {}}, (), findings)
    spawners = {}
    for name, each in written.items():
        if findings.full:
            return None
        if spawner := _read_spawner(str(name), each, findings):
            spawners[str(name)] = spawner
    return game and replace(game, spawners=spawners)


def _read_spawner(name: str, document: Json, findings: Findings) -> Spawner | None:
    try:
        read_name(name)
    except ValueError as error:
        findings.add(("spawners", name), str(error))
    return salvage(Spawner, document, ("spawners", name), findings)
