"""The peer for live play: Flask on gevent, the ORM, and a Celery task for each instance with
timers due. It checks no token, keeps no idempotency key and has no history.

Run as a program, it sends the ticks.
"""

import os
import random
import threading
import time
from collections import defaultdict
from functools import cache

from celery import Celery
from flask import Flask, request
from sqlalchemy import BigInteger, delete, select, update
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from tests.benchmarks.games import RESPAWN_SECONDS
from tests.benchmarks.peers.orm import returned, servers

TICK_SECONDS = 0.1
_NEWS = "peer-news"

web = Flask(__name__)
app = Celery("live-peer", set_as_current=False)
app.conf.update(broker_url=os.environ.get("PEER_REDIS_URL"), task_ignore_result=True)


class Base(DeclarativeBase):
    pass


class World(Base):
    __tablename__ = "worlds"
    name: Mapped[str] = mapped_column(primary_key=True)
    pages: Mapped[int] = mapped_column(default=0)


class Mob(Base):
    __tablename__ = "mobs"
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    world: Mapped[str] = mapped_column(index=True)
    x: Mapped[float] = mapped_column(default=random.random)
    y: Mapped[float] = mapped_column(default=random.random)

    def view(self):
        return {"id": str(self.id), "at": [self.x, self.y]}


class Grave(Base):
    __tablename__ = "graves"
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    world: Mapped[str] = mapped_column(index=True)
    back_at: Mapped[float] = mapped_column(index=True)


class FeedPage(Base):
    __tablename__ = "feed"
    world: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    events = mapped_column(JSONB)


@web.get("/")
def ready():
    return ""


@web.get("/<world>/objects")
def snapshot(world):
    with _session() as session:
        mobs = session.scalars(select(Mob).where(Mob.world == world))
        views = [mob.view() for mob in mobs]
        return {"objects": views, "cursor": str(session.get(World, world).pages)}


@web.post("/<world>/reports")
def report(world):
    killed = delete(Mob).where(Mob.id.in_(map(int, request.json["removed"])))
    with _session() as session:
        won = [str(id) for (id,) in returned(session, killed, Mob.id)]
        for _ in won:
            session.add(Grave(world=world, back_at=time.time() + random.uniform(*RESPAWN_SECONDS)))
        _commit(session, world, [{"kind": "removed", "id": id} for id in won])
    return {"removed": won}


@web.get("/<world>/feed")
def feed(world):
    cursor, wait = int(request.args["cursor"]), float(request.args["wait"])
    unread = (FeedPage.world == world, FeedPage.number > cursor)
    query = select(FeedPage.number, FeedPage.events).where(*unread).order_by(FeedPage.number)
    while True:
        news = _subscription()[world]  # before the query, or news between the two would be missed
        with _session() as session:
            pages = session.execute(query).all()
        if pages or not news.wait(wait):
            events = [event for page in pages for event in page.events]
            return {"events": events, "cursor": str(pages[-1].number if pages else cursor)}


@app.task(name="respawn-mobs")
def respawn(world):
    with _redis().lock(f"world:{world}", timeout=30), _session() as session:
        ended = delete(Grave).where(Grave.world == world, Grave.back_at <= time.time())
        if mobs := [Mob(world=world) for _ in returned(session, ended, Grave.id)]:
            session.add_all(mobs)
            session.flush()
            _commit(session, world, [{"kind": "spawned", "object": mob.view()} for mob in mobs])


def send_ticks():
    last = 0
    while True:
        time.sleep(TICK_SECONDS)
        now = time.time()
        due = select(Grave.world).where(Grave.back_at > last, Grave.back_at <= now).distinct()
        with _session() as session:
            for world in session.scalars(due):
                respawn.delay(world)
        last = now


def _commit(session, world, events):
    """Adds a page to the feed. The lock on the world's row keeps its pages in order."""
    counted = update(World).where(World.name == world).values(pages=World.pages + 1)
    number = returned(session, counted, World.pages).scalar_one()
    session.add(FeedPage(world=world, number=number, events=events))
    session.commit()
    _redis().publish(_NEWS, world)


@cache
def _subscription():
    """By world, an event that is set at its next news. All waiters of a process share it."""
    waited_for = defaultdict(threading.Event)

    def wake(message):
        if news := waited_for.pop(message["data"].decode(), None):
            news.set()

    channel = _redis().pubsub()
    channel.subscribe(**{_NEWS: wake})
    channel.run_in_thread(sleep_time=60, daemon=True)
    return waited_for


def _session():
    return Session(servers()[0])


def _redis():
    return servers()[1]


if __name__ == "__main__":
    send_ticks()
