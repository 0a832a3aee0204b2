"""Making the objects that a placer has settled on."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.events import CreatedBy, Given, ObjectView
from spawnworker.engine.model.state import Birth, Shard, Thing
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import Option, Position
from spawnworker.engine.rules.rolls import Roll, number, whole
from spawnworker.engine.spawning import caps, cooldowns, population
from spawnworker.engine.spawning.expansion import PlannedObject

Locate = Callable[[Roll], Position | None]


class Maker:
    created_by: CreatedBy = "spawner"
    birth: Birth | None = None
    # What a load said about positions, in case the game rejects one.
    asked: dict[str, Any] | None = None

    def __init__(
        self, context: StepContext, shard: Shard, scene: str, spawner: LiveSpawner | None
    ) -> None:
        self._context = context
        self._shard = shard
        self._scene = scene
        self._spawner = spawner
        self.run = spawner.state.runs if spawner else 0

    def make(
        self,
        node: CompiledRule,
        rolls: list[Roll],
        locate: Locate,
        seated: bool,
        origin: dict[str, Any] | None,
    ) -> list[Thing]:
        """A top-level object for each of the dice, as long as there are positions."""
        model = self._model(node)
        model.rule, model.seated = node.key, seated
        model.asked = {"origin": origin} if origin else self.asked
        things = self._located(model, node, rolls, locate)
        if things:
            self._enter(node, things)
        return things

    def fill(self, parent: Thing, contents: Sequence[PlannedObject], roll: Roll) -> None:
        parent.children = []
        for node, slot, inside in contents:
            thing = self._inside(node, parent.id, slot, roll)
            thing.packed = True
            self._enter(node, [thing])
            parent.children.append(thing.id)
            if inside:
                self.fill(thing, inside, roll)

    def drop(self, planned: PlannedObject, beside: Thing, roll: Roll) -> None:
        """Put a child that found no slot beside its parent."""
        node, model = planned.node, self._model(planned.node)
        model.rule, model.asked, model.loose = beside.rule, beside.asked, True
        position = (Option(None, beside.place), beside.at, beside.z_range)
        things = self._located(model, node, [roll], lambda _: position)
        self._enter(node, things)
        if planned.contents:
            self.fill(things[0], planned.contents, roll)

    def give(self, player: str, planned: PlannedObject, roll: Roll) -> Thing:
        thing, gift = self._wrap(planned, None, roll)
        clock = self._context.clock
        self._shard.ledger.given(clock.time, gift)
        self._shard.events.append(Given(clock.stamp, player, gift, gift.scene))
        return thing

    def _model(self, node: CompiledRule) -> Thing:
        owner, time = self._spawner.id if self._spawner else None, self._context.clock.time
        model = Thing("", node.type or "", self._scene, self.created_by, time, owner, owner)
        model.mob, model.props, model.approved = node.mob, node.props, node.spec.needs_approval
        model.run, model.birth, model.cooldowns = self.run, self.birth, node.cooldowns or None
        if self._spawner and self._spawner.copy:
            model.copy, model.owner = self._spawner.copy, self._spawner.player
        return model

    def _located(
        self, model: Thing, node: CompiledRule, rolls: list[Roll], locate: Locate
    ) -> list[Thing]:
        lifetime = node.rule.lifetime or (
            self._spawner.definition.lifetime if self._spawner else None
        )
        if lifetime is not None and lifetime[0] == lifetime[1]:
            model.expires_at, lifetime = model.spawned_at + lifetime[0], None
        heading, things = node.rule.heading, []
        for roll in rolls:
            position = locate(roll)
            if position is None:
                break
            thing = replace(model)
            option, thing.at, thing.z_range = position
            if option.place is not None or option.spot is not None:
                settle_at(thing, node, option, roll)
            if lifetime is not None:
                thing.expires_at = thing.spawned_at + whole(lifetime, roll)
            if heading is not None:
                thing.heading = number(heading, roll)
            things.append(thing)
        return things

    def _inside(self, node: CompiledRule, parent: str | None, slot: Any, roll: Roll) -> Thing:
        thing = self._model(node)
        thing.parent, thing.slot = parent, slot
        if node.rule.heading is not None:
            thing.heading = number(node.rule.heading, roll)
        return thing

    def _wrap(
        self, planned: PlannedObject, parent: str | None, roll: Roll
    ) -> tuple[Thing, ObjectView]:
        thing = self._inside(planned.node, parent, planned.slot, roll)
        thing.id = self._context.ids.for_gift(self._shard)
        if self._spawner is not None:
            caps.charge(self._context, thing.type, 1)
            if thing.cooldowns:
                cooldowns.start(self._context, self._spawner, thing)
        view = population.view_in(self._context.rulebook.revision, thing)
        view.scene = self._scene or None
        view.contents = [self._wrap(child, thing.id, roll)[1] for child in planned.contents]
        return thing, view

    def _enter(self, node: CompiledRule, things: list[Thing]) -> None:
        population.enter(self._context, self._shard, self._spawner, things, node.spec.on_spawn)
        if self._spawner is not None:
            caps.charge(self._context, things[0].type, len(things))


def settle_at(thing: Thing, node: CompiledRule, option: Option, roll: Roll) -> None:
    """Give an object what comes with its place or spot."""
    thing.place, thing.roams, thing.spot = option.place, option.roams, option.spot
    if option.heading is not None and node.rule.heading is None:
        thing.heading = number(option.heading, roll)
    if option.props:
        thing.props = node.props_with(option.props)
