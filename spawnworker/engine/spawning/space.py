"""Finding positions that spots and spacing allow."""

from collections.abc import Iterator, Mapping

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import SpotKey
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Ground, Option, Position, Spacing
from spawnworker.engine.rules.rolls import Roll
from spawnworker.engine.spawning import spots

SPACING_TRIES = 200
# While most spots are free, drawing again is as even as listing them, and quicker.
TRIES_BEFORE_LISTING = 8


class Space:
    """For objects that are placed together. Nothing leaves meanwhile, so what is full stays so."""

    def __init__(self, context: StepContext, scene: str, spawner: LiveSpawner | None) -> None:
        self._context = context
        self._scene = scene
        self._spawner = spawner
        self._spacings: dict[str, Spacing] = {}
        self._full: set[object] = set()

    def find(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        # A table's entries mostly share their ground, and one search then settles it for all.
        search = node.site.key, node.mob, node.rule.scatter
        if search not in self._full:
            spacing = self._spacing(node)
            for position in self._candidates(node, ground, roll):
                if not spacing.is_crowded(position[1]):
                    return position
            self._full.add(search)
        return None

    def take(self, node: CompiledRule, position: Position) -> None:
        option, at, _ = position
        self._spacing(node).add(at)
        if option.spot is not None:
            spots.taken(self._context, self._scene)[option.spot] = 1

    def free(self, node: CompiledRule, ground: Ground) -> list[Option]:
        taken = self._taken(node)
        return [option for option in ground.options if option.spot not in taken]

    def _taken(self, node: CompiledRule) -> Mapping[SpotKey, int]:
        return spots.taken(self._context, self._scene) if node.on_spots else {}

    def _candidates(self, node: CompiledRule, ground: Ground, roll: Roll) -> Iterator[Position]:
        """On free spots. Those that were rejected come after the others, the latest last."""
        taken, rejected = self._taken(node), spots.rejected(self._context, self._scene)
        for _ in range(TRIES_BEFORE_LISTING):
            position = ground.draw(roll)
            if position[0].spot not in taken and position[0].key not in rejected:
                yield position
        free = self.free(node, ground)
        if untried := [option for option in free if option.key not in rejected]:
            among = ground.narrowed(untried)
            for _ in range(SPACING_TRIES):
                self._context.deadline.check()
                yield among.draw(roll)
        again = {option.key: option for option in free if option.key in rejected}
        for option in (again[key] for key in rejected if key in again):
            among = ground.narrowed([option])
            for _ in range(SPACING_TRIES // len(again) + 1):
                yield among.draw(roll)

    def _spacing(self, node: CompiledRule) -> Spacing:
        site, spawner = node.site.key, self._spawner
        if site not in self._spacings:
            spacing = self._spacings[site] = Spacing(node.rule.spacing or 0)
            for thing in self._context.owned(spawner) if spawner and node.rule.spacing else ():
                of_site = f"{thing.rule}/".startswith(f"{site}/")
                if of_site and not thing.loose and thing.scene == self._scene:
                    spacing.add(thing.at)
        return self._spacings[site]
