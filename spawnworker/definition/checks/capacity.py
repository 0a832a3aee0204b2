"""Whether one run of each spawner fits in an instance, worked out without expanding anything."""

from spawnworker.definition.checks.sizes import Sizes
from spawnworker.definition.limits import CEILING, MOST_IN_INSTANCE
from spawnworker.definition.model import Game, OnEvent, Spawner
from spawnworker.definition.problems import Findings, Problem
from spawnworker.definition.revision import reach


def check_capacity(game: Game, findings: Findings) -> None:
    """Only for a game that has passed the other checks."""
    sizes = Sizes(game.kits, findings)
    objects = sum(sizes.objects(scene.initial) for scene in game.world.scenes.values())
    objects += sum(_most_from_one_run(spawner, sizes) for spawner in game.spawners.values())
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
    if _most_from_one_run(new, sizes) > (_most_from_one_run(old, sizes) if old else 0):
        check_capacity(game, findings)
    return findings.problems


def _most_from_one_run(spawner: Spawner, sizes: Sizes) -> int:
    """Nothing for a spawner that never runs by itself."""
    if not spawner.enabled or isinstance(spawner.when, OnEvent):
        return 0
    objects = sizes.objects(spawner.rules)
    if objects > CEILING and not any(rule.contains for rule in reach(spawner.rules, sizes.kits)):
        return CEILING
    return objects
