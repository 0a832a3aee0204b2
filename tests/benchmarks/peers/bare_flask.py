"""The least that a web call can cost: Flask, one connection, one statement."""

import os
from functools import cache

import psycopg
from flask import Flask, request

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


@app.get("/objects")
def nearest():
    """From the table `objects`, whose column `at` has a GiST index."""
    query = """
        SELECT body FROM objects WHERE at <@ circle(%(near)s::point, %(radius)s::float)
        ORDER BY at <-> %(near)s::point LIMIT %(limit)s::int
    """
    return {"objects": [body for (body,) in _connection().execute(query, request.args.to_dict())]}


@app.get("/")
def ready():
    return ""
