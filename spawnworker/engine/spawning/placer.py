"""Placing the objects of one run, as far as conditions, limits and space allow."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from spawnworker.definition.model import AtOrigin
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.events import CreatedBy, Given, ObjectView
from spawnworker.engine.model.state import Shard, Thing
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Ground, Occupancy, Option, Position
from spawnworker.engine.rules.rolls import Roll, dice, number, whole
from spawnworker.engine.spawning import limits, population
from spawnworker.engine.spawning.conditions import AroundScene, Occasion
from spawnworker.engine.spawning.expansion import PlannedObject, expand, pack, slot_request
from spawnworker.engine.spawning.limits import Hindrance
from spawnworker.errors import Invalid

MOST_DRAWS_FOR_A_SEAT = 50


class Placer:
    """Objects placed together in one scene: for a spawner, for its `initial` rules, or by hand."""

    created_by: CreatedBy = "spawner"
    asked: dict[str, Any] | None = None

    def __init__(
        self,
        context: StepContext,
        shard: Shard,
        scene: str,
        spawner: LiveSpawner | None = None,
        occasion: Occasion | None = None,
    ) -> None:
        self.context = context
        self.shard = shard
        self.scene = scene
        self.spawner = spawner
        self.occasion = occasion
        self.run = spawner.state.runs if spawner else 0
        self.rolled = 0
        self.placed = 0
        self.hindrances: list[Hindrance] = []
        self._occupancies: dict[str, Occupancy] = {}

    def apply(self, node: CompiledRule, roll: Roll, times: int | None = None) -> None:
        """Run a `count` rule, as many times as it rolls unless told."""
        if node.unconditional or self.applies(node):
            times = whole(node.rule.count, roll) if times is None else times
            for each, wanted in expand(node, times, roll, self):
                self.rolled += wanted
                self._place(each, [roll] * wanted, False)

    def fill_seats(self, node: CompiledRule, rolls: list[Roll]) -> int:
        """Fill seats of a `keep` rule, each by its own dice, and say how many."""
        self.rolled += len(rolls)
        if not (node.unconditional or self.applies(node)):
            return 0
        if node.type is not None:
            return self._place(node, rolls, True)
        for filled, roll in enumerate(rolls):
            if not self._fill_from_table(node, roll):
                return filled
        return len(rolls)

    def applies(self, node: CompiledRule) -> bool:
        if node.missing is not None:
            return self._hinder(lacking(self.context, node.missing))
        if node.rule.only_if:
            around = AroundScene(self.context, self.scene, self.occasion)
            finding = around.examine(node.rule.only_if)
            if finding.holds is False:
                text = around.why_not(finding)
                return self._hinder(Hindrance("condition", text, finding.changes_at))
        return True

    def has_room(self, node: CompiledRule) -> bool:
        if not self._fits(node, {node.type or "": 1}):
            return False
        # The origin may come with the next event.
        unknown = self.occasion is None and isinstance(node.where, AtOrigin)
        if node.for_player or unknown:
            return True
        ground = self._ground(node)
        if ground is None or not node.needs_room_of_its_own:
            return ground is not None
        return (
            self._find_room(node, ground, dice(f"{self.context.clock.time} {self.placed}"))
            is not None
        )

    def drew(self, table: CompiledRule, entry: CompiledRule) -> None:
        if self.spawner is not None:
            index = int(entry.key.rpartition("/")[2])
            self.shard.ledger.draws.append((self.spawner.blueprint.name, table.fingerprint, index))

    def locator(self, node: CompiledRule) -> Callable[[Roll], Position | None] | None:
        """What finds a position for one more object of the rule, unless it has no ground."""
        ground = self._ground(node)
        if ground is None:
            return None
        return partial(self._take_room, node, ground) if node.needs_room_of_its_own else ground.draw

    def _fill_from_table(self, node: CompiledRule, roll: Roll) -> bool:
        """Only once an entry's contents are rolled is it known whether its loose ones fit."""
        for _ in range(MOST_DRAWS_FOR_A_SEAT):
            entry, _ = next(expand(node, 1, roll, self), (None, 0))
            if entry is None:
                return False
            if self._place(entry, [roll], True):
                return True
        return False

    def _ground(self, node: CompiledRule) -> Ground | None:
        ground = node.fixed_ground or node.ground(
            (self.occasion and self.occasion.origin) or self.context.head.origin
        )
        if ground.options:
            return ground
        scene, title = (
            self.context.world.scene_title(self.scene),
            self.context.world.type_title(node.type or ""),
        )
        self._hinder(Hindrance("no_location", f"{scene} has no eligible place for {title}."))
        return None

    def _place(self, node: CompiledRule, rolls: list[Roll], seated: bool) -> int:
        """Place one object of a `type` rule for each of the dice, and say how many fitted."""
        if node.for_player and not (self.occasion and self.occasion.player):
            self._hinder(Hindrance("no_location", "There was no player to give it to."))
            return 0
        if not (self.scene or node.for_player):
            raise Invalid(f"{node.type} has a where of its own, so the load needs a scene.")
        if node.rule.contains:
            for placed, roll in enumerate(rolls):
                if not self._place_family(node, roll, seated):
                    return placed
            return len(rolls)
        allowed = wanted = len(rolls)
        if self.spawner is not None:
            allowed = limits.room(
                self.context, self.spawner, node.type or "", wanted, node.for_player
            )
        placed = self._make(node, rolls[:allowed], seated) if allowed else 0
        if placed == allowed < wanted:
            self._fits(node, {node.type or "": 1})
        return placed

    def _place_family(self, node: CompiledRule, roll: Roll, seated: bool) -> bool:
        loose: list[PlannedObject] = []
        contents = pack(node, roll, _Unlimited(self), loose)
        types = Counter([node.type or "", *(draft.node.type or "" for draft in loose)])
        return self._fits(node, types) and self._make(node, [roll], seated, contents, loose) > 0

    def _fits(self, node: CompiledRule, wanted: dict[str, int]) -> bool:
        if self.spawner is None:
            return True
        hindrance = limits.in_the_way(self.context, self.spawner, wanted, node.for_player)
        return hindrance is None or self._hinder(hindrance)

    def _make(
        self,
        node: CompiledRule,
        rolls: list[Roll],
        seated: bool,
        contents: Sequence[PlannedObject] = (),
        loose: Sequence[PlannedObject] = (),
    ) -> int:
        """Make objects that the limits allow. Contents come with one parent at a time."""
        if node.for_player:
            for roll in rolls:
                for draft in (PlannedObject(node, slot_request(node), contents), *loose):
                    self._give(draft, roll)
            made = len(rolls)
        else:
            locate = self.locator(node)
            things = self._create(node, rolls, locate, node.key, seated) if locate else []
            if not things:
                return 0
            population.enter(self.context, self.shard, self.spawner, things, node.spec.on_spawn)
            if contents:
                self._unpack(things[0], contents, rolls[0])
            for draft in loose:
                self._drop(draft, things[0], rolls[0])
            made = len(things)
        self.placed += made + len(loose)
        if self.spawner is not None:
            limits.charge(self.context, self.spawner.state, made + len(loose))
        return made

    def _create(
        self,
        node: CompiledRule,
        rolls: list[Roll],
        locate: Callable[[Roll], Position | None] | None = None,
        rule: str | None = None,
        seated: bool = False,
    ) -> list[Thing]:
        """An object for each of the dice, as long as there are positions. Contents need none."""
        spawner, time, heading = self.spawner, self.context.clock.time, node.rule.heading
        owner, lifetime = (spawner.id, spawner.definition.lifetime) if spawner else (None, None)
        model = Thing("", node.type or "", self.scene, self.created_by, time, owner, owner)
        model.run, model.rule, model.seated = self.run, rule, seated
        model.mob, model.props, model.approved = node.mob, node.props, node.spec.needs_approval
        model.asked = self.asked if locate else None
        things = []
        for roll in rolls:
            thing = replace(model)
            if locate is not None:
                position = locate(roll)
                if position is None:
                    break
                (_, thing.place, thing.roams, thing.spot), thing.at, thing.z_range = position
                if lifetime is not None:
                    thing.expires_at = time + whole(lifetime, roll)
            if heading is not None:
                thing.heading = number(heading, roll)
            things.append(thing)
        return things

    def _unpack(self, parent: Thing, contents: Sequence[PlannedObject], roll: Roll) -> None:
        parent.children = []
        for node, slot, inside in contents:
            (thing,) = self._create(node, [roll])
            thing.parent, thing.slot, thing.packed = parent.id, slot, True
            population.enter(self.context, self.shard, self.spawner, [thing], node.spec.on_spawn)
            parent.children.append(thing.id)
            if inside:
                self._unpack(thing, inside, roll)

    def _drop(self, draft: PlannedObject, beside: Thing, roll: Roll) -> None:
        position = (Option(None, beside.place), beside.at, beside.z_range)
        (thing,) = self._create(draft.node, [roll], lambda _: position, beside.rule)
        thing.loose = True
        population.enter(self.context, self.shard, self.spawner, [thing], draft.node.spec.on_spawn)
        if draft.contents:
            self._unpack(thing, draft.contents, roll)

    def _give(self, draft: PlannedObject, roll: Roll) -> None:
        assert self.occasion
        assert self.occasion.player
        gift = self._wrap(draft, None, roll)
        self.shard.ledger.given(self.context.clock.time, gift)
        self.shard.events.append(
            Given(self.context.clock.stamp, self.occasion.player.id, gift, gift.scene)
        )

    def _wrap(self, draft: PlannedObject, parent: str | None, roll: Roll) -> ObjectView:
        (thing,) = self._create(draft.node, [roll])
        thing.id = self.context.ids.for_gift(self.shard)
        thing.parent, thing.slot = parent, draft.slot
        view = population.view_in(self.context.rulebook.revision, thing)
        view.scene = self.scene or None
        view.contents = [self._wrap(child, thing.id, roll) for child in draft.contents]
        return view

    def _take_room(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        if position := self._find_room(node, ground, roll):
            option, at, _ = position
            self._occupancy(node).take(option.spot, at)
        return position

    def _find_room(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        occupancy = self._occupancy(node)
        position = occupancy.find(ground, roll)
        if position is None:
            title = self.context.world.type_title(node.type or "")
            text = f"Every spot for {title} is taken."
            if occupancy.free(ground):
                text = f"Found no position for {title} with a spacing of {node.rule.spacing:g}."
            self._hinder(Hindrance("no_location", text))
        return position

    def _occupancy(self, node: CompiledRule) -> Occupancy:
        site, spawner = node.site.key, self.spawner
        if site not in self._occupancies:
            occupancy = self._occupancies[site] = Occupancy(node.rule.spacing or 0)
            for thing in self.context.owned(spawner) if spawner else ():
                if not thing.loose and f"{thing.rule}/".startswith(f"{site}/"):
                    occupancy.take(thing.spot, thing.at if thing.scene == self.scene else None)
        return self._occupancies[site]

    def _hinder(self, hindrance: Hindrance) -> bool:
        if hindrance not in self.hindrances[-1:]:
            self.hindrances.append(hindrance)
        return False


class _Unlimited:
    """The sieve for contents, which count toward no limit and need no position."""

    def __init__(self, placer: Placer) -> None:
        self._placer = placer

    def applies(self, node: CompiledRule) -> bool:
        return self._placer.applies(node)

    def has_room(self, node: CompiledRule) -> bool:
        return True

    def drew(self, table: CompiledRule, entry: CompiledRule) -> None:
        self._placer.drew(table, entry)


def lacking(context: StepContext, what: str) -> Hindrance:
    return Hindrance("missing", f"Version {context.version} of the world has no {what}.")
