"""Adding, moving and retiring a spawner's copies.

A copy that sleeps until a player comes near has no state before that. One whose scene or place
has gone is retired: its objects are taken away, and its timers and counters are kept.
"""

from collections.abc import Iterator, Sequence

from spawnworker.definition.model.topics import Clearing, Life, Topic
from spawnworker.definition.revision import Saved
from spawnworker.definition.wording import show
from spawnworker.engine.changes.take_up import Edit, is_enabled, look_again, take_up
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import copies
from spawnworker.engine.rules.regions import home_of_copy
from spawnworker.engine.spawning import rosters
from spawnworker.engine.spawning.returns import recall
from spawnworker.errors import NotFound


def copy_at(context: StepContext, saved: Saved, key: str) -> LiveSpawner:
    """One that the spawner has, taken up now if it never was."""
    spawner = context.spawner((saved.id, key))
    if not spawner.state.is_copy:
        roster = rosters.roster(context, saved, spawner.shard)
        spawner.state.is_copy, spawner.state.retired = True, False
        spawner.state.paused = roster.paused_in.get(spawner.blueprint.scene, roster.paused)
        slept = spawner.blueprint.range.gates and spawner.player is None
        take_up(context, spawner, roster.taken_up_at if slept else None)
        look_again(context, spawner)
    return spawner


def has(context: StepContext, saved: Saved, key: str) -> bool:
    scene, kind = copies.scene_in(key), saved.spawner.kind_of_copy
    if kind is None or scene not in context.dependencies.scenes_of(saved):
        return False
    if kind != "place":
        return kind == (
            "scene" if key == copies.of_scene(scene) else copies.player_in(key) and "player"
        )
    blueprint = context.rulebook.blueprint(saved.id, context.version, scene)
    place = blueprint.stage.terrain.scene.places.get(copies.place_in(key) or "")
    return bool(place and blueprint.places and blueprint.places.matches(place.tags))


def named(context: StepContext, saved: Saved, label: str) -> LiveSpawner:
    """The copy that people call so: by its scene, its place or its player, or `SCENE/` that."""
    if not saved.spawner.has_copies:
        raise NotFound(f"{saved.name} has no copies.")
    scenes, (scene, _, rest) = context.dependencies.scenes_of(saved), label.partition("/")
    spell = copies.of_player if saved.spawner.kind_of_copy == "player" else copies.of_place
    keys = [spell(scenes[0], label)] if len(scenes) == 1 else []
    for key in (*keys, spell(scene, rest)) if label.isprintable() else ():
        if found := rosters.existing(context, saved, key):
            return found
        if copies.player_in(key) is None and has(context, saved, key):
            return copy_at(context, saved, key)
    raise NotFound(f"{saved.name} has no copy {show(label)} in {context.head.instance}.")


def with_copies(
    context: StepContext, chosen: Sequence[Saved], scene: str | None = None
) -> list[LiveSpawner]:
    """These spawners in the order in which they run, each followed by its copies in the scene."""
    found = []
    for spawner in context.spawners(chosen):
        found.append(spawner)
        if spawner.blueprint.has_copies:
            own = rosters.copies_of(context, spawner.blueprint.saved, scene)
            found += [context.spawner(each.ref) for each in own]
    return found


def hearing(context: StepContext, saved: Saved, topic: Topic) -> list[LiveSpawner]:
    """Those of a spawner's copies that a topic may concern."""
    scenes, scene = context.dependencies.scenes_of(saved), getattr(topic, "scene", None)
    if isinstance(topic, Life | Clearing) and topic.copy is not None:
        source = context.rulebook.revision.named.get(topic.spawner)
        if source is not None and source.spawner.kind_of_copy == saved.spawner.kind_of_copy:
            return [copy_at(context, saved, topic.copy)] if has(context, saved, topic.copy) else []
        scene = copies.scene_in(topic.copy)
    return rosters.watching(context, saved, scene if scene in scenes else None)


def pause_new(context: StepContext, saved: Saved, scene: str | None, paused: bool) -> bool:
    """Pause or resume the copies that have yet to be taken up, and say whether that is news."""
    changed = False
    for shard in context.all_shards():
        roster = rosters.roster(context, saved, shard)
        if scene is None or saved.spawner.scenes == (scene,):
            changed |= roster.paused != paused or bool(roster.paused_in)
            roster.paused, roster.paused_in = paused, {}
        else:
            changed |= roster.paused_in.get(scene, roster.paused) != paused
            roster.paused_in[scene] = paused
    return changed


