"""Taking in what a game server reports."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from spawnworker.definition.checks.areas import check_area
from spawnworker.definition.geometry import read_point, spell_point
from spawnworker.definition.geometry.points import on_map
from spawnworker.definition.model import Area, GeoPoint, Point
from spawnworker.definition.model.topics import (
    FactChange,
    PlayerCount,
)
from spawnworker.definition.problems import Findings
from spawnworker.definition.times import MINUTE
from spawnworker.definition.values import read_props
from spawnworker.definition.wording import unknown
from spawnworker.engine.changes.positions import take_positions
from spawnworker.engine.changes.rejections import reject
from spawnworker.engine.context import StepContext
from spawnworker.engine.context.facts import Facts
from spawnworker.engine.context.work_queue import LAPSE
from spawnworker.engine.model.events import At, Event, Moved, Receipt, Spawned, Updated
from spawnworker.engine.model.inputs import Addition, Correction, Move, Report, Update
from spawnworker.engine.model.state import MOST_TRACES, ObjectPage, Thing, Trace, scene_key
from spawnworker.engine.spawning import blocking, population, spots
from spawnworker.errors import Conflict, Invalid, TooLarge

PLAYERS_LAPSE_AFTER = 5 * MINUTE
MOST_FACTS = 10_000
MOST_FACT_BYTES = 2**20
MOST_DEPTH = 64


def take_report(context: StepContext, report: Report, *, players_lapse: bool) -> Receipt:
    if report.facts:
        for number in range(context.head.shards):
            _set_facts(context, Facts.of_instance(context.shards[number]), report.facts, None)
    for scene, facts in report.scene_facts.items():
        _set_facts(context, context.pages.facts(known_scene(context, scene)), facts, scene)
    for scene, players in report.players.items():
        set_players(context, known_scene(context, scene), players, lapses=players_lapse)
    if report.positions or report.left:
        new = {
            each.id: (known_scene(context, each.scene), known_point(context, each.at))
            for each in report.positions
        }
        take_positions(context, new, report.left)
    for scene, areas in report.blocked.items():
        known_scene(context, scene)
        for name, written in areas.items():
            if written is not None:
                _check_blocked(context, scene, name, written.area)
            blocking.change(context, scene, name, written)
    entries = _Entries(context, report)
    for addition in report.added:
        entries.add(addition)
    for update in report.updated:
        entries.update(update)
    for correction in report.corrected:
        entries.correct(correction)
    for move in report.moved:
        entries.move(move)
    for id in dict.fromkeys(report.rejected):
        if thing := entries.live(id):
            reject(context, thing, report.by)
    won = [thing for id in dict.fromkeys(report.removed) if (thing := entries.live(id))]
    population.remove(context, won, "reported", report.by)
    return Receipt([thing.id for thing in won], list(entries.gone))


def known_scene(context: StepContext, name: str) -> str:
    if name not in context.world.scenes:
        raise Invalid(_not_in_world(context, "scene", name, context.world.scenes))
    return name


def known_point(context: StepContext, point: Point) -> At:
    geo = context.world.coordinates == "geo"
    if isinstance(point, GeoPoint) != geo:
        spelling = '{"lat": 48.2, "lon": 16.37}' if geo else "[x, y] or [x, y, z]"
        raise Invalid(f"A point in this world is written {spelling}.")
    return spell_point(point)


def set_players(context: StepContext, scene: str, players: int, *, lapses: bool) -> None:
    page = context.pages.scene(scene)
    if page.players != players:
        context.wake(PlayerCount(scene))
    page.players, page.players_lapse = players, None
    if players and lapses:
        page.players_lapse = lapse = context.clock.time + PLAYERS_LAPSE_AFTER
        context.queue.add(lapse, LAPSE, scene_key(scene), context.pages.scene_shard(scene).number)


def _check_blocked(context: StepContext, scene: str, name: str, area: Area) -> None:
    findings = Findings()
    check_area(area, (), findings, geo=context.world.coordinates == "geo")
    if findings.problems:
        raise Invalid(f"blocked.{scene}.{name}: {findings.problems[0].text}")


def _set_facts(context: StepContext, facts: Facts, new: dict[str, Any], scene: str | None) -> None:
    for name in facts.update(new):
        context.wake(FactChange(scene, name))
    totals = facts.totals()
    if totals.count > MOST_FACTS or totals.size > MOST_FACT_BYTES:
        raise TooLarge(f"An instance or a scene has at most {MOST_FACTS:,} facts, of 1 MB in all.")


def _not_in_world(context: StepContext, what: str, name: str, known: Mapping[str, object]) -> str:
    return f"Version {context.version} of the world: {unknown(what, name, known)}"


def _stays(thing: Thing, move: Move, at: At) -> bool:
    """Whether the move changes no more than its height."""
    if thing.at is None or thing.parent or move.parent:
        return False
    if move.scene not in (None, thing.scene) or move.place not in (None, thing.place):
        return False
    # Most engines keep positions as 32-bit floats, and send them back rounded.
    least = 1e-7 if isinstance(at, dict) else 1e-3
    axes = zip(on_map(read_point(thing.at)), on_map(read_point(at)), strict=True)
    return all(isclose(old, new, rel_tol=2e-7, abs_tol=least) for old, new in axes)


class _Entries:
    """Applies a report's entries, and notes the ids in them that are dead or unknown."""

    def __init__(self, context: StepContext, report: Report) -> None:
        self.context = context
        self.by = report.by
        self.things = context.pages.find(report.ids())
        self.gone: dict[str, None] = {}

    def live(self, id: str) -> Thing | None:
        thing = self.things.get(id)
        if thing is None or thing.removed_at is not None:
            self.gone[id] = None
            return None
        return thing

    def add(self, addition: Addition) -> None:
        context, id = self.context, addition.id
        spec = context.world.types.get(addition.type)
        if spec is None:
            raise Invalid(_not_in_world(context, "type", addition.type, context.world.types))
        if id in self.things:
            raise Conflict(f"There is an object with the id {id} already.")
        parent = None if addition.parent is None else self.live(addition.parent)
        if addition.parent is not None and parent is None:
            self.gone[id] = None
            return
        thing = self.things[id] = Thing(id, addition.type, "", "game", context.clock.time)
        thing.mob, thing.props = spec.kind == "mob", (spec.props | addition.props) or None
        thing.traces = [Trace(context.clock.time, self.by)] if self.by else None
        self._put(thing, addition, parent)
        shard = context.pages.shard_of(id)
        shard.pages[id] = ObjectPage([thing])
        shard.live += 1
        self._publish(
            thing,
            Spawned(context.clock.stamp, population.view(thing, None, context.clock.stamp), ()),
        )

    def update(self, update: Update) -> None:
        if thing := self.live(update.id):
            laid_over = (thing.props or {}) | update.props
            props = {k: v for k, v in laid_over.items() if v is not None or k not in update.props}
            try:
                thing.props = read_props(props)
            except ValueError as error:
                raise TooLarge(f"Object {thing.id}: {error}.") from None
            self._trace(thing, Trace(self.context.clock.time, self.by, None, updated=True))
            self._publish(
                thing, Updated(self.context.clock.stamp, thing.id, props, thing.scene, thing.owner)
            )

    def correct(self, correction: Correction) -> None:
        if thing := self.live(correction.id):
            self._adjust(thing, known_point(self.context, correction.at))

    def move(self, move: Move) -> None:
        context = self.context
        thing = self.live(move.id)
        parent = None if move.parent is None else self.live(move.parent)
        if thing is None or (move.parent is not None and parent is None):
            return
        if move.at is not None and _stays(thing, move, at := known_point(context, move.at)):
            self._adjust(thing, at)
            return
        scene = parent.scene if parent else move.scene or thing.scene
        if thing.spot is not None and not (thing.mob and scene == thing.scene):
            spots.release(context, thing)
        origin, holder, inside = thing.scene, thing.parent, context.contents(thing)
        population.detach(context, [thing])
        self._put(thing, move, parent)
        thing.slot = thing.z_range = None
        if thing.packed or not thing.mob:
            for child in inside:
                if child.packed:
                    population.disown(context, [child])
            population.disown(context, [thing])
            thing.rule, thing.packed = None, False
        elif thing.spawner is not None and context.spawner(thing.whose).state.owed:
            context.wake(context.spawner(thing.whose))
        whereabouts = (thing.scene, thing.place, thing.at, thing.parent)
        self._trace(thing, Trace(context.clock.time, self.by, whereabouts))
        for each in [thing, *inside] if thing.scene != origin else [thing]:
            if each.spot is not None and each.scene != thing.scene:
                spots.release(context, each)
            if each.scene != thing.scene:
                population.count(context, each.scene, each.type, -1, inside=True)
                population.count(context, thing.scene, each.type, 1, inside=True)
            each.scene = thing.scene
            event = Moved(
                context.clock.stamp,
                each.id,
                each.scene,
                each.place,
                each.at,
                each.parent,
                owner=each.owner,
            )
            if each.scene != origin:
                event.from_scene = origin
                event.object = population.view_in(context.rulebook.revision, each)
            self._publish(each, event, holder)

    def _adjust(self, thing: Thing, at: At) -> None:
        """Change its position and nothing else."""
        clock = self.context.clock
        thing.at, thing.z_range = at, None
        self._trace(thing, Trace(clock.time, self.by, (thing.scene, thing.place, at, thing.parent)))
        self._publish(
            thing,
            Moved(
                clock.stamp, thing.id, thing.scene, thing.place, at, thing.parent, owner=thing.owner
            ),
        )

    def _publish(self, thing: Thing, event: Event, former_parent: str | None = None) -> None:
        self.context.fence(thing.id, thing.parent, former_parent)
        self.context.pages.shard_of(thing.id).events.append(event)
        self.context.fence(thing.id, thing.parent, former_parent)

    def _put(self, thing: Thing, entry: Move, parent: Thing | None) -> None:
        context = self.context
        if parent is not None:
            self._check_nesting(thing, parent)
            thing.scene = parent.scene
        elif entry.scene is not None:
            thing.scene = known_scene(context, entry.scene)
        scene = context.world.scenes.get(thing.scene)
        places = scene.places if scene else {}
        if entry.place is not None and entry.place not in places:
            raise Invalid(_not_in_world(context, "place", entry.place, places))
        thing.place = entry.place
        thing.at = None if entry.at is None else known_point(context, entry.at)
        population.attach(context, thing, parent)

    def _check_nesting(self, thing: Thing, parent: Thing) -> None:
        for _ in range(MOST_DEPTH):
            if parent is thing:
                raise Invalid(f"Object {thing.id} cannot be put inside itself.")
            if parent.parent is None:
                return
            parent = self.context.pages.find([parent.parent])[parent.parent]
        raise TooLarge(f"Objects lie at most {MOST_DEPTH} deep inside each other.")

    def _trace(self, thing: Thing, trace: Trace) -> None:
        thing.traces = [*(thing.traces or ())[1 - MOST_TRACES :], trace]
