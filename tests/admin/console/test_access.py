"""Who may reach each route."""

import pytest
from spawnworker_admin.context import backend_of

from spawnworker.operations import people
from tests.admin.console.park import Park

ANYONE = None
VIEWER, MASTER, DESIGNER, ADMIN = people.USER_ROLES

# The least role for GET and for POST, or for whichever of them a route has.
LEAST = {
    "audit.everything": ADMIN,
    "audit.game": VIEWER,
    "editor.backdrop": VIEWER,
    "editor.delete": DESIGNER,
    "editor.despawn_leftovers": DESIGNER,
    "editor.edit": (VIEWER, DESIGNER),
    "editor.export": VIEWER,
    "editor.game_file": (VIEWER, DESIGNER),
    "editor.game_revision": VIEWER,
    "editor.game_revisions": VIEWER,
    "editor.names": VIEWER,
    "editor.new": DESIGNER,
    "editor.new_game": DESIGNER,
    "editor.picture": DESIGNER,
    "editor.picture_image": VIEWER,
    "editor.restore": DESIGNER,
    "editor.revisions": VIEWER,
    "editor.rollback": DESIGNER,
    "editor.spawners": VIEWER,
    "editor.upgrade_all": DESIGNER,
    "editor.upload": DESIGNER,
    "editor.world": (VIEWER, DESIGNER),
    "facts.facts": VIEWER,
    "facts.set_fact": MASTER,
    "facts.unset_fact": MASTER,
    "fleet.game": VIEWER,
    "fleet.games": VIEWER,
    "lifecycle.revive": MASTER,
    "lifecycle.start": MASTER,
    "lifecycle.stop": MASTER,
    "lifecycle.upgrade": MASTER,
    "panel.reasons": VIEWER,
    "panel.spawners": VIEWER,
    "people.change_role": ADMIN,
    "people.delete_user": ADMIN,
    "people.everyone": ADMIN,
    "people.new_link": ADMIN,
    "people.new_token": ADMIN,
    "people.new_user": ADMIN,
    "people.revoke_token": ADMIN,
    "placing.load": MASTER,
    "placing.remove": MASTER,
    "placing.repopulate": MASTER,
    "rates.clear_rate": MASTER,
    "rates.set_rate": MASTER,
    "reference.api": VIEWER,
    "scene.areas": VIEWER,
    "scene.listing": VIEWER,
    "scene.events": VIEWER,
    "scene.one_object": VIEWER,
    "scene.players_and_copies": VIEWER,
    "scene.show": VIEWER,
    "scene.snapshot": VIEWER,
    "sign_in.by_link": ANYONE,
    "sign_in.by_password": ANYONE,
    "sign_in.change_password": VIEWER,
    "sign_in.sign_out": VIEWER,
    "spawner.across": VIEWER,
    "spawner.detail": VIEWER,
    "statistics.of_fleet": VIEWER,
    "statistics.of_spawner": VIEWER,
    "statistics.show": VIEWER,
    "steering.despawn": MASTER,
    "steering.move_timer": MASTER,
    "steering.run": MASTER,
    "steering.switch": MASTER,
    "steering.switch_group": MASTER,
    "webhooks.delete": ADMIN,
    "webhooks.new": ADMIN,
    "webhooks.send_test": ADMIN,
    "webhooks.show": ADMIN,
}
# After these there is nothing left for the others to work on.
LAST = ("editor.delete", "lifecycle.stop", "sign_in.sign_out")


def requests_to(console, park, **replaced):
    """The endpoint, method and URL of everything that the console answers."""
    values = {
        "game": park.name,
        "instance": "one",
        "name": "wolves",
        "number": 1,
        "timer": "run",
        "command": "pause",
        "user": "nobody",
        "token_id": 2**30,
        "code": "unknown",
    } | replaced
    found = []
    for rule in console.url_map.iter_rules():
        if rule.endpoint.startswith("console."):
            _, url = rule.build({key: values[key] for key in rule.arguments})
            endpoint = rule.endpoint.removeprefix("console.")
            found += [(endpoint, method, url) for method in rule.methods & {"GET", "POST"}]
    return sorted(found, key=lambda each: (each[0] in LAST, each))


@pytest.mark.parametrize("role", [ANYONE, *people.USER_ROLES])
def test_each_route_admits_just_its_roles(console, client_as, park, role):
    client, ranks = client_as(role), [ANYONE, *people.USER_ROLES]
    requests = requests_to(console, park)
    assert {endpoint for endpoint, _, _ in requests} == LEAST.keys()
    for endpoint, method, url in requests:
        least = LEAST[endpoint]
        least = least[method == "POST"] if isinstance(least, tuple) else least
        response = client.open(url, method=method)
        if role is ANYONE:
            refused = response.headers.get("Location", "").startswith("/sign-in")
        else:
            refused = response.status_code == 403
        assert refused == (ranks.index(role) < ranks.index(least)), (method, url)
        assert response.status_code < 500, (method, url)


def test_no_post_is_taken_without_the_csrf_token(console, client_as, park):
    client = client_as(ADMIN)
    del client.environ_base["HTTP_X_CSRFTOKEN"]
    for _, method, url in requests_to(console, park):
        if method == "POST":
            response = client.post(url)
            assert (response.status_code, "out of date" in response.text) == (400, True), url


def test_an_api_token_opens_no_page(console):
    token = people.create_token(backend_of(console), "for the API", ADMIN)
    response = console.test_client().get("/people", headers={"Authorization": f"Bearer {token}"})
    assert response.location == "/sign-in?next=/people"


@pytest.mark.parametrize("text", ["a\0b", "9" * 400, "-1", "nan", "%_\\", "é<b>\u202e"])
def test_odd_text_anywhere_gets_a_message(console, client_as, backend, game_name, text):
    client, park = client_as(ADMIN), Park(backend, game_name)
    keys = "q scene type reason page before after id cursor spawner name value place at count rate"
    keys += " for version seed difficulty game role password current came_from position"
    keys += " by period show instance versus map span"
    everywhere = dict.fromkeys(keys.split(), text)
    for part in ("game", "instance", "name", "timer", "user", "code", None):
        plain = requests_to(console, park)
        odd = set(requests_to(console, park, **{part: text})) - set(plain) if part else plain
        for _, method, url in odd:
            response = client.open(url, method=method, query_string=everywhere, data=everywhere)
            assert response.status_code < 500, (method, url)
            assert "é<b>" not in response.text or response.mimetype != "text/html", (method, url)