def follow_save(context: StepContext, edit: Edit, version: int) -> None:
    """For a spawner that has copies, or had them. `version` is the one played until now."""
    saved, was = edit.saved, edit.was
    _note_take_up(context, saved, was)
    _hand_over(context, saved, was)
    for spawner in _settle(context, saved, version):
        edit.apply(context, spawner)
    _add_new(context, saved)


def follow_world(context: StepContext, version: int, done: set[int]) -> None:
    """From that version to the context's, for all spawners but those that are `done`."""
    for saved in context.dependencies.with_copies:
        if saved.id not in done:
            for spawner in _settle(context, saved, version):
                take_up(context, spawner)
            _add_new(context, saved)


def _note_take_up(context: StepContext, saved: Saved, was: Saved) -> None:
    state = context.peek(saved.id).state
    for shard in context.all_shards():
        roster = rosters.roster(context, saved, shard)
        if not was.spawner.has_copies:
            roster.paused = state.paused
        starts = saved.restarts if is_enabled(context, saved.spawner) else None
        if starts != roster.restarts:
            roster.taken_up_at, roster.restarts = context.clock.time, starts


def _hand_over(context: StepContext, saved: Saved, was: Saved) -> None:
    """A spawner without copies is its scene's copy, which may be retired or come back."""
    plain = context.spawner(saved.id)
    if not was.spawner.has_copies:
        _swap(context, plain, context.spawner((saved.id, copies.of_scene(was.spawner.scene))))
        plain = context.spawner(saved.id)
        recall(context, plain, context.owned(plain), "edited")
    elif not saved.spawner.has_copies:
        key = copies.of_scene(saved.spawner.scene)
        if copy := rosters.existing(context, saved, key, even_retired=True):
            copy.state.retired = False
            _swap(context, plain, copy)
        else:
            plain.state.paused = rosters.roster(context, saved, plain.shard).paused


def _swap(context: StepContext, plain: LiveSpawner, copy: LiveSpawner) -> None:
    for one, other in ((plain, copy), (copy, plain)):
        rosters.note_watching(context, one, False)
        if one.shard is not other.shard:
            recall(context, one, context.owned(one), "edited")
    owned = [(context.owned(one), other.copy) for one, other in ((plain, copy), (copy, plain))]
    for things, key in owned:
        for thing in (each for top in things for each in (top, *context.contents(top))):
            thing.copy = key if thing.spawner == plain.id else thing.copy
    states = plain.state, copy.state
    states[0].is_copy = states[0].enabled or bool(states[0].runs)
    context.replace_state(copy.ref, states[0])
    context.replace_state(plain.ref, states[1])


def _settle(context: StepContext, saved: Saved, version: int) -> Iterator[LiveSpawner]:
    """Retire or move those that have a state, and yield those that go on."""
    before = context.rulebook.revision.worlds[version]
    for found in rosters.stored(context, saved, context.all_shards()):
        spawner, key = found, found.copy or ""
        stays = has(context, saved, key)
        belongs = home_of_copy(context.world, key, context.head.shards) == spawner.shard.number
        areas = (
            (place := scene.places.get(spawner.place or "")) and place.area
            for world in (before, context.world)
            if (scene := world.scenes.get(spawner.blueprint.scene))
        )
        if not (stays and belongs) or (before is not context.world and len(set(areas)) > 1):
            recall(context, spawner, context.owned(spawner), "edited")
        if not belongs:
            rosters.note_watching(context, spawner, False)
            del context.pages.copy_page(spawner.shard, saved.id, key).copies[key]
            spawner = context.replace_state(spawner.ref, spawner.state)
        spawner.state.retired = not stays
        if stays and spawner.state.is_copy:
            yield context.spawner(spawner.ref)
        else:
            context.spawner(spawner.ref)


def _add_new(context: StepContext, saved: Saved) -> None:
    if saved.deleted or not saved.spawner.has_copies:
        return
    for scene in context.dependencies.scenes_of(saved):
        blueprint = context.rulebook.blueprint(saved.id, context.version, scene)
        if saved.spawner.for_each is None:
            keys = [copies.of_scene(scene)]
        elif blueprint.places is None:
            keys = [copies.of_player(scene, id) for id in context.players.in_scene(scene)]
        else:
            terrain = blueprint.stage.terrain
            places = terrain.tagged(blueprint.places)
            if blueprint.range.gates:
                places = []
                if players := list(context.players.in_scene(scene).values()):
                    names, index, rooms = terrain.indexed(blueprint.places)
                    places = [
                        *rooms,
                        *(names[i] for i, _ in index.within(players, blueprint.range.reach)),
                    ]
            keys = [copies.of_place(scene, place) for place in places]
        context.read_spawners((saved.id, key) for key in keys)
        for key in keys:
            copy_at(context, saved, key)
