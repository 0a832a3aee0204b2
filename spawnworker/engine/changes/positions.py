"""Taking in where players are, and waking what they have come near or left."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from spawnworker.definition.geometry import At
from spawnworker.definition.model.topics import PlayerCount
from spawnworker.engine.changes.copies import copy_at
from spawnworker.engine.context import ShardNeeded, StepContext
from spawnworker.engine.context.players import Position
from spawnworker.engine.model import copies
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.model.state import shard_of_scene
from spawnworker.engine.rules.zones import Move
from spawnworker.engine.spawning import proximity
from spawnworker.errors import TooLarge

MOST_PLAYERS = 100_000  # with a position, in one scene


def take_positions(
    context: StepContext, positions: Mapping[str, tuple[str, At]], left: Iterable[str]
) -> None:
    """`positions` holds a scene and a position by player. One who is in both has left."""
    now = context.clock.time
    new: dict[str, Position | None] = {id: Position(*at, now) for id, at in positions.items()}
    new |= dict.fromkeys(left)
    old = context.players.get(new, to_change=True)
    moves: defaultdict[str, dict[str, Move]] = defaultdict(dict)
    for id, after in new.items():
        before = old.get(id)
        if before and after and before.scene == after.scene:
            if before.at != after.at:
                moves[after.scene][id] = before.at, after.at
        else:
            if before:
                moves[before.scene][id] = before.at, None
            if after:
                moves[after.scene][id] = None, after.at
        if before or after:
            context.players.put(id, after)
    concerned = {
        ref: None for scene, own in moves.items() for ref in _concerned(context, scene, own)
    }
    entered = [scene for scene, own in moves.items() if any(None in move for move in own.values())]
    _require(context, concerned, entered)
    for scene in entered:
        _count(context, scene, moves[scene].values())
    context.read_spawners(concerned)
    for ref in concerned:
        if isinstance(ref, int):
            proximity.refresh(context, context.peek(ref))
        else:
            saved = context.rulebook.revision.spawners[ref[0]]
            proximity.refresh(context, copy_at(context, saved, ref[1]))


def _concerned(context: StepContext, scene: str, moves: Mapping[str, Move]) -> list[Ref]:
    refs = list(context.rulebook.zones(scene, context.version).crossed(list(moves.values())))
    for saved in context.dependencies.for_each_player.get(scene, ()):
        refs += [(saved.id, copies.of_player(scene, id)) for id, m in moves.items() if None in m]
    return refs


def _require(context: StepContext, refs: Iterable[Ref], scenes: Iterable[str]) -> None:
    """Ask for all the shards that it will take at once, and for no others."""
    wanted = {*map(context.home, refs), *(shard_of_scene(s, context.head.shards) for s in scenes)}
    if lacking := wanted - context.shards.keys():
        raise ShardNeeded(lacking)


def _count(context: StepContext, scene: str, moves: Iterable[Move]) -> None:
    page = context.pages.scene(scene)
    before = page.positioned
    page.positioned += sum((came is None) - (went is None) for came, went in moves)
    if page.positioned > max(before, MOST_PLAYERS):
        raise TooLarge(f"A scene has at most {MOST_PLAYERS:,} players with a position.")
    if page.positioned != before:
        context.wake(PlayerCount(scene))
