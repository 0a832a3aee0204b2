"""Rebuilds an instance from its snapshots and feed, and says where they break a promise."""

import math
from collections import Counter
from datetime import timedelta

from msgspec import structs

from tests.chaos import game
from tests.chaos.journal import Snapshot

LATE_SECONDS = 5  # missed runs may become one only over a longer gap than this
MOST_LIVE = {
    "coin": game.COINS_IN_SCENE,
    "wolf": game.WOLVES,
    "boar": max(game.BOARS),
    "rat": game.PACK,
}
MOST_OVER_SHARDS = {
    "gem": game.GEMS_IN_INSTANCE,
    "key": game.KEYS_IN_INSTANCE,
    "moth": game.MOTHS,
    **game.COPIES,
}


class Replay:
    def __init__(self, journal, instance):
        self._stands, self._instance = journal.stands, instance
        self.findings = []  # pairs of a promise and how it was broken
        self.compared = 0  # how many snapshots had a cursor that the feed came to
        # What the feed said, outside the spans that a restore undid.
        self.removals = {}
        self.tickets = Counter()
        self.seen = set()  # every id, undone or not
        self._relics_by_hour = Counter()
        self._start({})

    def run(self):
        readings = self._instance.readings
        snapshots = {each.cursor: each for each in readings if isinstance(each, Snapshot)}
        # When each object was last known to be gone, to whoever reported it.
        answered_gone = {
            id: report.span.end
            for report in reversed(self._instance.reports)
            if self._stands(report.span)
            for id in report.removed + report.gone
        }
        for reading in readings:
            if isinstance(reading, Snapshot):
                live = {thing.id: thing for thing in reading.objects}
                self._check_moment(live, reading.span, answered_gone)
                if len(live) < len(reading.objects):
                    self._found("nothing doubled", "a snapshot holds an id twice")
                if reading.followed:
                    self._start(live)
                    cursor_from = reading.span
            elif reading.error == "stopped":
                if not reading.span.meets(self._instance.stops):
                    self._found("nothing lost", "it was stopped, though it was being followed")
            elif reading.error:
                if reading.error != "stale" or self._stands(cursor_from):
                    self._found("nothing lost", f"the feed is {reading.error} with no restore")
            else:
                cursor_from = reading.span
                for event in reading.events:
                    self._apply(event, reading.span)
                if not reading.more:
                    self._check_moment(self._live, reading.span, answered_gone)
                if reading.cursor in snapshots:
                    self._compare(snapshots[reading.cursor])
        return self

    def _found(self, promise, how):
        self.findings.append((promise, how))

    def _start(self, live):
        self._live = live
        self.seen.update(live)
        self._last_spawns, self._last_beats, self._wolf_losses = {}, {}, []

    def _compare(self, snapshot):
        def outline(things):
            return {(each.id, each.parent or each.scene) for each in things}

        self.compared += 1
        if difference := outline(snapshot.objects) ^ outline(self._live.values()):
            self._found("nothing lost", f"snapshot and feed differ in {sorted(difference)}")
            self._start({thing.id: thing for thing in snapshot.objects})

    def _check_moment(self, live, span, answered_gone):
        """For the objects of all shards, as they were at one moment."""
        counts = Counter(thing.type for thing in live.values())
        for type, most in (MOST_LIVE | MOST_OVER_SHARDS).items():
            if counts[type] > most:
                self._found("no limit passed", f"{counts[type]} of {type} are live")
        owners = Counter(thing.owner for thing in live.values() if thing.type == "pet")
        if any(count > 1 or owner not in game.PLAYERS for owner, count in owners.items()):
            self._found("nothing doubled", f"the pets belong to {dict(owners)}")
        for id in live:
            if id in self.removals or answered_gone.get(id, span.start) < span.start:
                self._found("nothing lost", f"{id} was gone, and is live")

    def _apply(self, event, span):
        if event.time.timestamp() > span.end + 1:
            self._found("time is the database's", f"{event} comes from the future")
        if event.kind == "spawned":
            self._spawn(event.object, event.time, self._stands(span))
        elif event.id not in self._live:
            self._found("nothing doubled", f"{event.id} is {event.kind}, but was not live")
        elif event.kind == "moved":
            self._live[event.id] = structs.replace(self._live[event.id], scene=event.scene)
        elif event.kind == "removed":
            thing = self._live.pop(event.id)
            if self._stands(span):
                self.removals[thing.id] = event.reason
            if thing.type in ("moth", *game.COPIES) and event.reason != "reported":
                self._found("nothing lost", f"{thing.id} is {event.reason}, though nobody left")
            if thing.type == "wolf":
                self._wolf_losses.append(event.time)
            if event.reason == "expired" and event.time < thing.expires_at:
                self._found("time is the database's", f"{thing.id} expired early")

    def _spawn(self, thing, time, stands):
        if thing.id in self.seen:
            self._found("nothing doubled", f"the id {thing.id} is used twice")
        if thing.parent and thing.parent not in self._live:
            self._found("nothing lost", f"{thing.id} comes before its parent")
        # The copies at places are in the shard of their region, which need not be their scene's.
        home = "the camps" if thing.type == "guard" else thing.scene
        if time < self._last_spawns.get(home, time):
            self._found("time is the database's", f"it ran backwards for {thing.id}")
        is_blocked = (self._instance.blocked_at or math.inf) < time.timestamp()
        if is_blocked and thing.scene in game.BLOCKED and thing.type != "chest" and thing.at[0] > 0:
            self._found("no limit passed", f"{thing.id} is in the blocked area")
        if thing.type == "guard" and not self._instance.reports:
            self._found("nothing doubled", f"{thing.id} woke with no player near")
        self._last_spawns[home] = time
        self.seen.add(thing.id)
        self._live[thing.id] = thing
        # All of such a type are in one shard, whose events are in order.
        if thing.type in MOST_LIVE:
            live = sum(each.type == thing.type for each in self._live.values())
            if live > MOST_LIVE[thing.type]:
                self._found("no limit passed", f"{thing.id} makes {live} of {thing.type}")
            if thing.type == "wolf":
                self._check_respawn(thing, time, live)
        elif thing.type == "beat":
            self._check_beat(thing, time)
        elif thing.type == "chest" and stands:
            self.tickets[thing.props["ticket"]] += 1
        elif thing.type == "relic" and stands:
            hour = time.timestamp() // 3600
            self._relics_by_hour[hour] += 1
            if self._relics_by_hour[hour] > game.RELICS_PER_HOUR:
                self._found("no limit passed", f"{thing.id} is one relic too many in its hour")

    def _check_respawn(self, wolf, time, live):
        delay = timedelta(seconds=game.WOLF_RESPAWN_SECONDS)
        timed = [lost_at for lost_at in self._wolf_losses if time < lost_at + delay]
        self._wolf_losses = timed
        if live + len(timed) > game.WOLVES:
            self._found("seats add up", f"{wolf.id} took a seat whose timer was running")

    def _check_beat(self, beat, time):
        """Each interval has one run, unless runs were so late that the missed ones became one."""
        interval = (time - self._instance.started_at) // timedelta(seconds=game.BEAT_SECONDS)
        before = self._last_beats.get(beat.scene, interval - 1)
        self._last_beats[beat.scene] = interval
        if interval <= before:
            self._found("nothing doubled", f"{beat.id} is the second of its interval")
        elif 1 < interval - before <= LATE_SECONDS / game.BEAT_SECONDS:
            self._found("nothing lost", f"the run before that of {beat.id} is missing")
