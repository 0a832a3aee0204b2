"""Judges a journal. Like the replay, it imports nothing of the product and asks no server."""

from collections import Counter
from typing import NamedTuple

from tests.chaos import game
from tests.chaos.journal import Page
from tests.chaos.replay import Replay


class Finding(NamedTuple):
    promise: str
    where: str
    how: str


class Verdict(NamedTuple):
    findings: list[Finding]
    evidence: Counter  # how much there was to judge


def check(journal):
    findings = [Finding("every answer is right", "API", how) for how in journal.wrong_answers]
    finished = journal.final_boars is not None
    if finished:
        findings += [Finding(promise, game.GAME, how) for promise, how in _saves(journal)]
        findings += [Finding("caps are exact", game.GAME, how) for how in _caps(journal)]
    findings += [Finding("idle instances stop", name, "it runs on") for name in journal.lingering]
    findings += [
        Finding("counts are exact", each.of, f"{each.told}, but {each.in_feed} in the feed")
        for each in journal.counts
        if each.told != each.in_feed
    ]
    evidence = Counter({"statistics and counts compared with the feed": len(journal.counts)})
    evidence["objects under a cap over all instances"] = sum(
        len(journal.spawned.get(type, ())) for type in ("prize", "medal")
    )
    for name, instance in journal.instances.items():
        replay = Replay(journal, instance).run()
        found = replay.findings
        if finished:  # or calls may still be on their way
            found += _removals(journal, instance, replay)
            found += _loads(journal, instance, replay)
            found += _seats(journal, instance)
        findings += [Finding(promise, name, how) for promise, how in found]
        pages = [each for each in instance.readings if isinstance(each, Page)]
        winners = {id for report in instance.reports for id in report.removed}
        evidence += {
            "feed events": sum(len(page.events) for page in pages),
            "snapshots compared with the feed": replay.compared,
            "cursors refused": sum(page.error == "stale" for page in pages),
            "removals won": len(winners),
            "removals contested": len(winners & {id for r in instance.reports for id in r.gone}),
            "objects loaded by hand": len({load.ticket for load in instance.loads}),
        }
    return Verdict(findings, evidence)


def _removals(journal, instance, replay):
    promise = "one winner per removal"
    claimed = {id for report in instance.reports for id in report.removed}
    standing = (report for report in instance.reports if journal.stands(report.span))
    for id, winners in Counter(id for report in standing for id in report.removed).items():
        if winners > 1:
            yield promise, f"{id} was won {winners} times"
        if replay.removals.get(id, "reported") not in ("reported", "parent"):
            yield promise, f"{id} was won, but the feed has it as {replay.removals[id]}"
    for id, reason in replay.removals.items():
        if reason == "reported" and id not in claimed:
            yield promise, f"{id} was reported, and nobody won"


def _loads(journal, instance, replay):
    for load in instance.loads:
        if len(load.ids) > 1 or replay.tickets[load.ticket] > 1:
            yield "nothing doubled", f"the load of {load.ids} placed several"
        if journal.stands(load.span) and not replay.seen.intersection(load.ids):
            yield "nothing lost", f"the load of {load.ids} was answered, and never seen"


def _seats(journal, instance):
    """Once the bots have left and the timers have run out, every seat holds an object."""
    live = Counter(thing.type for thing in instance.final.objects)
    for type, keep in (("wolf", game.WOLVES), ("boar", journal.final_boars)):
        seats = instance.seats[type]
        counted = [seats[state] for state in ("keep", "live", "timed", "owed", "empty")]
        if counted != [keep, keep, 0, 0, 0] or live[type] != keep:
            yield "seats add up", f"{live[type]} of {keep} {type} are live, with seats {seats}"
    wanted = {"crow": game.COPIES["crow"]}
    # The last jump of the clock may have made earlier positions lapse.
    recent = instance.final.span.start - 60
    if any(
        each.had_positions and each.span.start > recent and journal.stands(each.span)
        for each in instance.reports
    ):
        wanted |= {"pet": len(game.PLAYERS), "moth": game.MOTHS}
        if journal.saves[0].prizes:  # an instance from before an upgrade has no camps
            wanted["guard"] = game.CAMPS
    for type, keep in wanted.items():
        if live[type] != keep:
            yield "seats add up", f"{live[type]} of {keep} {type} are live in the end"


def _saves(journal):
    possible = set()
    for save in journal.saves:
        possible = {save.boars} if journal.stands(save.span) else {save.boars, *possible}
    if journal.final_boars not in possible:
        yield "nothing lost", f"the last save is gone: it keeps {journal.final_boars} boars"


def _caps(journal):
    """More are always wanted than a cap over the game allows, so it must be met exactly."""
    prizes = sorted(journal.spawned.get("prize", ()))
    if len(prizes) != journal.final_prizes:
        yield f"{len(prizes)} prizes were placed, of {journal.final_prizes}"
    for number, time in enumerate(prizes, 1):
        saved = (save.prizes for save in journal.saves if save.span.start <= time.timestamp() + 1)
        if number > max(saved, default=0):
            yield f"prize {number} came before a save allowed it"
    medals, wanted = (
        Counter(time.date() for time in journal.spawned.get(type, ()))
        for type in ("medal", "ribbon")
    )
    for day in medals | wanted:
        if medals[day] != min(wanted[day], game.MEDALS_PER_DAY):
            yield f"{medals[day]} medals on {day}, when {wanted[day]} were wanted"
