"""The Python client, as a game's main loop uses it. players.py has what it reads and prints."""

import json
import sys
import threading
import time
from functools import partial

from msgspec import to_builtins

from spawnworker.client import Change, Client, ClientError

url, token, game_name, instance, *start = sys.argv[1:]
printing, dump, over = threading.Lock(), threading.Event(), threading.Event()


def say(**line):
    with printing:
        sys.stdout.write(json.dumps(to_builtins(line)) + "\n")
        sys.stdout.flush()


def tell_change(change):
    if type(change) is not Change:
        about = getattr(change, "object", None)
        say(change=type(change).__name__.lower(), id=about and about.id)


def tell_answer(tag, answer):
    try:
        say(tag=tag, status=200, body=answer())
    except ClientError as error:
        say(tag=tag, status=getattr(error, "status", 400), body=None)


def take_orders():
    for line in sys.stdin:
        take(json.loads(line))
    over.set()


def take(order):
    if "dump" in order:
        dump.set()
    elif order["path"] == "events":
        send = game.instance(instance).send_event
        tell_answer(order["tag"], lambda: {"objects": send(**order["body"])})
    elif "nan" in order:
        tell_answer(order["tag"], partial(mirror.report, facts={"heat": float("nan")}))
    else:
        future = mirror.report(**order["body"])
        future.add_done_callback(lambda done: tell_answer(order["tag"], done.result))


game = Client(url, token).game(game_name)
for options in start:
    game.instance(instance).start(**json.loads(options))
mirror = game.mirror(instance)
mirror.on(Change)(tell_change)
game.follow_in_background()
threading.Thread(target=take_orders).start()
longest = 0
while not over.wait(0.01):
    started = time.monotonic()
    try:
        game.poll()
    except ClientError:
        say(change="failed", id=None)
        over.wait()
    longest = max(longest, time.monotonic() - started)
    if dump.is_set():
        dump.clear()
        say(objects=dict(mirror.objects), longest_poll=longest)
