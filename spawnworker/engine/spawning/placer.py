"""Placing the objects of one run, as far as conditions, limits and space allow."""

from collections.abc import Sequence
from functools import partial

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Shard, Thing
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Ground, Position
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning import caps, limits, tables
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.expansion import PlannedObject, expand, slot_request
from spawnworker.engine.spawning.hindrance import Hindrance
from spawnworker.engine.spawning.maker import Locate, Maker
from spawnworker.engine.spawning.prospect import Prospect
from spawnworker.errors import Invalid


class Placer(Prospect):
    """Objects placed together in one scene: for a spawner, for its `initial` rules, or by hand."""

    def __init__(
        self,
        context: StepContext,
        shard: Shard,
        scene: str,
        spawner: LiveSpawner | None = None,
        occasion: Occasion | None = None,
    ) -> None:
        super().__init__(context, scene, spawner, occasion)
        self.shard = shard
        self.maker = Maker(context, shard, scene, spawner)
        if self.earlier_runs:
            self.earlier_runs -= 1  # this one has been counted
        self.rolled = 0
        self.placed = 0

    def apply(self, node: CompiledRule, roll: Roll, times: int | None = None) -> None:
        """Run a `count` rule, as many times as it rolls unless told."""
        if node.unconditional or (self.applies(node) and self.exists(node)):
            times = self.times(node, roll) if times is None else times
            for each, wanted in expand(node, times, roll, self):
                self.rolled += wanted
                self.place(each, [roll] * wanted, False)

    def fill_from_table(self, table: CompiledRule, draw_key: str, roll: Roll) -> list[Thing]:
        """Fill one seat. Its draw follows from the key, so it is the same at every try."""
        barred: set[str] = set()
        # Only once an entry's contents are rolled is it known whether its loose ones fit.
        while drawn := tables.draw(table, dice(draw_key), self, barred=barred):
            outcome, _ = drawn
            if things := self.place(outcome.entry, [roll], True):
                self.drew(outcome)
                return things
            barred.add(outcome.entry.key)
        return []

    def place(self, node: CompiledRule, rolls: list[Roll], seated: bool) -> list[Thing]:
        """Place one object of a `type` rule for each of the dice, until one does not fit."""
        self.context.deadline.check()
        if node.for_player and not (self.occasion and self.occasion.player):
            self.hinder(Hindrance("no_location", "There was no player to give it to."))
            return []
        if not (self.scene or node.for_player):
            raise Invalid(f"{node.type} has a where of its own, so the load needs a scene.")
        if node.rule.contains:
            things: list[Thing] = []
            for roll in rolls:
                if not (parent := self._place_family(node, roll, seated)):
                    break
                things += parent
            return things
        allowed = wanted = len(rolls)
        if self.spawner is not None:
            kinds = limits.QUOTAS if node.for_player else limits.EVERY
            allowed = limits.room(self.context, self.spawner, node.type or "", wanted, kinds)
            if node.type in self.context.dependencies.caps:
                allowed = caps.room(self.context, self.scene, node.type, allowed, kinds)
        things = self._make(node, rolls[:allowed], seated) if allowed else []
        if len(things) == allowed < wanted:
            self.fits(node, {node.type or "": 1})
        return things

    def take_room(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        if position := self.find_room(node, ground, roll):
            self.space.take(node, position)
        return position

    def drew(self, outcome: tables.Outcome) -> None:
        if self.spawner is not None:
            name = self.spawner.blueprint.name
            for table, entry in zip(outcome.path, outcome.path[1:], strict=False):
                self.shard.ledger.draws.append((name, table.fingerprint, entry.index))

    def _locator(self, node: CompiledRule) -> Locate | None:
        ground = self.ground(node)
        if ground is None:
            return None
        searches = node.needs_room_of_its_own or self.is_restricted
        return partial(self.take_room, node, ground) if searches else ground.draw

    def _place_family(self, node: CompiledRule, roll: Roll, seated: bool) -> list[Thing]:
        family = self.plan_family(node, roll) if self.fits(node, {node.type or "": 1}) else None
        return self._make(node, [roll], seated, family.contents, family.loose) if family else []

    def _make(
        self,
        node: CompiledRule,
        rolls: list[Roll],
        seated: bool,
        contents: Sequence[PlannedObject] = (),
        loose: Sequence[PlannedObject] = (),
    ) -> list[Thing]:
        """Make objects that the limits allow. Contents come with one parent at a time."""
        maker = self.maker
        if self.occasion and self.occasion.player and node.for_player:
            player, parent = (
                self.occasion.player.id,
                PlannedObject(node, slot_request(node), contents),
            )
            things = [maker.give(player, parent, roll) for roll in rolls]
            for planned in loose:
                maker.give(player, planned, rolls[0])
        else:
            locate = self._locator(node)
            things = maker.make(node, rolls, locate, seated, self.origin) if locate else []
            if not things:
                return []
            if contents:
                maker.fill(things[0], contents, rolls[0])
            for planned in loose:
                maker.drop(planned, things[0], rolls[0])
        made = len(things) + len(loose)
        self.placed += made
        if self.spawner is not None:
            limits.charge(self.context, self.spawner.state, made)
        return things
