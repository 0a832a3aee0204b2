"""Finding positions that spots, spacing, players and blocked areas allow."""

from collections.abc import Container, Iterator

from spawnworker.definition.geometry import read_point, surface
from spawnworker.definition.model import Area, Around, NearPlayers
from spawnworker.definition.times import SECOND
from spawnworker.definition.wording import listed
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.state import Thing
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.placement import FEW_OPTIONS, Ground, Option, Position, Spacing
from spawnworker.engine.rules.rolls import Roll
from spawnworker.engine.spawning import blocking, spots
from spawnworker.engine.spawning.hindrance import Awaited, Hindrance
from spawnworker.engine.spawning.near_players import RoundPlayers
from spawnworker.engine.spawning.references import meant

SPACING_TRIES = 200
# While most spots are free, drawing again is as even as listing them, and quicker.
TRIES_BEFORE_LISTING = 8
# How soon a seat that players stand in the way of is tried again.
PLAYERS_MOVE = 3 * SECOND


class Space:
    """For objects that are placed together. Nothing leaves meanwhile, so what is full stays so."""

    def __init__(self, context: StepContext, scene: str, spawner: LiveSpawner | None) -> None:
        self._context = context
        self._scene = scene
        self._spawner = spawner
        self._spacings: dict[str, Spacing] = {}
        self._full: set[object] = set()
        self._least = spawner.definition.away_from_players if spawner else None
        self._most = spawner.definition.despawn_beyond if spawner else None
        self._round_players = RoundPlayers(context, scene, spawner)
        # The keys that have ruled out a position.
        self._refused: set[str] = set()

    def find(self, node: CompiledRule, ground: Ground, roll: Roll) -> Position | None:
        # A table's entries mostly share their ground, and one search then settles it for all.
        search = node.site.key, node.mob, node.rule.scatter
        if search not in self._full:
            spacing = self._spacing(node)
            for position in self._candidates(node, ground, roll):
                if not spacing.is_crowded(position[1]) and self._allows(position):
                    return position
            self._full.add(search)
        return None

    def take(self, node: CompiledRule, position: Position) -> None:
        option, at, _ = position
        self._spacing(node).add(at)
        if option.spot is not None:
            spots.taken(self._context, self._scene).take(option.spot)
        self._round_players.add(at)

    def in_the_way(self, node: CompiledRule, ground: Ground) -> Iterator[Hindrance]:
        """After `find` has found nothing. The most telling comes last."""
        context, where, refused = self._context, node.where, self._refused
        title, soon = context.world.type_title(node.type or ""), context.clock.time + PLAYERS_MOVE
        awaits: Awaited | None = "spot" if node.on_spots else None
        if isinstance(where, Around) and not self._anchors(where):
            yield Hindrance(
                "no_location", f"{where.spawner} has no live object to put {title} round."
            )
        elif (
            isinstance(where, NearPlayers) or "despawn_beyond" in refused
        ) and not self._has_players():
            yield Hindrance("no_location", f"No player has a position to put {title} near.")
        elif refused or node.follows_something:
            if "blocked" in refused:
                text = f"Found no position for {title} outside the blocked areas."
                yield Hindrance("no_location", text, None, "unblocking", True)
            if refused != {"blocked"} or node.follows_something or awaits:
                bounds = [
                    *([f"in {where.label()}"] if where and node.follows_something else []),
                    *(["outside the blocked areas"] if "blocked" in refused else []),
                    *([f"at least {self._least:g} from every player"] if self._least else []),
                    *([f"within {self._most:g} of a player"] if self._most else []),
                ]
                text = f"Found no position for {title} {listed(bounds, 'and')}."
                moves = node.follows_something or refused != {"blocked"}
                yield Hindrance("no_location", text, soon if moves else None, awaits, True)
        elif node.rule.spacing and self._free(node, ground):
            text = f"Found no position for {title} with a spacing of {node.rule.spacing:g}."
            yield Hindrance("no_location", text, None, awaits, True)
        else:
            yield Hindrance("no_location", f"Every spot for {title} is taken.", None, awaits)

    def _has_players(self) -> bool:
        """A copy for a place or a player sleeps without them, and need not ask the scene."""
        spawner = self._spawner
        if spawner is not None and spawner.definition.for_each is not None:
            return True
        return self._context.pages.scene(self._scene).positioned > 0

    def _allows(self, position: Position) -> bool:
        (_, at, band), context, scene = position, self._context, self._scene
        if at is None:
            return True
        if self._most is not None and not self._round_players.has_one_within(at, self._most):
            self._refused.add("despawn_beyond")
        elif self._least and context.players.any_near(scene, at, self._least * (1 - 1e-9)):
            self._refused.add("away_from_players")
        elif scene in context.head.blocked_scenes and blocking.covers(context, scene, at, band):
            self._refused.add("blocked")
        else:
            return True
        return False

    def _anchors(self, where: Around) -> list[Thing]:
        context, scene = self._context, self._scene
        owners = meant(context, where.spawner, scene, self._spawner)
        things = (thing for each in owners if each.state.live for thing in context.owned(each))
        return [thing for thing in things if thing.scene == scene and not thing.loose]

    def _round_objects(self, node: CompiledRule, where: Around, roll: Roll) -> Iterator[Position]:
        """One in a room gives its room."""
        anchors, terrain = self._anchors(where), node.stage.terrain
        for _ in range(SPACING_TRIES if anchors else 0):
            anchor = anchors[int(roll() * len(anchors))]
            if anchor.at is None:
                yield Option(None, anchor.place), None, None
                continue
            at, band = surface(Area(at=read_point(anchor.at), radius=where.radius)).draw(roll)
            if terrain.holds(at):
                yield Option(None), at, band or anchor.z_range

    def _free(self, node: CompiledRule, ground: Ground) -> list[Option]:
        taken = self._taken(node)
        if isinstance(taken, spots.Holders):
            taken.read_all()
        return [option for option in ground.options if option.spot not in taken]

    def _taken(self, node: CompiledRule) -> Container[object]:
        return spots.taken(self._context, self._scene) if node.on_spots else ()

    def _candidates(self, node: CompiledRule, ground: Ground, roll: Roll) -> Iterator[Position]:
        """On free spots. Those that were rejected come after the others, the latest last."""
        if isinstance(node.where, NearPlayers):
            yield from self._round_players.in_rings(node, node.where.ring, roll)
            return
        if isinstance(node.where, Around):
            yield from self._round_objects(node, node.where, roll)
            return
        taken, has_choice = self._taken(node), len(ground.options) > 1
        rejected = spots.rejected(self._context, self._scene) if has_choice else {}
        for _ in range(TRIES_BEFORE_LISTING):
            position = ground.draw(roll)
            if position[0].spot not in taken and position[0].key not in rejected:
                yield position
        if self._most is not None:
            near = self._round_players.on_ground(ground, self._most, roll)
            yield from (position for position in near if position[0].spot not in taken)
            if len(ground.options) > FEW_OPTIONS:
                self._refused.add("despawn_beyond")
                return
        free = self._free(node, ground)
        if untried := [option for option in free if option.key not in rejected]:
            among = ground.narrowed(untried)
            for _ in range(SPACING_TRIES):
                self._context.deadline.check()
                yield among.draw(roll)
        again = {option.key: option for option in free if option.key in rejected}
        for option in (again[key] for key in rejected if key in again):
            among = ground.narrowed([option])
            for _ in range(SPACING_TRIES // len(again) + 1):
                yield among.draw(roll)

    def _spacing(self, node: CompiledRule) -> Spacing:
        site, spawner = node.site.key, self._spawner
        if site not in self._spacings:
            spacing = self._spacings[site] = Spacing(node.rule.spacing or 0)
            for thing in self._context.owned(spawner) if spawner and node.rule.spacing else ():
                of_site = f"{thing.rule}/".startswith(f"{site}/")
                if of_site and not thing.loose and thing.scene == self._scene:
                    spacing.add(thing.at)
        return self._spacings[site]
