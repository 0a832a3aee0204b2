"""The Python client, as a game uses it. players.py describes what it reads and prints."""

import json
import sys
import threading
from functools import partial

from msgspec import to_builtins

from spawnworker.client import Change, Client, ClientError

url, token, game_name, instance, *start = sys.argv[1:]
printing = threading.Lock()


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


def follow():
    try:
        game.follow()
    except ClientError:
        say(change="failed", id=None)


def take(order):
    if "dump" in order:
        say(objects=dict(mirror.objects), longest_poll=None)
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
threading.Thread(target=follow, daemon=True).start()
for line in sys.stdin:
    take(json.loads(line))
