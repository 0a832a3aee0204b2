"""The least that a web call which commits can cost: Flask, one connection, one row."""

import os
from contextlib import contextmanager
from functools import cache

import psycopg
from flask import Flask, request

from spawnworker.local.folder import LOOPBACK, free_port

app = Flask(__name__)


@cache
def _connection():
    connection = psycopg.connect(os.environ["PEER_DATABASE_URL"], autocommit=True)
    connection.execute("CREATE TABLE deaths (id bigserial PRIMARY KEY, object text)")
    return connection


@app.post("/deaths")
def report():
    insert = "INSERT INTO deaths (object) VALUES (%s) RETURNING id"
    return {"id": _connection().execute(insert, request.json["removed"]).fetchone()[0]}


@app.get("/")
def ready():
    return ""


@contextmanager
def running_bare_flask(lab):
    """Under the same gunicorn worker as the product."""
    port, url = free_port(), lab.servers.new_database("template0")
    options = ("--worker-class=gevent", "--keep-alive=75", "--no-control-socket")
    server = lab.start(
        "flask",
        *("gunicorn", f"--bind={LOOPBACK}:{port}", "--graceful-timeout=1", *options),
        f"{__name__}:app",
        environment={"PEER_DATABASE_URL": url},
    )
    try:
        yield lab.api_once_ready(server, port, "/")
    finally:
        lab.stop(server)
        lab.servers.drop_database(url)
