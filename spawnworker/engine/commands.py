"""Events, and what a game master can do to a running instance."""

from collections.abc import Sequence
from math import inf

from spawnworker.definition import check_rule, parse_rule
from spawnworker.definition.model import ToPlayer
from spawnworker.definition.revision import Rate, Saved
from spawnworker.definition.wording import unknown
from spawnworker.engine import edits, population, rates, runs, seats
from spawnworker.engine.batch import Batch
from spawnworker.engine.conditions import Occasion
from spawnworker.engine.inputs import GameEvent, Load, Player, Selection, SetRate
from spawnworker.engine.reports import known_point, known_scene
from spawnworker.engine.rolls import dice
from spawnworker.engine.rulebook import Rulebook
from spawnworker.engine.turn import Copy, Turn
from spawnworker.errors import Invalid, NotFound

NEXT_RUN = "run"
# The keys of a rule that bear on positions, which are all that a second try needs.
_PLACING = ("type", "kit", "pick", "where", "scatter", "spacing", "id")


def send_event(turn: Turn, event: GameEvent) -> None:
    scene = event.scene and known_scene(turn, event.scene)
    if event.origin is not None:
        known_point(turn, event.origin.at)
    occasion = Occasion(event.player, event.origin.spelled() if event.origin else None)
    listeners = turn.rulebook.listeners.get(event.name, [])
    for copy in turn.copies([s for s in listeners if scene in (None, s.spawner.scene)]):
        turn.stirred[copy.id] = copy
        if copy.halted:
            continue
        if finding := runs.unmet(turn, copy, occasion):
            runs.remember_skip(turn, copy, "event", finding)
        else:
            runs.perform(turn, copy, "event", occasion)


def run(turn: Turn, spawners: Sequence[Saved]) -> None:
    for copy in turn.copies(spawners):
        if _owe_every_seat(turn, copy):
            runs.perform(turn, copy, "command", Occasion())


def repopulate(turn: Turn, scene: str) -> None:
    if scene not in turn.world.scenes:
        raise NotFound(f"{turn.head.instance}: {unknown('scene', scene, turn.world.scenes)}")
    for copy in turn.copies(turn.rulebook.select(scene)):
        if copy.blueprint.seats and _owe_every_seat(turn, copy) and copy.state.owed:
            copy.state.runs += 1
            runs.fill(turn, copy, "command")


def despawn(turn: Turn, spawners: Sequence[Saved], by: str | None) -> int:
    """Remove their objects, each as a loss, and say how many there were."""
    owned = [turn.owned(copy.id, copy.state, copy.shard) for copy in turn.copies(spawners)]
    for things in owned:
        population.remove(turn, things, "despawned", by)
    return sum(map(len, owned))


def set_paused(turn: Turn, spawners: Sequence[Saved], paused: bool) -> list[str]:
    """Returns the names of those that this changed."""
    copies = [copy for copy in turn.copies(spawners) if copy.state.paused != paused]
    for copy in copies:
        copy.state.paused = paused
        edits.look_again(turn, copy)
    return [copy.blueprint.name for copy in copies]


def select(rulebook: Rulebook, selection: Selection) -> list[Saved]:
    revision = rulebook.revision
    world = revision.worlds[revision.version]
    for what, name, known in (
        ("scene", selection.scene, world.scenes),
        ("type", selection.type, world.types),
    ):
        if name is not None and name not in known:
            raise Invalid(f"{revision.name}: {unknown(what, name, known)}")
    chosen = rulebook.select(selection.scene, selection.type)
    if selection.spawners is None:
        return chosen
    named = {rulebook.named(name).id for name in selection.spawners}
    return [saved for saved in chosen if saved.id in named]


def load(turn: Turn, request: Load) -> None:
    document = request.model_extra or {}
    rule, kits = parse_rule(document), turn.rulebook.revision.kits
    scene = request.scene and known_scene(turn, request.scene)
    if rule.keep is not None:
        raise Invalid("load takes count, not keep: no spawner owns its objects.")
    player = request.player if isinstance(request.player, Player) else None
    if problems := check_rule(rule, turn.world, kits, scene, has_player=player is not None):
        raise Invalid("; ".join(problem.text for problem in problems))
    stage = turn.rulebook.stage(scene or "", turn.version)
    (node,) = stage.compile([rule], ToPlayer() if player else None).values()
    shard = turn.scene_shard(scene or "")
    head = shard.head
    head.loads += 1
    roll = dice(f"{head.seed} load {shard.number} {head.loads}")
    batch = Batch(turn, shard, scene or "", occasion=Occasion(player))
    batch.created_by = "manual"
    batch.asked = {"rule": {key: document[key] for key in _PLACING if key in document}}
    batch.apply(node, roll)


def move_timer(turn: Turn, saved: Saved, timer_id: str, due: int) -> int:
    """Returns the timer's new end, which is never in the past."""
    copy, due = turn.copy(saved.id), max(due, turn.time)
    state = copy.state
    timer = next((timer for timer in state.timers if timer.id == timer_id), None)
    if timer is not None:
        state.timers.remove(timer)
        timer.due, timer.announced = due, False
        seats.start_timer(state, timer)
    elif timer_id == NEXT_RUN and state.next_run is not None:
        state.next_run, state.waiting, state.resting = due, False, False
    else:
        raise NotFound(f"{saved.name} has no running timer {timer_id}: it may have ended.")
    turn.stirred[copy.id] = copy
    return due


def set_rate(turn: Turn, scene: str | None, request: SetRate | None) -> None:
    """Set the instance's own rate for a scene or for all, or clear it."""
    if scene is not None and not any(rate.scene == scene for rate in turn.head.rates):
        known_scene(turn, scene)
    new = Rate(request.rate, turn.time, turn.time + request.length, scene) if request else None
    for number in range(turn.head.shards):
        shard = turn.shards[number]
        own = rates.replaced(shard.head.rates, scene, new, turn.time)
        edits.change_rates(turn, shard, own, shard.head.game_rates)


def upgrade(turn: Turn, version: int) -> None:
    turn.play(turn.rulebook, version)
    for number in range(turn.head.shards):
        if turn.shards[number].version != version:
            edits.move_to_version(turn, turn.shards[number])


def _owe_every_seat(turn: Turn, copy: Copy) -> bool:
    if copy.halted or runs.unmet(turn, copy):
        return False
    seats.end_timers(copy.state, inf)
    seats.owe_empty(copy.state)
    turn.stirred[copy.id] = copy
    return True
