"""Each check can fail: a real journal, spoiled in one way, breaks the matching promise."""

import copy
from datetime import timedelta

import pytest
from msgspec import structs

from tests.chaos import game
from tests.chaos.checker import check
from tests.chaos.journal import Event, Load, Page, Report, Thing


class Ending:
    """Writes on at the end of an instance's journal."""

    def __init__(self, journal):
        self.journal, self.instance = journal, journal.instances["i0"]
        self.span = self.instance.final.span._replace(start=self.instance.final.span.end + 1)
        self.wolf = self.final("wolf")
        pages = (each for each in self.instance.readings if isinstance(each, Page))
        self.events = [event for page in pages for event in page.events]
        self.time = max(event.time for event in self.events)

    def final(self, type):
        return next(thing for thing in self.instance.final.objects if thing.type == type)

    def feed(self, *events):
        self.instance.readings.append(Page(self.span, list(events), "later"))

    def spawn(self, type, count=1, **more):
        things = [Thing(f"new{n}", type, game.SCENES[0], **more) for n in range(count)]
        self.feed(*(Event("spawned", self.time, object=thing) for thing in things))

    def remove_wolf(self, reason="reported"):
        self.feed(Event("removed", self.time, self.wolf.id, reason=reason))

    def win_wolf(self):
        self.instance.reports.append(Report(self.span._replace(end=0), [self.wolf.id], []))


def repeat_an_event(ending):
    ending.feed(next(event for event in ending.events if event.kind == "spawned"))


def repeat_a_run(ending):
    last = [e for e in ending.events if e.object and e.object.type == "beat"][-1]
    ending.feed(structs.replace(last, object=structs.replace(last.object, id="new")))


def skip_a_run(ending):
    last = [e for e in ending.events if e.object and e.object.type == "beat"][-1]
    later = last.time + timedelta(seconds=2 * game.BEAT_SECONDS)
    ending.feed(Event("spawned", later, object=structs.replace(last.object, id="new")))


def drop_an_object_from_snapshots(ending):
    for reading in ending.instance.readings:
        if not isinstance(reading, Page) and not reading.followed:
            reading.objects.pop()
    ending.instance.readings.append(Page(ending.span, [], ending.instance.final.cursor))


def refuse_a_cursor(ending):
    ending.feed()
    ending.instance.readings.append(Page(ending.span, error="stale"))


def lose_a_removal(ending):
    ending.win_wolf()
    ending.feed()


def win_twice(ending):
    ending.win_wolf()
    ending.win_wolf()


def respawn_early(ending):
    ending.remove_wolf("despawned")
    ending.spawn("wolf")


def load_twice(ending):
    ending.spawn("chest", 2, props={"ticket": "once"})
    ending.instance.loads.append(Load(ending.span, "once", ["new0"]))


def despawn_a_crow(ending):
    ending.feed(Event("removed", ending.time, ending.final("crow").id, reason="despawned"))


def spawn_in_the_blocked_area(ending):
    ending.feed(Event("spawned", ending.time, object=Thing("new", "gem", "east", at=[5, 0])))


def lose_a_seat(ending):
    ending.instance.seats["wolf"]["live"] -= 1


def lose_a_save(ending):
    ending.journal.saves.append(structs.replace(ending.journal.saves[0], span=ending.span, boars=0))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (repeat_an_event, "is used twice"),
        (repeat_an_event, "ran backwards"),
        (repeat_a_run, "second of its interval"),
        (skip_a_run, "is missing"),
        (drop_an_object_from_snapshots, "snapshot and feed differ"),
        (refuse_a_cursor, "stale with no restore"),
        (lambda e: e.instance.readings.append(Page(e.span, error="stopped")), "was stopped"),
        (lambda e: e.journal.lingering.append("abandoned"), "runs on"),
        (lambda e: setattr(e.journal.counts[0], "told", -1), "in the feed"),
        (lambda e: e.journal.spawned["prize"].pop(), "prizes were placed"),
        (lambda e: e.journal.spawned["prize"].append(e.time - timedelta(1)), "before a save"),
        (lambda e: e.journal.spawned["medal"].append(e.time), "medals on"),
        (lambda e: e.spawn("key", game.KEYS_IN_INSTANCE + 1), "of key"),
        (lambda e: e.spawn("rat", game.PACK + 1), "of rat"),
        (lambda e: e.spawn("pet", 2, owner=game.PLAYERS[0]), "pets belong to"),
        (spawn_in_the_blocked_area, "in the blocked area"),
        (despawn_a_crow, "though nobody left"),
        (lambda e: e.instance.final.objects.remove(e.final("crow")), "crow are live in the end"),
        (lose_a_removal, "was gone, and is live"),
        (win_twice, "won 2 times"),
        (Ending.remove_wolf, "nobody won"),
        (respawn_early, "timer was running"),
        (load_twice, "placed several"),
        (lose_a_seat, "with seats"),
        (lose_a_save, "last save is gone"),
        (lambda e: e.instance.loads.append(Load(e.span, "lost", ["new0"])), "never seen"),
        (lambda e: e.spawn("bone", parent="nobody"), "before its parent"),
        (lambda e: e.spawn("coin", game.COINS_IN_SCENE + 1), "of coin"),
        (lambda e: e.spawn("gem", game.GEMS_IN_INSTANCE + 1), "of gem"),
        (lambda e: e.spawn("relic", game.RELICS_PER_HOUR + 1), "one relic too many"),
        (lambda e: e.feed(Event("moved", e.time + timedelta(hours=1), e.wolf.id)), "the future"),
    ],
)
def test_a_spoiled_journal_is_found_out(short_run, spoil, complaint):
    journal = copy.deepcopy(short_run.bots.journal)
    spoil(Ending(journal))
    assert any(complaint in finding.how for finding in check(journal).findings)
