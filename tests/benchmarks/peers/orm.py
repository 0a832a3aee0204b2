"""The best peer: Celery and the SQLAlchemy ORM, carefully batched per instance.

A task takes the instance's Redis lock, counts its objects in one query, and writes the objects,
the spawners' state and one feed row in one flush. It has no game file and no engine to pay for.
"""

import os
import random
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import ClassVar

import msgspec
from celery import Celery
from redis import Redis
from sqlalchemy import BigInteger, DateTime, Index, create_engine, delete, func, select
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from tests.benchmarks.games import LIMIT, OBJECTS_PER_RUN

INTERVAL = LIFETIME = timedelta(hours=1)

app = Celery("peer", set_as_current=False)
app.conf.update(broker_url=os.environ.get("PEER_REDIS_URL"), task_ignore_result=True)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {datetime: DateTime(timezone=True)}


class Spawner(Base):
    __tablename__ = "spawners"
    instance: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    scene: Mapped[int]
    type: Mapped[int]
    next_run_at: Mapped[datetime] = mapped_column(index=True)
    total: Mapped[int]


class Thing(Base):
    __tablename__ = "objects"
    __table_args__ = (Index(None, "instance", "scene", "type"),)
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    instance: Mapped[int]
    spawner: Mapped[int]
    scene: Mapped[int]
    type: Mapped[int]
    x: Mapped[float]
    y: Mapped[float]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)


class Timer(Base):
    """A death that has been reported."""

    __tablename__ = "timers"
    instance: Mapped[int] = mapped_column(primary_key=True)
    spawner: Mapped[int] = mapped_column(primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    due_at: Mapped[datetime] = mapped_column(index=True)


class FeedRow(Base):
    __tablename__ = "feed"
    instance: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=True)
    events = mapped_column(JSONB)


@app.task
def run(instance):
    with _turn(instance) as (session, now, events):
        live = _count(session, instance)
        due = select(Spawner).where(Spawner.instance == instance, Spawner.next_run_at <= now)
        for spawner in session.scalars(due).all():
            events += _spawn(session, spawner, OBJECTS_PER_RUN, live, now + LIFETIME)
            spawner.next_run_at = now + INTERVAL


@app.task
def respawn(instance):
    with _turn(instance) as (session, now, events):
        live = _count(session, instance)
        ended = delete(Timer).where(Timer.instance == instance, Timer.due_at <= now)
        owed = Counter(returned(session, ended, Timer.spawner).scalars())
        owing = select(Spawner).where(Spawner.instance == instance, Spawner.number.in_(owed))
        for spawner in session.scalars(owing).all():
            events += _spawn(session, spawner, owed[spawner.number], live, None)


@app.task
def expire(instance):
    with _turn(instance) as (session, now, events):
        expired = delete(Thing).where(Thing.instance == instance, Thing.expires_at <= now)
        for id, scene in returned(session, expired, Thing.id, Thing.scene):
            events.append({"kind": "removed", "id": id, "scene": scene, "time": now})


def connect(url):
    url = url.replace("postgresql:", "postgresql+psycopg:", 1)
    return create_engine(url, pool_size=10, json_serializer=msgspec.json.encode)


@cache  # first called after the fork
def servers():
    return connect(os.environ["PEER_DATABASE_URL"]), Redis.from_url(app.conf.broker_url)


@contextmanager
def _turn(instance):
    engine, redis = servers()
    with redis.lock(f"instance:{instance}", timeout=30), Session(engine) as session:
        events = []
        yield session, datetime.now(UTC), events
        session.add(FeedRow(instance=instance, events=events))
        session.commit()


def _count(session, instance):
    kinds = (Thing.scene, Thing.type)
    counts = select(*kinds, func.count()).where(Thing.instance == instance).group_by(*kinds)
    return Counter({(scene, type): count for scene, type, count in session.execute(counts)})


def returned(session, statement, *columns):
    options = {"synchronize_session": False}
    return session.execute(statement.returning(*columns), execution_options=options)


def _spawn(session, spawner, wanted, live, expires_at):
    """Yields the events. A run that is done twice gets other ids, so the check sees it."""
    scene, type = spawner.scene, spawner.type
    count = min(wanted, LIMIT - live[scene, type])
    first = spawner.instance << 40 | spawner.number << 28 | spawner.total
    share = random.Random(first).random
    live[scene, type] += count
    spawner.total += count
    for id in range(first, first + count):
        thing = {"id": id, "scene": scene, "type": type, "x": 1000 * share(), "y": 1000 * share()}
        thing["expires_at"] = expires_at
        session.add(Thing(instance=spawner.instance, spawner=spawner.number, **thing))
        yield {"kind": "spawned", **thing}
