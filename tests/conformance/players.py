"""A client in a process of its own, run by one of the programs in drivers/.

A driver takes the address, token, game and instance, and perhaps the options with which to start
it. It reads and prints JSON Lines, and ends when its input does:

| it reads | it prints |
|---|---|
| | `{"change": KIND, "id"}` for each change |
| `{"tag", "path", "body"}`, a POST. With `nan`, it adds such a fact | `{"tag", "status", "body"}` |
| `{"dump": true}` | `{"objects": {ID: OBJECT}, "longest_poll"}` |
"""

import itertools
import json
import queue
import subprocess
import threading
import time
from concurrent.futures import Future

from tests.servers import eventually


class Player:
    def __init__(self, command, url, token, game, instance, start=None):
        options = [] if start is None else [json.dumps(start)]
        self.process = subprocess.Popen(
            [*command, url, token, game, instance, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.changes = []  # each (kind, id)
        self.heard_at = {}  # by change
        self._tags, self._answers, self._dumps = itertools.count(), {}, queue.Queue()
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """It must end by itself, and cleanly, even in the middle of a long poll."""
        with self.process:
            try:
                self.process.stdin.close()
                assert self.process.wait(20) == 0
            finally:
                self.process.kill()
                self._listener.join()

    def post(self, path, body, **more):
        """A future of the answer's status and body."""
        tag = next(self._tags)
        self._answers[tag] = Future()
        self._order({"tag": tag, "path": path, "body": body, **more})
        return self._answers[tag]

    def report(self, **report):
        return self.post("reports", report)

    def dump(self):
        self._order({"dump": True})
        return self._dumps.get(timeout=60)

    def kinds(self):
        return [kind for kind, _ in self.changes]

    def hears(self, kind, times=1):
        eventually(lambda: self.kinds().count(kind) >= times)

    def _order(self, order):
        self.process.stdin.write(json.dumps(order).encode() + b"\n")
        self.process.stdin.flush()

    def _listen(self):
        for line in map(json.loads, self.process.stdout):
            if "change" in line:
                self.heard_at[line["change"], line["id"]] = time.monotonic()
                self.changes.append((line["change"], line["id"]))
            elif "tag" in line:
                self._answers[line["tag"]].set_result((line["status"], line["body"]))
            else:
                self._dumps.put(line)
