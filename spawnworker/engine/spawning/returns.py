"""Objects that are taken away through no loss, and come back as they were.

They keep their type, their contents and their expiry, so that nobody can draw again, refill a
chest or renew a lifetime by making them go and come. They cost no quota a second time.
"""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from spawnworker.definition.limits import CEILING
from spawnworker.engine.context import LiveSpawner, StepContext
from spawnworker.engine.model.events import Reason
from spawnworker.engine.model.state import Birth, BirthCause, Claim, Thing
from spawnworker.engine.rules.blueprint import CompiledRule, find_rule, root_of
from spawnworker.engine.rules.rolls import Roll, dice
from spawnworker.engine.spawning import cooldowns, limits, population, seats, triggers
from spawnworker.engine.spawning.maker import settle_at
from spawnworker.engine.spawning.placer import Placer
from spawnworker.engine.spawning.prospect import Prospect


def recall(
    context: StepContext, spawner: LiveSpawner, things: Sequence[Thing], reason: Reason
) -> None:
    """Remove these objects of the spawner, to come back when it next can place them."""
    for thing in things:
        node = find_rule(spawner.blueprint.rules, thing.rule or "")
        claim = claim_on(context, thing, node, "return")
        await_return(spawner, claim)
        if thing.seated and rule_for(spawner, claim) is None:
            limits.refund(context, spawner.state, thing.spawned_at)  # another takes its seat
        thing.seated = False
    # A mob may have been moved into another of them, and leaves for its own reason.
    population.remove(context, sorted(things, key=lambda thing: thing.parent is None), reason)
    del spawner.state.returns[:-CEILING]


def claim_on(
    context: StepContext, thing: Thing, node: CompiledRule | None, cause: BirthCause
) -> Claim:
    """All that it takes to bring back an object that is about to be removed."""
    family, members = [replace(thing)], {thing.id}
    for each in context.contents(thing):
        # A mob that was moved inside is still its spawner's, which would bring it back too.
        if each.parent in members and (each.packed or each.spawner is None):
            family.append(replace(each))
            members.add(each.id)
    as_ruled = node is not None and not thing.loose and thing.props == _props(node, thing)
    return Claim(Birth(cause, thing.id), (thing.asked or {}).get("origin"), family, as_ruled)


def await_return(spawner: LiveSpawner, claim: Claim) -> None:
    assert claim.family
    if claim.family[0].seated:
        seats.owe_claimed(spawner.state, root_of(claim.family[0].rule), claim)
    else:
        spawner.state.returns.append(claim)


def rule_for(spawner: LiveSpawner, claim: Claim) -> CompiledRule | None:
    """The rule that brings it back, unless an edit has changed what that places."""
    if not claim.family:
        return None
    top = claim.family[0]
    node = find_rule(spawner.blueprint.rules, top.rule or "")
    if node is None or node.for_player or node.type is None:
        return None
    return node if top.loose or node.type == top.type else None


def bring_back_unseated(placer: Placer, spawner: LiveSpawner) -> None:
    state, waiting = spawner.state, []
    key = f"{placer.context.head.seed} {spawner.title} return {state.total} {state.stalls}"
    roll = dice(f"{key} {placer.context.clock.time - placer.context.head.started_at}")
    for claim in state.returns:
        if node := rule_for(spawner, claim):
            placer.rolled += 1
            if not bring_back(placer, node, claim, roll):
                waiting.append(claim)
    state.returns = waiting


def bring_back(placer: Placer, node: CompiledRule, claim: Claim, roll: Roll) -> bool:
    """If the standing limits and space allow."""
    assert claim.family
    allowed = placer.applies(node) and placer.exists(node)
    if not (allowed and fits(placer, node, claim)):
        return False
    return put_back(placer, node, claim, roll)


def fits(prospect: Prospect, node: CompiledRule, claim: Claim) -> bool:
    assert claim.family
    top, *inside = (thing.type for thing in claim.family)
    return prospect.fits(node, {top: 1}, Counter(inside), free=True)


def put_back(placer: Placer, node: CompiledRule, claim: Claim, roll: Roll) -> bool:
    """At a new position, if there is one."""
    assert claim.family
    context, top = placer.context, claim.family[0]
    placer.origin = claim.origin
    ground = placer.ground(node)
    if ground is None:
        return False
    if not top.loose:
        position = placer.take_room(node, ground, roll)
    elif node.follows_something or placer.is_restricted:
        position = placer.find_room(node, ground, roll)
    else:
        position = ground.draw(roll)
    if position is None:
        return False
    option, top.at, top.z_range = position
    top.parent = top.slot = None
    if claim.as_ruled:
        top.props = node.props
    else:
        option = option._replace(props=None, spot=None if top.loose else option.spot)
    if top.place is not None and node.rule.heading is None:
        top.heading = None  # it was that of its place
    settle_at(top, node, option, roll)
    successors: dict[str | None, Thing] = {}
    for thing in claim.family:
        parent = successors.get(thing.parent)
        successors[thing.id] = thing
        thing.children, thing.traces, thing.moved = None, None, False
        thing.scene, thing.spawned_at, thing.birth = placer.scene, context.clock.time, claim.birth
        thing.copy = placer.spawner.copy if placer.spawner else None
        if parent is not None:
            thing.parent, thing.spawner = parent.id, top.spawner
            thing.packed, thing.seated, thing.spot = True, False, None
        spec = context.world.types.get(thing.type)
        population.enter(
            context, placer.shard, placer.spawner, [thing], spec.on_spawn if spec else ()
        )
        if parent is not None:
            context.pending.put_in(parent, thing.id)
    placer.placed += 1
    return True


def next_expiry(spawner: LiveSpawner) -> int | None:
    state = spawner.state
    seated = (claim for claims in state.claims.values() for claim in claims.values())
    times = (claim.expires_at for claim in (*state.returns, *seated))
    return min((time for time in times if time is not None), default=None)


def expire(context: StepContext, spawner: LiveSpawner) -> None:
    """Forget those whose time ran out while they were away. Each that had a seat is a loss."""
    state, now = spawner.state, context.clock.time

    def is_over(claim: Claim) -> bool:
        return claim.expires_at is not None and claim.expires_at <= now

    ending = [thing for thing in cooldowns.away(state) if (thing.expires_at or now + 1) <= now]
    state.returns = [claim for claim in state.returns if not is_over(claim)]
    for rule, claims in list(state.claims.items()):
        over = {ticket: c.family[0] for ticket, c in claims.items() if c.family and is_over(c)}
        if over:
            seats.settle_owed(state, rule, over)
            seats.vacate(context, spawner, rule, list(over.values()))
    for thing in ending:
        cooldowns.start(context, spawner, thing)
    if ending and not state.live:
        triggers.lose_last(context, spawner)


def _props(node: CompiledRule, thing: Thing) -> object:
    place = node.stage.terrain.scene.places.get(thing.place or "")
    return node.props_with(place.props) if place and place.props else node.props
