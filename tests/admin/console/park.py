"""A small running game with a spawner in each state, and a client to look at it with."""

import json
import re

from spawnworker_admin.context import backend_of

from spawnworker.definition import check_document
from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Report, Start
from spawnworker.operations import feed, games, people
from spawnworker.operations.running import instances, status
from spawnworker.operations.running.write_instance import Call, perform

HOSTILE = "<img src=x onerror=alert(1)>\"'><script>alert(2)</script>{{7*7}}"


def document(name):
    return {
        "game": name,
        "world": {
            "facts": {"festival": False, "motto": HOSTILE},
            "types": {
                "coin": {"name": "Coin"},
                "gem": {},
                "wolf": {"name": "Wolf", "kind": "mob"},
                "chest": {"name": HOSTILE, "props": {HOSTILE: HOSTILE}},
            },
            "scenes": {
                "park": {"area": {"box": [[-100, -100], [100, 100]]}},
                "woods": {"name": HOSTILE, "area": {"at": [0, 0], "radius": 50}},
                "inn": {"places": {"bar": {}, "cellar": {"flags": ["no_roam"]}}},
            },
        },
        "kits": {"purse": [{"type": "coin", "count": 3}]},
        "spawners": {
            "coins": {
                "scene": "park",
                "only_while": [{"fact": "festival"}],
                "rules": [{"type": "coin", "keep": 4}],
            },
            "treasure": {
                "scene": "park",
                "notes": HOSTILE,
                "rules": [
                    {
                        "type": "chest",
                        "keep": 1,
                        "where": {"at": [0, 0]},
                        "contains": [
                            {"pick": [{"type": "gem", "weight": 1}, {"type": "coin", "weight": 3}]}
                        ],
                    }
                ],
            },
            "wolves": {"scene": "woods", "rules": [{"type": "wolf", "keep": 5, "respawn": "1h"}]},
            "gems": {
                "scene": "inn",
                "when": {"every": "1h"},
                "limits": {"in_scene": 2},
                "rules": [{"type": "gem", "count": 3, "where": {"place": "cellar"}}],
            },
        },
    }


class Park:
    def __init__(self, backend, name, change=None):
        self.backend, self.name = backend, name
        self.url = f"/games/{name}/instances/one"
        written = document(name)
        if change:
            change(written)
        games.apply(backend, name, check_document(written), "test")
        self.start("one")

    def start(self, instance, **options):
        instances.start(self.backend, self.name, instance, Start(**options), "test")

    def report(self, **report):
        perform(self.backend, self.name, "one", TakeReport(Report(**report)), Call("test"))

    def objects(self, **filters):
        return feed.snapshot(self.backend, self.name, "one", **filters).objects

    def spawner(self, name):
        return status.spawner(self.backend, self.name, "one", name)


def signed_in(app, user):
    client = app.test_client()
    if user is not None:
        client.post(
            people.one_time_link(backend_of(app), user), headers={"Sec-Fetch-Site": "same-origin"}
        )
    return with_csrf_token(client)


def with_csrf_token(client):
    """The client then sends it with each request, as the console's pages do."""
    page = client.get("/no-such-page").text
    client.environ_base["HTTP_X_CSRFTOKEN"] = re.search(r'"X-CSRFToken": "(.+?)"', page)[1]
    return client


def refresh(page):
    """Makes the live region update now, and waits until it has."""
    page.evaluate("""() => new Promise((resolve) => {
        document.getElementById("live").addEventListener("htmx:afterSettle", () => resolve());
        htmx.trigger(document.body, "refresh");
    })""")


def toast(response):
    assert response.status_code == 204, response.text
    return json.loads(response.headers["HX-Trigger"])["done"]["value"]


def message_beside(response, field):
    assert response.status_code == 422, response.text
    return re.search(f'id="about-{field}" class="error">(.*?)<', response.text, re.DOTALL)[1]
