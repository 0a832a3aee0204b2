"""Making one spawner, or one copy, follow its latest definition."""

from dataclasses import replace
from fnmatch import fnmatchcase

from spawnworker.definition.model import Spawner
from spawnworker.definition.revision import Saved, same
from spawnworker.engine.changes import deletions, reseating
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.rules.blueprint import Blueprint
from spawnworker.engine.rules.rulebook import Rulebook
from spawnworker.engine.spawning import proximity
from spawnworker.engine.spawning.schedule import first_run


class Edit:
    """What a save has changed of one spawner. It is worked out once for all of its copies."""

    def __init__(self, saved: Saved, earlier: Rulebook, version: int, same_kits: bool) -> None:
        """`earlier` and `version` are what was played until now."""
        self.saved, self.was = saved, earlier.revision.spawners.get(saved.id, saved)
        self._earlier, self._version, self._same_kits = earlier, version, same_kits
        self._bears: dict[bool, bool] = {}
        self._outdated: dict[str, set[str]] = {}

    def apply(self, context: StepContext, spawner: LiveSpawner) -> None:
        state = spawner.state
        take_up(context, spawner)
        if state.error or self._may_set_free(
            bool(state.returns) or not standby.is_scheduled(state)
        ):
            look_again(context, spawner)
        state.error = state.retry_at = None
        if state.live and self.was.spawner is not self.saved.spawner:
            reseating.replace_outdated(context, spawner, self._outdated_rules(spawner.blueprint))
        if self.saved.deleted:
            deletions.put_to_sleep(context, spawner)
        elif self.was.deleted:
            deletions.wake(context, spawner)

    def _may_set_free(self, whole_run_waits: bool) -> bool:
        """Whether it bears on what holds a spawner back. A needless try could roll other dice."""
        was, saved = self.was, self.saved

        def bearing(definition: Spawner) -> Spawner:
            rules = tuple(r for r in definition.rules if whole_run_waits or r.keep is not None)
            return replace(definition, rules=rules, notes=None, source=None, renamed_from=None)

        if was is saved or was.deleted or was.restarts != saved.restarts or not self._same_kits:
            return True
        if was.name != saved.name:
            return True  # its draws follow from its name
        if whole_run_waits not in self._bears:
            self._bears[whole_run_waits] = not same(bearing(was.spawner), bearing(saved.spawner))
        return self._bears[whole_run_waits]

    def _outdated_rules(self, blueprint: Blueprint) -> set[str]:
        if (scene := blueprint.scene) not in self._outdated:
            in_scene = scene if self.was.spawner.has_copies else None
            before = self._earlier.blueprint(self.saved.id, self._version, in_scene)
            self._outdated[scene] = reseating.outdated_rules(before, blueprint)
        return self._outdated[scene]


def take_up(context: StepContext, spawner: LiveSpawner, since: int | None = None) -> None:
    """A copy that has slept from the start is taken up as of `since`, when its spawner was."""
    state, blueprint, clock = spawner.state, spawner.blueprint, context.clock
    enabled, now = is_enabled(context, spawner.definition), clock.time
    if enabled and (not state.enabled or state.restarts != blueprint.saved.restarts):
        clock.move_to(now if since is None else since)
        standby.schedule(state, first_run(context, spawner))
        clock.move_to(now)
    state.enabled, state.restarts = enabled, blueprint.saved.restarts
    if state.seating != blueprint.seating:
        reseating.reseat(context, spawner)
        state.seating = blueprint.seating
    if state.near or state.asleep or context.dependencies.follows_players(blueprint.saved):
        standby.sleep(state, state.asleep or since is not None)
        proximity.refresh(context, spawner)


def is_enabled(context: StepContext, spawner: Spawner) -> bool:
    patterns = spawner.only_instances
    return spawner.enabled and (
        patterns is None or any(fnmatchcase(context.head.instance, glob) for glob in patterns)
    )


def look_again(context: StepContext, spawner: LiveSpawner) -> None:
    """A new spawner that is simply scheduled has nothing to look at."""
    state = spawner.state
    if state.runs or not standby.is_scheduled(state) or spawner.blueprint.otherwise == "despawn":
        context.wake(spawner)
