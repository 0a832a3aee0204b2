"""Reports and events: what game servers send, and the reports that a person can make."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spawnworker.definition.geometry import spell_point
from spawnworker.definition.revision import Saved
from spawnworker.engine.changes.positions import take_positions
from spawnworker.engine.changes.reports import known_point, known_scene, take_report
from spawnworker.engine.commands.base import (
    AuditNote,
    Command,
    PlacingCommand,
    all_shards,
    shards_for,
)
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.copies import of_player
from spawnworker.engine.model.events import Placed, Receipt
from spawnworker.engine.model.inputs import GameEvent, Player, Report
from spawnworker.engine.model.state import locate, shard_of_scene
from spawnworker.engine.rules.regions import shard_at
from spawnworker.engine.spawning import rosters, runs
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.failures import attempt


@dataclass(frozen=True)
class TakeReport(Command[Receipt]):
    report: Report
    players_lapse: bool = True

    result_type = Receipt

    def apply(self, context: StepContext) -> Receipt:
        return take_report(context, self.report, players_lapse=self.players_lapse)

    def audit(self, result: Receipt) -> AuditNote | None:
        return None

    def shards(self, count: int) -> Iterable[int]:
        report, ids = self.report, self.report.ids()
        if report.facts or report.blocked:
            return all_shards(count)
        entered = (entry.scene for entry in (*report.added, *report.moved) if entry.scene)
        scenes = [*report.players, *report.scene_facts, *entered]
        homes = [place[0] for id in ids if (place := locate(id, count))]
        homes += [shard_at(each.scene, spell_point(each.at), count) for each in report.positions]
        return homes + [shard_of_scene(scene, count) for scene in scenes]

    def object_ids(self) -> Collection[str]:
        return self.report.ids()


@dataclass(frozen=True)
class LapsePositions(Command[None]):
    """Takes away those of these players who have still not been seen since that time."""

    players: Sequence[str]
    since: int

    result_type = type(None)

    def apply(self, context: StepContext) -> None:
        known = context.players.get(self.players, to_change=True)
        take_positions(context, {}, [id for id, each in known.items() if each.seen_at < self.since])

    def audit(self, result: None) -> None:
        return None


class RemoveByHand(TakeReport):
    def audit(self, result: Receipt) -> AuditNote | None:
        return AuditNote("remove", {"removed": result.removed}) if result.removed else None


class SetFactByHand(TakeReport):
    def audit(self, result: Receipt) -> AuditNote | None:
        return AuditNote("set fact", _filled(self.report))


@dataclass(frozen=True)
class SendEvent(PlacingCommand):
    event: GameEvent

    def place(self, context: StepContext) -> None:
        event = self.event
        scene = event.scene and known_scene(context, event.scene)
        if event.origin is not None:
            known_point(context, event.origin.at)
        occasion = Occasion(event.player, event.origin.spelled() if event.origin else None)
        listeners = context.rulebook.listeners.get(event.name, [])
        chosen = [saved for saved in listeners if scene is None or saved.spawner.is_in(scene)]
        for spawner in _hearing(context, chosen, scene, event.player):
            if spawner.halted:
                continue
            if finding := runs.unmet(context, spawner, occasion):
                runs.remember_skip(context, spawner, "event", finding)
            else:
                attempt(context, spawner, partial(runs.perform, cause="event", occasion=occasion))

    def audit(self, result: Placed) -> None:
        return None

    def shards(self, count: int) -> Iterable[int]:
        return shards_for(self.event.scene, count)


def _hearing(
    context: StepContext, chosen: Sequence[Saved], scene: str | None, player: Player | None
) -> Iterator[LiveSpawner]:
    """An event that names a player is for no other player's copy."""
    context.read_spawners(saved.id for saved in chosen if not saved.spawner.has_copies)
    for saved in context.dependencies.in_order(chosen):
        if not saved.spawner.has_copies:
            yield context.spawner(saved.id)
            continue
        if player is not None and saved.spawner.for_each == "player":
            scenes = [scene] if scene else context.dependencies.scenes_of(saved)
            own = [rosters.existing(context, saved, of_player(each, player.id)) for each in scenes]
        else:
            own = list(rosters.copies_of(context, saved, scene))
        yield from (context.spawner(each.ref) for each in own if each and not each.halted)


def _filled(report: Report) -> dict[str, object]:
    return report.model_dump(exclude={"by"}, exclude_defaults=True, warnings=False)
