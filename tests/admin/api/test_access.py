"""Who may call what."""

import pytest
from spawnworker_admin.api import ROUTES

from spawnworker.operations import people
from tests.admin.api.harbour import Api, harbour, short_line

# The lowest role for each call that is not open to all. Every other call is open to viewers.
LEAST = {
    "admin": """
        POST G/webhooks, GET G/webhooks, GET G/webhooks/x/deliveries, POST G/webhooks/x/test,
        DELETE G/webhooks/x
    """,
    "designer": """
        PUT G, PUT G/spawners/x, DELETE G/spawners/x, POST G/spawners/x/revisions/x/restore,
        POST G/revisions/x/restore
    """,
    "game_server": "PUT I, DELETE I, POST I/reports, POST G/reports, POST I/events",
    "game_master": """
        PUT G/rate, DELETE G/rate, POST I/upgrade, POST I/revive,
        POST I/load, POST I/scenes/x/repopulate, POST I/pause, POST I/resume, PUT I/rate,
        DELETE I/rate, POST I/spawners/x/run, POST I/spawners/x/pause, POST I/spawners/x/resume,
        POST I/spawners/x/despawn, PUT I/spawners/x/timers/x
    """,
}
NEEDS = {line.strip(): role for role, lines in LEAST.items() for line in lines.split(",")}


LINES = [short_line(route) for route in ROUTES]


def test_only_reading_is_open_to_viewers():
    assert [line for line in LINES if line not in NEEDS and line[:3] != "GET"] == ["POST G/feed"]


@pytest.mark.parametrize("role", people.ROLES)
def test_every_call_against_every_role(api, role):
    caller = api.acting_as(role, api.game)
    api("DELETE I", expect=204)  # or a game server would be refused for not having started it
    refused = {line for line in LINES if caller.send(line).status_code in (401, 403)}

    higher = people.ROLES[people.ROLES.index(role) + 1 :]
    assert refused == {line for line, least in NEEDS.items() if least in higher}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer sw_wrong", "Basic dTpw", "Bearer é"])
def test_every_call_needs_a_token(empty, header):
    for line in LINES:
        answer = empty.send(line, headers={"Authorization": header})
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), line


def test_a_token_for_one_game_cannot_tell_whether_another_exists(api):
    own = f"{api.game}-own"
    api(f"PUT /games/{own}", harbour(own))
    outsider = api.acting_as("admin", own)
    elsewhere = Api(api.app, f"{api.game}-none", outsider.token)
    before = api("GET G/audit")

    for line in set(LINES) - {"GET /games"}:
        there, missing = outsider.send(line), elsewhere.send(line)
        assert (there.status_code, there.text) == (404, missing.text.replace("-none", ""))

    assert [each["name"] for each in outsider("GET /games")["games"]] == [own]
    assert {each["game"] for each in outsider(f"GET /games/{own}/audit")["entries"]} == {own}
    assert api("GET G/audit") == before


def test_a_cursor_and_ids_of_another_game_are_worth_nothing(api):
    own = Api(api.app, f"{api.game}-own", api.acting_as("admin", f"{api.game}-own").token)
    own("PUT G", harbour(own.game))
    own("PUT I", {"seed": 7}, expect=201)
    crab = api.ids("crab")[0]

    own.feed(api.cursor(), expect=410)
    own(f"GET I/objects/{crab}/history", expect=404)
    assert own("POST I/reports", {"removed": [crab]}) == {"removed": [], "gone": [crab]}
    own("PUT G", harbour(api.game), expect=422)


def test_a_revoked_token_stops_working(empty):
    viewer = empty.acting_as("viewer")
    viewer("GET /games")

    people.revoke_token(empty.backend, people.list_tokens(empty.backend)[0].id)
    viewer("GET /games", expect=401)


def test_a_narrowed_token_reaches_only_its_instances(api):
    narrowed = api.acting_as("game_master", api.game, instances="e?_*")
    for name in ("eu_1", "es_"):
        narrowed(f"PUT G/instances/{name}", expect=201)
    narrowed("PUT G/instances/eu-1", expect=403)

    elsewhere = [line for line in LINES if line.split()[1].startswith("I")]
    everywhere = ["PUT G/rate", "DELETE G/rate", "GET G/audit", "GET G/spawners/crabs/instances"]
    for line in elsewhere + everywhere:
        assert narrowed.send(line).status_code == 403, line
    assert narrowed("GET G/spawners/crabs/contents")["items"]
    assert [each["name"] for each in narrowed("GET G/instances")["instances"]] == ["es_", "eu_1"]
    narrowed("POST G/feed", {"cursors": {"one": api.cursor()}}, expect=403)


def test_a_game_server_stops_only_what_its_token_started(api):
    server, another = api.acting_as("game_server"), api.acting_as("game_server")
    server("PUT G/instances/own", expect=201)
    for name in ("one", "own"):
        another(f"PUT G/instances/{name}", expect=200)
        another(f"DELETE G/instances/{name}", expect=403)
    server("DELETE G/instances/own", expect=204)


def test_a_post_may_stand_for_another_method_and_needs_that_ones_role(api):
    def post(caller, meant, method="POST"):
        headers = {"Authorization": f"Bearer {caller.token}", "X-HTTP-Method-Override": meant}
        path = f"/api/v1/games/{api.game}/instances/two"
        return api.app.test_client().open(path, method=method, headers=headers).status_code

    assert [post(api.acting_as("viewer"), "PUT"), post(api, "PUT")] == [403, 201]
    assert [post(api, "DELETE", "GET"), post(api, "DELETE"), post(api, "NO")] == [200, 204, 405]
