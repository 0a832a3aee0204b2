"""Sample databases, one from each release, which every later release must open and play on.

`make sample` writes this release's: it plays the example games and one of its own, and stores
every row beside what the API said about them. A released sample is never written again.
"""

import json
import lzma
from importlib.metadata import version
from pathlib import Path

from alembic import command
from spawnworker_admin.app import create_app
from spawnworker_admin.context import backend_of
from sqlalchemy import text

from spawnworker.engine.model.state import PAGE_KINDS
from spawnworker.operations import people
from spawnworker.operations.running.due_work import due, work
from spawnworker.settings import Settings
from spawnworker.store.database import connect, transaction
from spawnworker.store.migrate import VERSION_TABLE, alembic_config, migrate
from spawnworker.store.schema import metadata
from tests.servers import running_servers
from tests.store import frontier

SAMPLES = Path(__file__).with_name("samples")
EXAMPLES = Path(__file__).parents[2] / "examples"
START = 1_828_000_800_000  # 2027-12-05 10:00 UTC
MINUTE = 60_000
USER = ("ada", "a password for the sample")
KEY = {"Idempotency-Key": "the-first-report"}


class Player:
    """The API on a made-up clock, with this process as the only worker."""

    def __init__(self, settings, now, token=None):
        app = create_app(settings.model_copy(update={"secret_key": "s" * 32}))
        self.backend, self.now = backend_of(app), now
        self.backend.clock = lambda: self.now
        self.token = token or people.create_token(self.backend, "sample", "admin")
        self._client = app.test_client()
        self._client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {self.token}"

    def call(self, request, body=None, **options):
        method, path = request.split()
        given = {"data": body} if isinstance(body, bytes) else {"json": body}
        answer = self._client.open(f"/api/v1{path}", method=method, **given, **options)
        assert answer.status_code < 300, f"{request}: {answer.text}"
        return answer.get_json(silent=True)

    def wait(self, minutes, step=1):
        for _ in range(0, minutes, step):
            self.now += step * MINUTE
            while shards := due(self.backend, 100):
                outcome = work(self.backend, [shard.id for shard in shards])
                assert not outcome.failed_shards and not outcome.runs["error"]


def load(sample, settings):
    """Fills an empty database as the sample's release left it, and migrates it."""
    engine = connect(settings)
    with transaction(engine) as connection:
        command.upgrade(alembic_config(connection), sample["schema"])
        cursor = connection.connection.cursor()
        for table, rows in sample["tables"].items():
            cursor.execute(f"DELETE FROM {table}")  # A migration may have put a first row there.
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                copy.write(rows)
        for sequence in sample["sequences"].items():
            cursor.execute("SELECT setval(%s, %s)", sequence)
    migrate(engine)
    engine.dispose()


def read(path):
    return json.loads(lzma.decompress(path.read_bytes()))


