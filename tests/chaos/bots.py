"""Game servers: one follows every instance's feed, and two compete for the same objects."""

import random
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import datetime

import msgspec

from tests.chaos import game
from tests.chaos.calls import WrongAnswer
from tests.chaos.journal import Instance, Journal, Load, Page, Report, Save, Snapshot

PACE_SECONDS = 0.25
LOBBY = "/lobby/instances/one"


class Bots:
    def __init__(self, caller, instances, seed):
        self._call, self._random = caller.call, random.Random(seed)
        self.journal = Journal()
        self._names = [f"i{number}" for number in range(instances)]
        # A report does the work that is due too, so only the others show that workers are alive.
        self._played = self._names[::2]
        self._cursors, self._prey, self._last_beats = {}, {}, {}

    def set_up(self):
        self.save(game.BOARS[0])
        for name in self._names:
            started, _ = self._call("PUT", _path(name), {"seed": self._random.randrange(2**32)})
            self.journal.instances[name] = Instance(datetime.fromisoformat(started["started_at"]))
            self._start_following(name)
        self._call("PUT", "/lobby", {**game.document(), "game": "lobby", "spawners": {}})
        self._call("PUT", LOBBY, {})

    def following(self):
        return self._repeating(self._follow)

    def playing(self):
        return self._repeating(self._play, self._play)

    def save(self, boars):
        _, span = self._call("PUT", f"/{game.GAME}", game.document(boars))
        self.journal.saves.append(Save(span, boars))

    def silent_since(self, moment):
        """The scenes in which nothing has been seen to spawn since."""
        return [
            (name, scene)
            for name in self.journal.instances
            for scene in game.SCENES
            if self._last_beats.get((name, scene), 0) < moment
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
        for name, instance in self.journal.instances.items():
            for spawner, type in (("wolves", "wolf"), ("boars", "boar")):
                status, _ = self._call("GET", f"{_path(name)}/spawners/{spawner}")
                (instance.seats[type],) = status["seats"]
            instance.final = self._snapshot(name)
        self._follow()

    @contextmanager
    def _repeating(self, *turns):
        stop = threading.Event()

        def repeat(turn):
            # All wake at the same moments, so that their calls race.
            while not stop.wait(PACE_SECONDS - time.monotonic() % PACE_SECONDS):
                try:
                    turn()
                except Exception as error:
                    self.journal.wrong_answers.append(repr(error))

        threads = [threading.Thread(target=repeat, args=[turn], daemon=True) for turn in turns]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
        for thread in threads:
            thread.join()

    def _snapshot(self, name, *, followed=False):
        answer, span = self._call("GET", f"{_path(name)}/objects")
        snapshot = msgspec.convert({**answer, "span": span, "followed": followed}, Snapshot)
        self.journal.instances[name].readings.append(snapshot)
        return snapshot

    def _start_following(self, name):
        snapshot = self._snapshot(name, followed=True)
        self._cursors[name] = snapshot.cursor
        self._prey[name] = {thing.id: thing.type for thing in snapshot.objects}

    def _follow(self):
        self._snapshot(self._random.choice(list(self._cursors)))
        asked = {"cursors": self._cursors, "wait": 1, "limit": 10_000}
        answer, span = self._call("POST", f"/{game.GAME}/feed", asked)
        for name, feed in answer["feeds"].items():
            page = msgspec.convert({**feed, "span": span}, Page)
            self.journal.instances[name].readings.append(page)
            if page.error:
                self._start_following(name)
                continue
            self._cursors[name] = page.cursor
            for event in page.events:
                if event.kind == "removed":
                    self._prey[name].pop(event.id, None)
                elif event.kind == "spawned" and event.object.type == "beat":
                    self._last_beats[name, event.object.scene] = event.time.timestamp()
                elif event.kind == "spawned":
                    self._prey[name][event.object.id] = event.object.type

    def _play(self):
        # Both players roll the same dice in the same turn, and so reach for the same objects.
        dice = random.Random(time.monotonic() // PACE_SECONDS)
        name = dice.choice(self._played)
        if dice.random() < 0.2:
            self._load(name, dice)
        else:
            self._report(name, dice)

    def _load(self, name, dice):
        """Both send the same key, as when a retry races its original."""
        ticket = dice.randbytes(16).hex()
        rule = {"type": "chest", "scene": dice.choice(game.SCENES), "props": {"ticket": ticket}}
        placed, span = self._send(name, "load", rule, ticket)
        ids = [chest["id"] for chest in placed["objects"]]
        self.journal.instances[name].loads.append(Load(span, ticket, ids))

    def _report(self, name, dice):
        prey = dict(self._prey[name])
        report = {"removed": dice.sample(sorted(prey), min(3, len(prey)))}
        if wolves := [id for id, type in prey.items() if type == "wolf"]:
            to = {"scene": dice.choice(game.SCENES), "at": [0, 0]}
            report["moved"] = [{"id": dice.choice(wolves), **to}] if dice.random() < 0.3 else []
        receipt, span = self._send(name, "reports", report, _key())
        self.journal.instances[name].reports.append(
            Report(span, receipt["removed"], receipt["gone"])
        )
        if not {*report["removed"]} <= {*receipt["removed"], *receipt["gone"]}:
            raise WrongAnswer(f"{report} was answered with {receipt}")

    def _send(self, name, what, body, key):
        """Now and then it is sent twice, as if the first answer had been lost."""
        answer, span = self._call("POST", f"{_path(name)}/{what}", body, key=key)
        if self._random.random() < 0.1:
            again, later = self._call("POST", f"{_path(name)}/{what}", body, key=key)
            span = span._replace(end=later.end)
            if again != answer and self.journal.stands(span):
                raise WrongAnswer(f"One key was answered with {answer}, then with {again}")
            answer = again
        return answer, span


def _path(instance):
    return f"/{game.GAME}/instances/{instance}"


def _key():
    return uuid.uuid4().hex
