"""What a game master can do to an instance as a whole: load objects, set rates, change version."""

from collections.abc import Iterable
from dataclasses import dataclass

from spawnworker.definition import check_rule, parse_rule
from spawnworker.definition.model import ToPlayer
from spawnworker.definition.revision import Rate
from spawnworker.definition.times import spell_duration
from spawnworker.engine.changes import edits
from spawnworker.engine.changes.reports import known_scene
from spawnworker.engine.commands.base import (
    AuditNote,
    Command,
    PlacingCommand,
    all_shards,
    as_sent,
    placed_detail,
    shards_for,
)
from spawnworker.engine.context import StepContext
from spawnworker.engine.model.events import Placed
from spawnworker.engine.model.inputs import Load, Player, SetRate, Upgrade
from spawnworker.engine.model.state import Birth
from spawnworker.engine.queries.instance import InstanceView, Rates, rates_in_force, view_of
from spawnworker.engine.rules import rates
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.spawning.conditions import Occasion
from spawnworker.engine.spawning.placer import Placer
from spawnworker.errors import Invalid

# The keys of a rule that bear on positions, which are all that a second try needs.
_PLACING = ("type", "kit", "pick", "where", "scatter", "spacing", "id")


@dataclass(frozen=True)
class LoadRule(PlacingCommand):
    request: Load
    by: str | None = None

    def place(self, context: StepContext) -> None:
        self.load(context)

    def load(self, context: StepContext) -> list[str]:
        """Returns what held objects back, in words."""
        request, document = self.request, self.request.model_extra or {}
        rule, kits = parse_rule(document), context.rulebook.revision.kits
        scene = request.scene and known_scene(context, request.scene)
        if rule.keep is not None:
            raise Invalid("load takes count, not keep: no spawner owns its objects.")
        player = request.player if isinstance(request.player, Player) else None
        if problems := check_rule(rule, context.world, kits, scene, has_player=player is not None):
            raise Invalid("; ".join(problem.text for problem in problems))
        stage = context.rulebook.stage(scene or "", context.version)
        (node,) = stage.compile([rule], ToPlayer() if player else None).values()
        shard = context.pages.scene_shard(scene or "")
        head = shard.head
        head.loads += 1
        roll = dice(f"{head.seed} load {shard.number} {head.loads}")
        placer = Placer(context, shard, scene or "", occasion=Occasion(player))
        placer.maker.created_by = "manual"
        placer.maker.birth = Birth("load", self.by)
        placer.maker.asked = {"rule": {key: document[key] for key in _PLACING if key in document}}
        placer.apply(node, roll)
        return [hindrance.text for hindrance in placer.hindrances]

    def audit(self, result: Placed) -> AuditNote:
        return AuditNote("load", as_sent(self.request) | placed_detail(result))

    def shards(self, count: int) -> Iterable[int]:
        return shards_for(self.request.scene or "", count)


@dataclass(frozen=True)
class ExplainLoad(Command[list[str]]):
    """For a trial: what holds a load back."""

    command: LoadRule

    result_type = list

    def apply(self, context: StepContext) -> list[str]:
        return self.command.load(context)

    def audit(self, result: list[str]) -> None:
        return None


@dataclass(frozen=True)
class StartRate(Command[Rates]):
    request: SetRate

    result_type = Rates

    def apply(self, context: StepContext) -> Rates:
        request, now = self.request, context.clock.time
        rate = Rate(request.rate, now, now + request.length, request.scene)
        _replace_rate(context, request.scene, rate)
        return Rates(rates_in_force(context))

    def audit(self, result: Rates) -> AuditNote:
        length = spell_duration(self.request.length)
        return AuditNote("set rate", as_sent(self.request) | {"for": length})


@dataclass(frozen=True)
class EndRates(Command[Rates]):
    """With no scene it ends all of the instance's own rates, or `only` the one for all scenes."""

    scene: str | None
    only: bool = False

    result_type = Rates

    def apply(self, context: StepContext) -> Rates:
        others = [] if self.scene or self.only else [rate.scene for rate in context.head.rates]
        for scene in dict.fromkeys([self.scene, *others]):
            _replace_rate(context, scene, None)
        return Rates(rates_in_force(context))

    def audit(self, result: Rates) -> AuditNote:
        return AuditNote("clear rate", {"scene": self.scene} if self.scene else {})


@dataclass(frozen=True)
class ChangeVersion(Command[InstanceView]):
    request: Upgrade

    result_type = InstanceView

    def apply(self, context: StepContext) -> InstanceView:
        version = context.rulebook.known_version(self.request.version)
        context.play(context.rulebook, version)
        for number in all_shards(context.head.shards):
            if context.shards[number].version != version:
                edits.move_to_version(context, context.shards[number])
        return view_of(context)

    def audit(self, result: InstanceView) -> AuditNote:
        return AuditNote("upgrade", {"version": result.version})


def _replace_rate(context: StepContext, scene: str | None, new: Rate | None) -> None:
    if scene is not None and not any(rate.scene == scene for rate in context.head.rates):
        known_scene(context, scene)
    for number in all_shards(context.head.shards):
        shard = context.shards[number]
        own = rates.replaced(shard.head.rates, scene, new, context.clock.time)
        edits.change_rates(context, shard, own, shard.head.game_rates)
