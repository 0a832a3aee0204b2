"""The audit log says what happened, and can be narrowed."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from spawnworker.definition import check_document
from spawnworker.operations import games, people
from tests.admin.console.park import document, toast


def test_entries_name_only_what_changed(client_as, park, backend):
    master, wolf = client_as("game_master"), park.objects(type="wolf")[0].id
    park.report(removed=[wolf], by="a-player")
    for path, data in [
        ("pause?spawner=coins", {}),
        ("pause/group", {"scene": "park"}),
        ("pause/group", {"scene": "park"}),
        (f"remove?id={wolf}", {}),
        ("despawn", {"spawner": ["wolves", "coins"]}),
        ("run", {"spawner": ["wolves", "coins"]}),
    ]:
        toast(master.post(f"{park.url}/{path}", data=data))
    assert [(entry.action, entry.detail) for entry in games.audit(backend, park.name, limit=4)] == [
        ("run", {"placed": 5, "spawners": ["wolves"], "placed_nothing": ["coins"]}),
        ("despawn", {"spawners": ["wolves"], "despawned": 4}),
        ("pause", {"scene": "park", "spawners": ["treasure"]}),
        ("pause", {"spawners": ["coins"]}),
    ]


def test_the_api_narrows_it(client_as, park, backend):
    park.start("wolves")
    master = client_as("game_master")
    toast(master.post(f"{park.url}/pause?spawner=wolves"))
    toast(master.post(f"/games/{park.name}/instances/wolves/pause?spawner=coins"))
    token = people.create_token(backend, park.name, "viewer", park.name, people.COMMAND_LINE)

    def found(**query):
        headers = {"Authorization": f"Bearer {token}"}
        reply = master.get(f"/api/v1/games/{park.name}/audit", query_string=query, headers=headers)
        return [f"{entry['action']} {entry['subject']}" for entry in reply.json["entries"]]

    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    assert found(by="game_master") == found(action="pause") == ["pause wolves", "pause one"]
    assert found(instance="wolves") == ["pause wolves", "start wolves"]
    assert found(spawner="wolves") == ["pause one", f"apply {park.name}"]
    assert found(spawner="wolves", limit=1) == ["pause one"]
    assert found(spawner="wolf") == found(since=soon) == []
    assert found(until=soon) == found()


def test_the_page_narrows_it_and_shows_all_of_a_long_apply(visit, park, backend):
    more = document(park.name)
    more["spawners"] |= {f"crow-{n:02}": more["spawners"]["wolves"] for n in range(40)}
    games.apply(backend, park.name, check_document(more), "ada")
    page = visit(f"/games/{park.name}/audit", "viewer", timezone_id="Asia/Tokyo")
    rows = page.locator("tbody tr")
    page.get_by_label("Spawner", exact=True).fill("crow-39")
    expect(rows).to_have_count(1)
    rows.locator("summary").click()
    expect(rows.locator("details p")).to_contain_text("crow-39")

    page.get_by_label("Until").fill("2020-01-01T09:00")
    expect(page.get_by_text("No entry matches")).to_be_visible()
    assert "until=2020-01-01T00%3A00" in page.url
    page.reload()
    expect(page.get_by_label("Until")).to_have_value("2020-01-01T09:00")
