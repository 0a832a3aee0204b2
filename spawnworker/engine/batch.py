"""Placing the objects of one run, as far as conditions, limits and space allow."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from spawnworker.definition.model import AtOrigin
from spawnworker.engine import limits, phrases, population
from spawnworker.engine.blueprint import Node
from spawnworker.engine.conditions import Occasion, examine_all
from spawnworker.engine.events import CreatedBy, Given, ObjectView, Spawned
from spawnworker.engine.expansion import Draft, expand, pack, slot_request
from spawnworker.engine.limits import Hindrance
from spawnworker.engine.placement import Ground, Occupancy, Position
from spawnworker.engine.rolls import Roll, number, whole
from spawnworker.engine.state import Shard, Thing
from spawnworker.engine.turn import Copy, Turn


class Batch:
    """Objects placed together in one scene: for a spawner, for its `initial` rules, or by hand."""

    def __init__(
        self,
        turn: Turn,
        shard: Shard,
        scene: str,
        roll: Roll,
        copy: Copy | None = None,
        occasion: Occasion | None = None,
    ) -> None:
        self.turn = turn
        self.shard = shard
        self.scene = scene
        self.roll = roll
        self.copy = copy
        self.spawner = copy.blueprint.name if copy else None
        self.occasion = occasion
        self.created_by: CreatedBy = "spawner"
        self.run = copy.state.runs if copy else 0
        self.asked: dict[str, Any] | None = None
        self.rolled = 0
        self.placed = 0
        self.hindrances: list[Hindrance] = []
        self._occupancies: dict[str, Occupancy] = {}

    def apply(self, node: Node) -> None:
        """Run a `count` rule."""
        if self.applies(node):
            self.place(node, whole(node.rule.count, self.roll))

    def place(self, node: Node, times: int) -> None:
        for each, wanted in expand(node, times, self.roll, self):
            self.rolled += wanted
            self._place(each, wanted, seated=False)

    def fill_seat(self, node: Node) -> bool:
        return any(
            self._place(each, 1, seated=True) for each, _ in expand(node, 1, self.roll, self)
        )

    def applies(self, node: Node) -> bool:
        if node.missing is not None:
            return self.hinder(lacking(self.turn, node.missing))
        if node.rule.only_if:
            finding = examine_all(self.turn, self.scene, node.rule.only_if, self.occasion)
            if finding.holds is False:
                text = phrases.unmet(self.turn, self.scene, finding)
                return self.hinder(Hindrance("condition", text, finding.changes_at))
        return True

    def has_room(self, node: Node) -> bool:
        if not self._fits(node, {node.type or "": 1}):
            return False
        # The origin may come with the next event.
        unknown = self.occasion is None and isinstance(node.where, AtOrigin)
        if node.for_player or unknown or self.ground(node).options:
            return True
        return self._lacks_ground(node)

    def hinder(self, hindrance: Hindrance) -> bool:
        if hindrance not in self.hindrances[-8:]:
            self.hindrances.append(hindrance)
        return False

    def ground(self, node: Node) -> Ground:
        return node.ground((self.occasion and self.occasion.origin) or self.turn.head.origin)

    def locate(self, node: Node, ground: Ground) -> Position | None:
        """A position for one more object of the rule."""
        if not ground.options:
            self._lacks_ground(node)
            return None
        if not node.needs_room_of_its_own:
            return ground.draw(self.roll)
        occupancy = self._occupancy(node)
        position = occupancy.find(ground, self.roll)
        if position is None:
            title = self.turn.type_title(node.type or "")
            text = f"Every spot for {title} is taken."
            if occupancy.free(ground):
                text = f"Found no position for {title} with a spacing of {node.rule.spacing:g}."
            self.hinder(Hindrance("no_location", text))
        return position

    def enter(self, thing: Thing, on_spawn: tuple[str, ...]) -> None:
        """Put a new object into the world. Its scene's count is the caller's to change."""
        turn, shard, copy = self.turn, self.shard, self.copy
        page = turn.shelve(shard, thing)
        if copy is not None and not thing.packed:
            population.hold(turn, copy, page, 1)
        shard.live += 1
        shard.spawned += 1
        view = population.view(thing, self.spawner, turn.stamp)
        shard.events.append(Spawned(turn.stamp, view, on_spawn))

    def _place(self, node: Node, wanted: int, *, seated: bool) -> int:
        if node.for_player and not (self.occasion and self.occasion.player):
            self.hinder(Hindrance("no_location", "There was no player to give it to."))
            return 0
        if node.rule.contains:
            placed = 0
            while placed < wanted and self._place_family(node, seated):
                placed += 1
            return placed
        type, allowed = node.type or "", wanted
        if self.copy is not None:
            allowed = limits.room(self.turn, self.copy, type, wanted, given=node.for_player)
        placed = self._make(node, allowed, seated, (), ())
        if placed == allowed < wanted:
            self._fits(node, {type: 1})
        return placed

    def _place_family(self, node: Node, seated: bool) -> bool:
        loose: list[Draft] = []
        contents = pack(node, self.roll, _Unlimited(self), loose)
        types = Counter([node.type or "", *(draft.node.type or "" for draft in loose)])
        return self._fits(node, types) and bool(self._make(node, 1, seated, contents, loose))

    def _fits(self, node: Node, wanted: dict[str, int]) -> bool:
        if self.copy is None:
            return True
        hindrance = limits.in_the_way(self.turn, self.copy, wanted, given=node.for_player)
        return hindrance is None or self.hinder(hindrance)

    def _make(
        self,
        node: Node,
        times: int,
        seated: bool,
        contents: Sequence[Draft],
        loose: Sequence[Draft],
    ) -> int:
        if node.for_player:
            for draft in [*[Draft(node, slot_request(node), contents)] * times, *loose]:
                self._give(draft)
            self._account(times + len(loose))
            return times
        ground, made = self.ground(node), 0
        while made < times and (position := self.locate(node, ground)):
            thing = self._create(node, node.key, position)
            thing.seated = seated
            self.enter(thing, node.spec.on_spawn)
            made += 1
            if contents:
                self._unpack(thing, contents)
            for draft in loose:
                self._drop(draft, node, position)
        if made:
            population.count(self.turn, self.scene, node.type or "", made)
            self._account(made + len(loose))
        return made

    def _create(self, node: Node, rule: str | None, position: Position | None) -> Thing:
        copy, time = self.copy, self.turn.time
        thing = Thing("", node.type or "", self.scene, self.created_by, time)
        if copy is not None:
            thing.spawner = thing.placed_by = copy.id
        thing.run, thing.rule, thing.mob, thing.props = self.run, rule, node.mob, node.props
        thing.approved = node.spec.needs_approval
        if node.rule.heading is not None:
            thing.heading = number(node.rule.heading, self.roll)
        if position is not None:
            (_, thing.place, thing.roams, thing.spot), thing.at, thing.z_range = position
            thing.asked = self.asked
            lifetime = copy and copy.blueprint.spawner.lifetime
            if lifetime:
                thing.expires_at = time + whole(lifetime, self.roll)
        return thing

    def _unpack(self, parent: Thing, contents: Sequence[Draft]) -> None:
        parent.children = []
        for node, slot, inside in contents:
            thing = self._create(node, None, None)
            thing.parent, thing.slot, thing.packed = parent.id, slot, True
            self.enter(thing, node.spec.on_spawn)
            parent.children.append(thing.id)
            if inside:
                self._unpack(thing, inside)

    def _drop(self, draft: Draft, beside: Node, position: Position) -> None:
        thing = self._create(draft.node, beside.key, position)
        thing.loose, thing.roams, thing.spot = True, None, None
        self.enter(thing, draft.node.spec.on_spawn)
        population.count(self.turn, self.scene, thing.type, 1)
        if draft.contents:
            self._unpack(thing, draft.contents)

    def _give(self, draft: Draft) -> None:
        assert self.occasion
        assert self.occasion.player
        gift = self._wrap(draft, None)
        self.shard.events.append(
            Given(self.turn.stamp, self.occasion.player.id, gift, self.scene or None)
        )

    def _wrap(self, draft: Draft, parent: str | None) -> ObjectView:
        thing, head = self._create(draft.node, None, None), self.shard.head
        head.gifts_made += 1
        thing.id = f"{self.turn.salt}p{self.shard.number:02x}{head.gifts_made:x}"
        thing.parent, thing.slot = parent, draft.slot
        view = population.view(thing, self.spawner, self.turn.stamp)
        view.scene = self.scene or None
        view.contents = [self._wrap(child, thing.id) for child in draft.contents]
        return view

    def _account(self, placed: int) -> None:
        self.placed += placed
        if self.copy is not None:
            limits.charge(self.turn, self.copy.state, placed)

    def _occupancy(self, node: Node) -> Occupancy:
        site, copy = node.site.key, self.copy
        if site not in self._occupancies:
            owned = self.turn.owned(copy.id, copy.state, copy.shard) if copy else []
            own = (t for t in owned if not t.loose and f"{t.rule}/".startswith(f"{site}/"))
            self._occupancies[site] = Occupancy(node.rule.spacing or 0, own)
        return self._occupancies[site]

    def _lacks_ground(self, node: Node) -> bool:
        scene, title = self.turn.scene_title(self.scene), self.turn.type_title(node.type or "")
        return self.hinder(Hindrance("no_location", f"{scene} has no eligible place for {title}."))


class _Unlimited:
    """The sieve for contents, which count toward no limit and need no position."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def applies(self, node: Node) -> bool:
        return self._batch.applies(node)

    def has_room(self, node: Node) -> bool:
        return True


def lacking(turn: Turn, what: str) -> Hindrance:
    return Hindrance("missing", f"Version {turn.version} of the world has no {what}.")
