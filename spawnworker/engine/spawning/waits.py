"""Having a spawner woken when what holds it back ends."""

from collections.abc import Sequence

from spawnworker.definition.model.conditions.base import earliest
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model import standby
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.spawning import blocking, tallies
from spawnworker.engine.spawning.hindrance import Awaited, Hindrance


def until_lifted(
    context: StepContext, spawner: LiveSpawner, hindrances: Sequence[Hindrance]
) -> None:
    standby.look_again_by(spawner.state, earliest(each.ends_at for each in hindrances))
    sign_up(context, spawner, hindrances)


def sign_up(context: StepContext, spawner: LiveSpawner, hindrances: Sequence[Hindrance]) -> None:
    """Very many spawners could wait for a spot or for room, so only those that do are woken."""
    for awaited in {hindrance.awaits for hindrance in hindrances}:
        if awaited == "room in instance":
            tallies.wait_for_room(context, spawner)
        elif awaited is not None:
            waiting = _waiting_for(context, awaited, spawner.blueprint.scene)
            if spawner.ref not in waiting:
                waiting.append(spawner.ref)


def _waiting_for(context: StepContext, awaited: Awaited, scene: str) -> list[Ref]:
    if awaited == "unblocking":
        return blocking.names_in(context, scene).waiting
    page = context.pages.scene(scene)
    return page.waiting_for_spots if awaited == "spot" else page.waiting_for_room