def _play(player):
    """Returns each running instance's first snapshot, and a report with its answer."""
    call, firsts = player.call, {}
    for example in sorted(EXAMPLES.glob("*.yaml")):
        game = f"/games/{example.stem}"
        call(f"PUT {game}", example.read_bytes())
        scenes = call(f"GET {game}")["world"]["scenes"]
        start = {"seed": 1, "players": dict.fromkeys(scenes, 12), "idle_timeout": "3000d"}
        call(f"PUT {game}/instances/test-1", start)
        firsts[f"{game}/instances/test-1"] = call(f"GET {game}/instances/test-1/objects")
    abbey, marches, harbour, station, kraken = (
        f"/games/{name}/instances/test-1"
        for name in (
            "drowned-abbey",
            "ember-marches",
            "harbour-hunt",
            "ice-station",
            "kraken-season",
        )
    )

    def ids(instance, type):
        return [each["id"] for each in call(f"GET {instance}/objects?type={type}")["objects"]]

    call(f"POST {harbour}/reports", {"facts": {"regatta": True}})
    player.wait(95, step=5)
    firsts[frontier.INSTANCE] = frontier.play(player)

    jackals = ids(marches, "jackal")
    report = {
        "by": "a server",
        "players": {"badlands": 3},
        "added": [{"id": "g-1", "type": "sentry", "scene": "fort", "at": [1, 2]}],
        "updated": [{"id": jackals[0], "props": {"wounded": True}}],
        "moved": [{"id": jackals[1], "scene": "fort", "at": [5, 5]}],
        "rejected": jackals[2:3],
        "removed": jackals[3:9],
    }
    receipt = call(f"POST {marches}/reports", report, headers=KEY)
    gate = {"facts": {"bells_rung": 3, "tide": "high"}, "scene_facts": {"abbey": {"gate": "open"}}}
    call(f"POST {abbey}/reports", {**gate, "removed": ids(abbey, "monk")[:1]})
    call(f"POST {abbey}/load", {"type": "bread", "scene": "abbey", "count": 2})
    call(f"POST {abbey}/spawners/crabs/pause")
    call(f"POST {station}/events", {"name": "new_player", "player": {"id": "p1"}})
    call(f"POST {kraken}/reports", {"removed": ids(kraken, "kraken") + ids(kraken, "oyster")})
    call(f"PUT {kraken}/rate", {"rate": 2, "for": "1d", "scene": "reef"})
    call("PUT /games/harbour-hunt/rate", {"rate": 0.5, "for": "1d"})

    # Edits that some instances have caught up with, and some have not.
    sharks = {"scene": "reef", "rules": [{"type": "shark", "keep": 12, "respawn": "1h"}]}
    call("PUT /games/kraken-season/spawners/sharks", sharks)
    call("DELETE /games/ember-marches/spawners/vents")
    edited = call("GET /games/ice-station")
    edited["world"]["types"]["sledge"] = {"kind": "structure"}
    call("PUT /games/ice-station", edited)
    call("PUT /games/ice-station/instances/stopped", {"difficulty": "brutal"})
    call("DELETE /games/ice-station/instances/stopped")
    player.now += 10_000
    call("POST /games/kraken-season/spawners/sharks/revisions/1/restore")

    people.create_user(player.backend, USER[0], "designer", USER[1])
    people.sign_in(player.backend, *USER, "192.0.2.1")
    people.sign_in(player.backend, USER[0], "a wrong password", "192.0.2.1")
    return firsts, {"request": f"POST {marches}/reports", "body": report, "answer": receipt}


def _questions(player, firsts):
    yield from frontier.QUESTIONS
    for instance, first in firsts.items():
        game = instance.partition("/instances")[0]
        yield from (game, f"{game}/audit", f"{game}/rate", instance, f"{instance}/objects")
        feed = f"{instance}/feed?cursor={first['cursor']}"
        yield feed
        for event in player.call(f"GET {feed}")["events"][-10:]:
            if "id" in event:
                yield f"{instance}/objects/{event['id']}/history"
        for name in player.call(f"GET {game}")["spawners"]:
            yield from (f"{game}/spawners/{name}/revisions", f"{instance}/spawners/{name}")


def _dump(engine):
    tables = {}
    with transaction(engine, snapshot=True) as connection:
        cursor = connection.connection.cursor()
        for table in metadata.sorted_tables:
            with cursor.copy(f"COPY {table.name} TO STDOUT") as copy:
                tables[table.name] = b"".join(copy).decode()
            assert tables[table.name], f"Play something that writes to {table.name}."
        kinds = set(connection.scalars(text("SELECT DISTINCT left(key, 1) FROM pages")))
        assert kinds >= PAGE_KINDS.keys(), f"Play something into {PAGE_KINDS.keys() - kinds}."
        return {
            "schema": connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")),
            "sequences": dict(cursor.execute("SELECT sequencename, last_value FROM pg_sequences")),
            "tables": tables,
        }


def write(folder=SAMPLES):
    with running_servers() as servers:
        settings = Settings(
            database_url=servers.new_database(),
            redis_url=servers.redis_url,
            webhook_networks="127.0.0.1/32",
        )
        player = Player(settings, START)
        firsts, report = _play(player)
        sample = {
            "now": player.now,
            "token": player.token,
            "first_snapshots": firsts,
            "report": report,
            "answers": {path: player.call(f"GET {path}") for path in _questions(player, firsts)},
            **_dump(player.backend.db),
        }
    folder.mkdir(exist_ok=True)
    path = folder / f"{version('spawnworker')}.json.xz"
    path.write_bytes(lzma.compress(json.dumps(sample).encode()))
    print(f"Wrote {path}")


if __name__ == "__main__":
    write()
