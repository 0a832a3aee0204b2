"""What stands in the way of a rule. Runs, `why` and announcements all ask this."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from spawnworker.definition.model import AtOrigin
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Ground, Position
from spawnworker.engine.rules.rolls import Roll, dice, whole
from spawnworker.engine.spawning import caps, cooldowns, limits, tables
from spawnworker.engine.spawning.conditions import AroundScene, Occasion
from spawnworker.engine.spawning.expansion import PlannedObject, expand, pack
from spawnworker.engine.spawning.hindrance import Hindrance, weightiest
from spawnworker.engine.spawning.space import Space


class Family(NamedTuple):
    contents: list[PlannedObject]
    loose: list[PlannedObject]
    top_level: Counter[str]


class Prospect:
    """It changes nothing, and notes in `hindrances` what it finds in the way."""

    def __init__(
        self,
        context: StepContext,
        scene: str,
        spawner: LiveSpawner | None = None,
        occasion: Occasion | None = None,
    ) -> None:
        self.context = context
        self.scene = scene
        self.spawner = spawner
        self.occasion = occasion
        self.origin: dict[str, Any] | None = occasion.origin if occasion else None
        self.hindrances: list[Hindrance] = []
        self.earlier_runs = spawner.state.runs if spawner else 0
        self.foreseen: limits.Foreseen | None = None
        # By rule. Objects are only added meanwhile, so what is stopped stays stopped.
        self._stopped: dict[str, Hindrance] = {}

    @cached_property
    def space(self) -> Space:
        return Space(self.context, self.scene, self.spawner)

    @property
    def is_restricted(self) -> bool:
        """Whether players, or what they have built, rule out some positions."""
        spawner = self.spawner
        return self.scene in self.context.head.blocked_scenes or (
            spawner is not None and spawner.blueprint.minds_players
        )

    def applies(self, node: CompiledRule) -> bool:
        if node.rule.only_if:
            self.context.deadline.check()
            around = AroundScene(self.context, self.scene, self.occasion, self.spawner)
            finding = around.examine(node.rule.only_if)
            if finding.holds is False:
                text = around.why_not(finding)
                return self.hinder(Hindrance("condition", text, finding.changes_at))
        return True

    def is_open(self, node: CompiledRule) -> bool:
        self.context.deadline.check()
        if node.key in self._stopped:
            return self.hinder(self._stopped[node.key])
        if not self.exists(node):
            return False
        if self.has_cooled(node) and (
            node.type is None or (self.fits(node, {node.type: 1}) and self.has_room(node))
        ):
            return True
        self._stopped[node.key] = self.hindrances[-1]
        return False

    def exists(self, node: CompiledRule) -> bool:
        return node.missing is None or self.hinder(lacking(self.context, node.missing))

    def times(self, node: CompiledRule, roll: Roll) -> int:
        count, more = whole(node.rule.count, roll), node.rule.more
        if more is None:
            return count
        players = (
            self.context.pages.scene(self.scene).player_count
            if self.scene and more.per_player
            else 0
        )
        return more.added_to(count, self.earlier_runs, players)

    def drew(self, outcome: tables.Outcome) -> None:
        """Only a draw that is acted on is noted."""

    def fits(
        self,
        node: CompiledRule,
        wanted: Mapping[str, int],
        inside: Mapping[str, int] | None = None,
        *,
        free: bool = False,
    ) -> bool:
        """Whether these top-level objects fit, with those inside. `free` ones cost no quota."""
        if self.spawner is None:
            return True
        context, foreseen = self.context, self.foreseen
        kinds = limits.QUOTAS if node.for_player else limits.STANDING if free else limits.EVERY
        hindrance = limits.in_the_way(context, self.spawner, wanted, kinds, foreseen)
        if hindrance is None and context.dependencies.caps:
            together = Counter(wanted) + Counter(inside)
            change = foreseen.change if foreseen else {}
            hindrance = weightiest(caps.in_the_way(context, self.scene, together, kinds, change))
        return hindrance is None or self.hinder(hindrance)

    def has_cooled(self, node: CompiledRule) -> bool:
        if node.cooldown is None or self.spawner is None:
            return True
        hindrance = cooldowns.in_the_way(self.context, self.spawner, node)
        return hindrance is None or self.hinder(hindrance)

    def would_place(
        self, node: CompiledRule, roll: Roll, for_contents: Roll | None = None
    ) -> Counter[str]:
        """The first object that a rule would place with these dice, and its loose contents."""
        if self.applies(node) and self.exists(node):
            for each, number in expand(node, self.times(node, roll), roll, self):
                is_open = number and self.is_open(each)
                if is_open and (family := self.plan_family(each, for_contents or roll)):
                    return family.top_level
        return Counter()

    def plan_family(self, node: CompiledRule, roll: Roll) -> Family | None:
        """Roll one parent's contents. None if those that find no slot do not fit beside it."""
        loose: list[PlannedObject] = []
        contents = pack(node, roll, _ForContents(self, node), loose)
        types = Counter([node.type or "", *(planned.node.type or "" for planned in loose)])
        return Family(contents, loose, types) if not loose or self.fits(node, types) else None

    def foresee(self, change: Counter[str], spawned: int = 0) -> None:
        """Judge limits as if these objects had come or gone."""
        known = self.foreseen or limits.Foreseen(Counter(), 0)
        known.change.update(change)
        self.foreseen = limits.Foreseen(known.change, known.spawned + spawned)
        self._stopped.clear()

    def ground(self, node: CompiledRule) -> Ground | None:
        ground = node.fixed_ground or node.ground(
            self.origin or self.context.head.origin, self.spawner.place if self.spawner else None
        )
        if ground.options:
            return ground
        world = self.context.world
        scene, title = world.scene_title(self.scene), world.type_title(node.type or "")
        self.hinder(Hindrance("no_location", f"{scene} has no eligible place for {title}."))
        return None

    def find_room(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        position = self.space.find(node, ground, roll)
        if position is None:
            for hindrance in self.space.in_the_way(node, ground):
                self.hinder(hindrance)
        return position

    def hinder(self, hindrance: Hindrance) -> bool:
        if hindrance not in self.hindrances[-1:]:
            self.hindrances.append(hindrance)
        return False

    def has_room(self, node: CompiledRule) -> bool:
        # The origin may come with the next event.
        unknown = not (self.occasion or self.origin) and isinstance(node.where, AtOrigin)
        if node.for_player or unknown:
            return True
        ground = self.ground(node)
        if ground is None or not (node.needs_room_of_its_own or self.is_restricted):
            return ground is not None
        probe = dice(f"{self.context.clock.time - self.context.head.started_at} probe")
        return self.find_room(node, ground, probe) is not None


def lacking(context: StepContext, what: str) -> Hindrance:
    return Hindrance("missing", f"Version {context.version} of the world has no {what}.")


class _ForContents:
    """The sieve for one parent's contents. They need no position, and only caps count them."""

    def __init__(self, prospect: Prospect, parent: CompiledRule) -> None:
        self._prospect = prospect
        self._scopes = limits.QUOTAS if parent.for_player else limits.EVERY
        self._planned = Counter([parent.type or ""])
        self._cooling: set[str] = set()
        self.applies = prospect.applies
        self.exists = prospect.exists
        self.times = prospect.times
        self.drew = prospect.drew

    def is_open(self, node: CompiledRule) -> bool:
        prospect = self._prospect
        prospect.context.deadline.check()
        ready = (
            prospect.exists(node) and node.key not in self._cooling and prospect.has_cooled(node)
        )
        return ready and self._is_under_caps(node)

    def admits(self, node: CompiledRule) -> bool:
        if fits := self._is_under_caps(node):
            self._planned[node.type or ""] += 1
            self._cooling.update(node.cooldowns if self._prospect.spawner else ())
        return fits

    def _is_under_caps(self, node: CompiledRule) -> bool:
        prospect, context = self._prospect, self._prospect.context
        if prospect.spawner is None or node.type not in context.dependencies.caps:
            return True
        passed = caps.in_the_way(
            context, prospect.scene, {node.type: 1}, self._scopes, self._planned
        )
        hindrance = next(passed, None)
        return hindrance is None or prospect.hinder(hindrance)
