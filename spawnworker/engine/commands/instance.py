"""What a game master can do to an instance as a whole: load objects, set rates, change version."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from spawnworker.definition import check_rule, parse_rule
from spawnworker.definition.model import ToPlayer
from spawnworker.definition.revision import Rate
from spawnworker.definition.times import spell_duration
from spawnworker.definition.wording import unknown
from spawnworker.engine.changes import copies, edits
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
        now = context.clock.time
        rate = self.request.as_rate(now)
        _check_scope(context, rate.scene, rate.type)
        _change_rates(context, lambda own: rates.with_rate(own, rate, now))
        return Rates(rates_in_force(context))

    def audit(self, result: Rates) -> AuditNote:
        length = spell_duration(self.request.length)
        return AuditNote("set rate", as_sent(self.request) | {"for": length})


@dataclass(frozen=True)
class EndRates(Command[Rates]):
    """Ends the instance's own rates, which `rates.without` picks."""

    scene: str | None
    only: bool = False
    type: str | None = None
    start: int | None = None

    result_type = Rates

    def apply(self, context: StepContext) -> Rates:
        scene, type, now = self.scene, self.type, context.clock.time
        # A rate may outlast its scene or type.
        if all(rate.scope != (scene, type) for rate in context.head.rates):
            _check_scope(context, scene, type)
        _change_rates(
            context,
            lambda own: rates.without(own, scene, type, now, only=self.only, start=self.start),
        )
        return Rates(rates_in_force(context))

    def audit(self, result: Rates) -> AuditNote:
        scope = {"scene": self.scene, "type": self.type}
        return AuditNote("clear rate", {key: name for key, name in scope.items() if name})


@dataclass(frozen=True)
class ChangeVersion(Command[InstanceView]):
    request: Upgrade

    result_type = InstanceView

    def apply(self, context: StepContext) -> InstanceView:
        version = context.rulebook.known_version(self.request.version)
        before = context.version
        context.play(context.rulebook, version)
        if version != before:
            copies.follow_world(context, before, set())
        for number in all_shards(context.head.shards):
            if context.shards[number].version != version:
                edits.move_to_version(context, context.shards[number])
        return view_of(context)

    def audit(self, result: InstanceView) -> AuditNote:
        return AuditNote("upgrade", {"version": result.version})


def _check_scope(context: StepContext, scene: str | None, type: str | None) -> None:
    if scene is not None:
        known_scene(context, scene)
    if type is not None and type not in context.world.types:
        lacking = unknown("type", type, context.world.types)
        raise Invalid(f"Version {context.version} of the world: {lacking}")


def _change_rates(
    context: StepContext, change: Callable[[Sequence[Rate]], tuple[Rate, ...]]
) -> None:
    for number in all_shards(context.head.shards):
        shard = context.shards[number]
        edits.change_rates(context, shard, change(shard.head.rates), shard.head.game_rates)
