"""The least that a web call which commits can cost: Flask, one connection, one row."""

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


@app.get("/")
def ready():
    return ""
