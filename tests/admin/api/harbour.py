"""A small game over several shards, and a caller that holds every answer against the spec."""

import re
from collections import Counter
from contextlib import contextmanager
from functools import cache
from urllib.parse import quote

import jsonschema_rs
import psycopg
from spawnworker_admin.api import specification
from spawnworker_admin.app import create_app
from spawnworker_admin.context import backend_of

from spawnworker.operations import people
from spawnworker.operations.running import due_work
from spawnworker.store import instances
from spawnworker.store.database import transaction

SCENES = ("quay", "reef", "cove")


def harbour(name):
    area = {"area": {"box": [[0, 0], [50, 50]]}}
    return {
        "game": name,
        "shards": 4,
        "world": {
            "difficulties": ["calm", "rough"],
            "types": {
                "crab": {"kind": "mob", "props": {"legs": 8}, "on_spawn": ["scuttle"]},
                "shark": {"kind": "mob"},
                "crate": {"needs_approval": True},
                "pearl": {},
            },
            "scenes": {"quay": area | {"places": {"gate": {}}}, "reef": area, "cove": area},
        },
        "spawners": {
            "crabs": {"scene": "quay", "rules": [{"type": "crab", "keep": 3, "respawn": "1h"}]},
            "sharks": {
                "scene": "reef",
                "announce": "10m",
                "rules": [{"type": "shark", "keep": 2, "respawn": "2h"}],
            },
            "cargo": {
                "scene": "cove",
                "when": {"event": "wreck"},
                "lifetime": "30m",
                "rules": [{"type": "crate", "contains": [{"type": "pearl", "count": 2}]}],
            },
            "welcome": {
                "scene": "quay",
                "when": {"event": "new_player"},
                "where": "player",
                "rules": [{"type": "crate", "contains": [{"type": "pearl"}]}],
            },
        },
    }


@contextmanager
def serving(settings):
    app = create_app(settings)
    app.testing = True
    yield app
    app.extensions["api"].waiters.close()
    backend_of(app).db.dispose()


@cache
def admin_token(app):
    backend = backend_of(app)
    return people.create_token(backend, people.free_token_name(backend, "tests"), "admin")


class Api:
    """`api("GET I/objects?scene=quay")` is that call's JSON. G and I are the game and `one`."""

    def __init__(self, app, game, token=None):
        self.app, self.game, self.backend = app, game, backend_of(app)
        self.token = token or admin_token(app)

    def __call__(self, line, body=None, *, expect=200, **options):
        response = self.send(line, body, **options)
        assert response.status_code == expect, response.text
        return response.json

    def send(self, line, body=None, *, headers=(), **options):
        method, path = line.split(" ", 1)
        path = re.sub(r"^I\b", "G/instances/one", path)
        path = "/api/v1" + re.sub(r"^G\b", f"/games/{quote(self.game)}", path)
        if body is not None:
            options["data" if isinstance(body, bytes | str) else "json"] = body
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        client = self.app.test_client(use_cookies=False)
        response = client.open(path, method=method, headers=headers, **options)
        _check_against_spec(response)
        return response

    def acting_as(self, role, game=None, instances=None):
        name = people.free_token_name(self.backend, role)
        token = people.create_token(self.backend, name, role, game, instances=instances)
        return Api(self.app, self.game, token)

    def ids(self, type):
        return [each["id"] for each in self(f"GET I/objects?type={type}")["objects"]]

    def cursor(self):
        return self("GET I/objects")["cursor"]

    def feed(self, cursor, expect=200, **query):
        return self("GET I/feed", query_string={"cursor": cursor, **query}, expect=expect)

    def states(self):
        return {each["name"]: each["why"]["code"] for each in self("GET I/spawners")["spawners"]}

    def shard_ids(self):
        with transaction(self.backend.db) as connection:
            return list(instances.find(connection, self.game, "one").instance.shard_ids())

    def work(self):
        """Does what a worker would."""
        due_work.work(self.backend, self.shard_ids())

    @contextmanager
    def database(self):
        """A transaction of the test's own."""
        with psycopg.connect(self.backend.settings.database_url) as connection:
            yield connection

    @contextmanager
    def frozen(self):
        """Holds the instance's shards, as a worker that froze would."""
        with self.database() as connection:
            query = "SELECT FROM shards WHERE id = ANY(%s) FOR UPDATE"
            connection.execute(query, [self.shard_ids()])
            yield

    def blocked(self):
        """How many transactions are waiting for a lock."""
        with self.database() as connection:
            query = """SELECT count(*) FROM pg_stat_activity
                WHERE datname = current_database() AND wait_event_type = 'Lock'"""
            return connection.execute(query).fetchone()[0]

    @property
    def waiting(self):
        return self.app.extensions["api"].waiters.waiting


def short_line(route):
    """Such as `POST I/spawners/x/run`."""
    path = re.sub("<.*?>", "x", route.path).replace("/games/x", "G")
    return f"{route.method} {path.replace('G/instances/x', 'I')}"


def kinds(page):
    return Counter(event["kind"] for event in page["events"])


def validator(schema):
    return jsonschema_rs.validator_for(schema | {"components": specification()["components"]})


@cache
def _answer_validator(path, method, status, media_type):
    answer = specification()["paths"][path][method]["responses"][str(status)]
    return validator(answer["content"][media_type]["schema"])


def _check_against_spec(response):
    asked = response.request
    for path, operations in specification()["paths"].items():
        method = asked.method.lower()
        if method in operations and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), asked.path):
            assert str(response.status_code) in operations[method]["responses"], response.text
            if response.is_json:
                checker = _answer_validator(path, method, response.status_code, response.mimetype)
                checker.validate(response.json)
