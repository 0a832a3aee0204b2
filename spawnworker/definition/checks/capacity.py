"""Whether one run of each spawner fits in an instance, worked out without expanding anything."""

from spawnworker.definition.checks.sizes import Sizes
from spawnworker.definition.copies import needs_players, number_of_copies
from spawnworker.definition.limits import CEILING, MOST_COPIES_AWAKE, MOST_IN_INSTANCE
from spawnworker.definition.model import Game, OnEvent, Spawner
from spawnworker.definition.problems import Findings, Problem
from spawnworker.definition.revision import reach


def check_capacity(game: Game, findings: Findings) -> None:
    """Only for a game that has passed the other checks."""
    sizes = Sizes(game.kits, findings)
    objects = sum(sizes.objects(scene.initial) for scene in game.world.scenes.values())
    objects += sum(_most_from_one_run(game, spawner, sizes) for spawner in game.spawners.values())
    copies = sum(_awake(game, spawner) for spawner in game.spawners.values() if spawner.has_copies)
    if copies > MOST_COPIES_AWAKE:
        findings.add(
            ("spawners",),
            f"{copies:,} copies would be awake from the start, and the most is "
            f"{MOST_COPIES_AWAKE:,}: let them sleep with only_while: [{{player_within: ...}}]",
        )
    if objects > MOST_IN_INSTANCE:
        findings.add(
            ("spawners",),
            f"the initial rules and one run of each spawner could place {objects:,} objects, "
            f"contents included, but an instance holds at most {MOST_IN_INSTANCE:,}",
        )


def check_growth(game: Game, old: Spawner | None, new: Spawner) -> list[Problem]:
    """The same for a save of one spawner. One that places no more than before always passes."""
    findings = Findings()
    sizes = Sizes(game.kits, findings)
    before = _most_from_one_run(game, old, sizes) if old else 0
    if new.has_copies or _most_from_one_run(game, new, sizes) > before:
        check_capacity(game, findings)
    return findings.problems


def _awake(game: Game, spawner: Spawner) -> int:
    """How many of it run with no player about. One that waits for players counts once."""
    counts = spawner.has_copies and not needs_players(spawner)
    return number_of_copies(spawner, game.world) if counts else 1


def _most_from_one_run(game: Game, spawner: Spawner, sizes: Sizes) -> int:
    """Nothing for a spawner that never runs by itself."""
    if not spawner.enabled or isinstance(spawner.when, OnEvent):
        return 0
    objects = sizes.objects(spawner.rules)
    if objects > CEILING and not any(rule.contains for rule in reach(spawner.rules, sizes.kits)):
        objects = CEILING
    return objects * _awake(game, spawner)
