"""Filling a rule's owed seats, each with what it is owed."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from spawnworker.engine.context import LiveSpawner
from spawnworker.engine.model.state import Claim
from spawnworker.engine.rules.blueprint import CompiledRule
from spawnworker.engine.rules.rolls import dice
from spawnworker.engine.spawning import returns, seats
from spawnworker.engine.spawning.placer import Placer
from spawnworker.engine.spawning.prospect import Prospect

_UNCLAIMED = Claim()


def fill_rule(placer: Placer, spawner: LiveSpawner, node: CompiledRule) -> None:
    state, of_run = spawner.state, placer.origin
    tickets = state.owed[node.key]
    placer.rolled += len(tickets)
    if of_run is not None:
        seats.aim_owed(state, node.key, of_run)
    if node.unconditional or (placer.applies(node) and placer.exists(node)):
        seats.settle_owed(state, node.key, set(_fill(placer, spawner, node, tickets)))
    placer.origin, placer.maker.birth = of_run, None


def would_fill(
    prospect: Prospect, spawner: LiveSpawner, node: CompiledRule, ticket: int
) -> Counter[str]:
    """The top-level objects that a seat would get now, by type."""
    claim = spawner.state.claims.get(node.key, {}).get(ticket, _UNCLAIMED)
    if rule := returns.rule_for(spawner, claim):
        return would_return(prospect, rule, claim)
    draw, contents = (
        dice(f"{seats.dice_key(prospect.context, spawner, node.key, purpose)}{ticket}")
        for purpose in ("draw", spawner.state.stalls)
    )
    return prospect.would_place(node, draw, contents)


def would_return(prospect: Prospect, node: CompiledRule, claim: Claim) -> Counter[str]:
    assert claim.family
    type = claim.family[0].type
    allowed = prospect.applies(node) and prospect.exists(node)
    fits = allowed and returns.fits(prospect, node, claim) and prospect.has_room(node)
    return Counter([type] if fits else [])


def _fill(
    placer: Placer, spawner: LiveSpawner, node: CompiledRule, tickets: list[int]
) -> Iterator[int]:
    """The tickets of the seats that it fills. One that is stuck holds up no other."""
    context, claims = placer.context, spawner.state.claims.get(node.key, {})
    key = seats.dice_key(context, spawner, node.key, spawner.state.stalls)
    fresh = []
    for ticket in tickets:
        claim = claims.get(ticket, _UNCLAIMED)
        if not (claim.family and (rule := returns.rule_for(spawner, claim))):
            fresh.append((ticket, claim))
        elif returns.bring_back(placer, rule, claim, dice(f"{key}{ticket}")):
            yield ticket
    if node.type is not None and not node.rule.contains:
        for placer.origin, group in groupby(fresh, lambda seat: seat[1].origin):
            alike = list(group)
            things = placer.place(node, [dice(f"{key}{ticket}") for ticket, _ in alike], True)
            for thing, (ticket, claim) in zip(things, alike, strict=False):
                thing.birth = claim.birth
                yield ticket
        return
    draw_key = seats.dice_key(context, spawner, node.key, "draw")
    for ticket, claim in fresh:
        placer.origin, placer.maker.birth, roll = claim.origin, claim.birth, dice(f"{key}{ticket}")
        if node.type is not None:
            filled = placer.place(node, [roll], True)
        else:
            filled = placer.fill_from_table(node, f"{draw_key}{ticket}", roll)
        if filled:
            yield ticket
