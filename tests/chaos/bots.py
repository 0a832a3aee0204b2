"""Game servers: two follow the feeds, and two compete for the same objects.

One of each pair uses HTTP, and the other the stream.
"""

import math
import random
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import datetime
from functools import partial

import msgspec

from tests.chaos import game
from tests.chaos.calls import Broken, Stream, WrongAnswer
from tests.chaos.journal import Instance, Journal, Load, Page, Report, Save, Snapshot, Span
from tests.servers import eventually

PACE_SECONDS = 0.25
LOBBY = "/lobby/instances/one"


class Bots:
    def __init__(self, caller, instances, seed, *, plain=False):
        """While they are `plain`, they use only what release 0.1.0 has and does right."""
        self.plain = plain
        self._caller, self._now = caller, caller.clock.now
        self._call, self._random = caller.call, random.Random(seed)
        self.journal = Journal()
        self._names = [f"i{number}" for number in range(instances)]
        # A report does the work that is due too, so only the others show that workers are alive.
        self._played = self._names[::2]
        self._feeds, self._reports = Stream(caller, game.GAME), Stream(caller, game.GAME)
        # When the stream was last asked to follow all of its instances, and those that have ended.
        self._streaming_since, self._ended = None, set()
        self._abandoned = 0
        self._cursors, self._prey, self._last_beats = {}, {}, {}

    @property
    def _streamed(self):
        return [] if self.plain else self._names[len(self._names) // 2 :]

    @property
    def _polled(self):
        return [name for name in self._names if name not in self._streamed]

    def set_up(self):
        self._call("PUT", "/lobby", {**game.document(), "game": "lobby", "spawners": {}})
        self._call("PUT", LOBBY, {})
        self.save(game.BOARS[0])
        for name in self._names:
            options = {
                "seed": self._random.randrange(2**32),
                "idle_timeout": "1h" if self.plain else f"{game.IDLE_SECONDS}s",
            }
            started, _ = self._call("PUT", _path(name), options)
            self.journal.instances[name] = Instance(datetime.fromisoformat(started["started_at"]))
            if not self.plain:
                _, span = self._call("POST", f"{_path(name)}/reports", {"blocked": game.BLOCKED})
                self.journal.instances[name].blocked_at = span.end
            self._start_following(name)

    def following(self):
        return self._repeating(self._poll, *([] if self.plain else [self._listen]))

    def playing(self):
        return self._repeating(self._play, partial(self._play, not self.plain and self._reports))

    def close(self):
        self._feeds.close()
        self._reports.close()

    def follow_afresh(self):
        """All that is known of a streamed page's age is that it came after the `follow`."""
        self._streaming_since = None

    def stop(self, name):
        self.journal.instances[name].stops.append(Span(self._now(), math.inf))
        self._call("DELETE", _path(name))

    def revive_soon(self, name):
        """It waits for the servers in the background, so that their recovery is timed in full."""

        def revive():
            stops = self.journal.instances[name].stops
            with self._noting_errors():
                self._call("POST", f"{_path(name)}/revive", key=_key())
            stops[-1] = stops[-1]._replace(end=self._now())

        threading.Thread(target=revive, daemon=True).start()

    def abandon_an_instance(self):
        self._abandoned += 1
        self._call("PUT", f"/lobby/instances/abandoned-{self._abandoned}", {"idle_timeout": "1s"})

    def lingering(self):
        running = self._call("GET", "/lobby/instances")[0]["instances"]
        return [each["name"] for each in running if each["name"].startswith("abandoned")]

    def save(self, boars):
        prizes = 0 if self.plain else game.PRIZES_PER_SAVE * (len(self.journal.saves) + 1)
        _, span = self._call("PUT", f"/{game.GAME}", game.document(boars, prizes))
        self.journal.saves.append(Save(span, boars, prizes))

    def stopped(self):
        now, instances = Span(self._now(), math.inf), self.journal.instances
        return {name for name, instance in instances.items() if now.meets(instance.stops)}

    def silent_since(self, moment, but=()):
        """The scenes in which nothing has been seen to spawn since."""
        return [
            (name, scene)
            for name in self.journal.instances
            for scene in game.SCENES
            if name not in but and self._last_beats.get((name, scene), 0) < moment
        ]

    def visit_lobby(self):
        """Places an object, waits for it in the feed and reports it removed. No worker helps."""
        cursor = self._call("GET", f"{LOBBY}/objects")[0]["cursor"]
        rule = {"type": "chest", "scene": game.SCENES[0]}
        (chest,) = self._call("POST", f"{LOBBY}/load", rule, key=_key())[0]["objects"]
        page, _ = self._call("GET", f"{LOBBY}/feed", cursor=cursor, wait=10)
        receipt, _ = self._call("POST", f"{LOBBY}/reports", {"removed": [chest["id"]]}, key=_key())
        if not page["events"] or receipt["removed"] != [chest["id"]]:
            self.journal.wrong_answers.append(f"The lobby answered {page} and {receipt}")

    def read_final_state(self):
        exported, _ = self._call("GET", f"/{game.GAME}")
        self.journal.final_boars = exported["spawners"]["boars"]["rules"][0]["keep"]
        self.journal.final_prizes = exported["caps"]["prizes"]["in_game"]["total"]
        for name, instance in self.journal.instances.items():
            for spawner, type in (("wolves", "wolf"), ("boars", "boar")):
                status, _ = self._call("GET", f"{_path(name)}/spawners/{spawner}")
                (instance.seats[type],) = status["seats"]
            instance.final = self._snapshot(name)
        self._poll(self._names)

    def caps_and_objects(self, name):
        """What each cap has counted, and the live objects at the same moment."""

        def snapshot():
            answer, span = self._call("GET", f"{_path(name)}/objects")
            return msgspec.convert({**answer, "span": span}, Snapshot)

        def between_two_events():
            before, (view, _), after = snapshot(), self._call("GET", _path(name)), snapshot()
            found = {gauge["cap"]: gauge["found"] for gauge in view["caps"]}
            return before.cursor == after.cursor and (found, after.objects)

        return eventually(between_two_events)

    @contextmanager
    def _repeating(self, *turns):
        stop = threading.Event()

        def repeat(turn):
            # All wake at the same moments, so that their calls race.
            while not stop.wait(PACE_SECONDS - time.monotonic() % PACE_SECONDS):
                with self._noting_errors():
                    turn()

        threads = [threading.Thread(target=repeat, args=[turn], daemon=True) for turn in turns]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
        for thread in threads:
            thread.join()

    @contextmanager
    def _noting_errors(self):
        try:
            yield
        except Exception as error:
            self.journal.wrong_answers.append(repr(error))

    def _once_running(self, name, call):
        """While the instance is rightly stopped, the call gets 404 and is made again."""
        start = self._now()
        while True:
            tried_at = self._now()
            try:
                answer, span = call()
                return answer, span._replace(start=start)
            except WrongAnswer as error:
                if not self._is_excused(error, name, tried_at):
                    raise
            time.sleep(PACE_SECONDS)

    def _is_excused(self, error, name, tried_at):
        stops = self.journal.instances[name].stops
        return error.status == 404 and Span(tried_at, self._now()).meets(stops)

    def _snapshot(self, name, *, followed=False):
        answer, span = self._call("GET", f"{_path(name)}/objects")
        snapshot = msgspec.convert({**answer, "span": span, "followed": followed}, Snapshot)
        self.journal.instances[name].readings.append(snapshot)
        return snapshot

    def _start_following(self, name):
        snapshot = self._snapshot(name, followed=True)
        self._cursors[name] = snapshot.cursor
        self._prey[name] = {thing.id: thing.type for thing in snapshot.objects}

    def _look(self, names):
        """Only an instance's follower looks at it, which keeps its readings in order of time."""
        name, tried_at = self._random.choice(names), self._now()
        try:
            self._snapshot(name)
        except WrongAnswer as error:
            if not self._is_excused(error, name, tried_at):
                raise

    def _poll(self, names=None):
        self._look(self._polled)
        cursors = {name: self._cursors[name] for name in names or self._polled}
        asked = {"cursors": cursors, "wait": 1, "limit": 10_000}
        answer, span = self._call("POST", f"/{game.GAME}/feed", asked)
        for name, feed in answer["feeds"].items():
            self._take(name, feed, span)

    def _listen(self):
        """For a moment. It ends only with a message, and each instance has news every second."""
        self._look(self._streamed)
        since, ends = self._streaming_since, time.monotonic() + PACE_SECONDS
        try:
            if since is None:
                self._feeds.close()
                since = self._streaming_since = self._now()
                self._ended = set(self._streamed)
            while time.monotonic() < ends:
                if self._ended:
                    self._feeds.send(
                        {"follow": {name: self._cursors[name] for name in self._ended}}
                    )
                    self._ended.clear()
                for name, feed in self._feeds.receive(60)["feeds"].items():
                    self._take(name, feed, Span(since, self._now()))
                    if "error" in feed:
                        self._ended.add(name)
                        ends = 0
        except Broken:
            self.follow_afresh()

    def _take(self, name, feed, span):
        page = msgspec.convert({**feed, "span": span}, Page)
        self.journal.instances[name].readings.append(page)
        if page.error == "stale":
            self._start_following(name)
        elif not page.error:
            self._cursors[name] = page.cursor
        for event in page.events:
            if event.kind == "removed":
                self._prey[name].pop(event.id, None)
            elif event.kind == "spawned" and event.object.type == "beat":
                self._last_beats[name, event.object.scene] = event.time.timestamp()
            elif event.kind == "spawned":
                self._prey[name][event.object.id] = event.object.type

    def _play(self, stream=None):
        # Both players roll the same dice in the same turn, and so reach for the same objects.
        dice = random.Random(time.monotonic() // PACE_SECONDS)
        name = dice.choice(self._played)
        if dice.random() < 0.2:
            self._load(name, dice)
        else:
            self._report(name, dice, stream)

    def _load(self, name, dice):
        """Both send the same key, as when a retry races its original."""
        ticket = dice.randbytes(16).hex()
        rule = {"type": "chest", "scene": dice.choice(game.SCENES), "props": {"ticket": ticket}}
        placed, span = self._send(name, "load", rule, ticket)
        ids = [chest["id"] for chest in placed["objects"]]
        self.journal.instances[name].loads.append(Load(span, ticket, ids))

    def _report(self, name, dice, stream):
        prey = dict(self._prey[name])
        report = {"removed": dice.sample(sorted(prey), min(3, len(prey)))}
        if wolves := [id for id, type in prey.items() if type == "wolf"]:
            to = {"scene": dice.choice(game.SCENES), "at": [0, 0]}
            report["moved"] = [{"id": dice.choice(wolves), **to}] if dice.random() < 0.3 else []
        if not self.plain:
            at = [dice.uniform(-40, 40), dice.uniform(-40, 40)]
            report["positions"] = [{"id": id, "scene": "south", "at": at} for id in game.PLAYERS]
        receipt, span = self._send(name, "reports", report, _key(), stream)
        self.journal.instances[name].reports.append(
            Report(span, receipt["removed"], receipt["gone"], "positions" in report)
        )
        if not {*report["removed"]} <= {*receipt["removed"], *receipt["gone"]}:
            raise WrongAnswer(f"{report} was answered with {receipt}")

    def _send(self, name, what, body, key, stream=None):
        """Now and then it is sent again over HTTP, as if the first answer had been lost."""
        call = partial(self._call, "POST", f"{_path(name)}/{what}", body, key=key)
        streamed = stream and partial(self._caller.report_over_stream, stream, name, body, key)
        answer, span = self._once_running(name, streamed or call)
        if self._random.random() < 0.1:
            again, later = self._once_running(name, call)
            span = span._replace(end=later.end)
            if again != answer and self.journal.stands(span):
                raise WrongAnswer(f"One key was answered with {answer}, then with {again}")
            answer = again
        return answer, span


def _path(instance):
    return f"/{game.GAME}/instances/{instance}"


def _key():
    return uuid.uuid4().hex
