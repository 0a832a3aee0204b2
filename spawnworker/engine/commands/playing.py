"""Reports and events: what game servers send, and the reports that a person can make."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial

from spawnworker.engine.changes.reports import known_point, known_scene, take_report
from spawnworker.engine.commands.base import (
    AuditNote,
    Command,
    PlacingCommand,
    all_shards,
    shards_for,
)
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Placed, Receipt
from spawnworker.engine.model.inputs import GameEvent, Report
from spawnworker.engine.model.state import locate, shard_of_scene
from spawnworker.engine.spawning import runs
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
        if report.facts:
            return all_shards(count)
        entered = (entry.scene for entry in (*report.added, *report.moved) if entry.scene)
        scenes = [*report.players, *report.scene_facts, *entered]
        homes = [place[0] for id in ids if (place := locate(id, count))]
        return homes + [shard_of_scene(scene, count) for scene in scenes]

    def object_ids(self) -> Collection[str]:
        return self.report.ids()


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
        for spawner in context.spawners([s for s in listeners if scene in (None, s.spawner.scene)]):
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


def _filled(report: Report) -> dict[str, object]:
    return report.model_dump(exclude={"by"}, exclude_defaults=True, warnings=False)
