"""A game's revisions, in Chromium."""

from playwright.sync_api import expect

from spawnworker.definition import check_document
from spawnworker.operations import games
from tests.admin.console.park import HOSTILE


def deploy(park):
    file = games.export(park.backend, park.name)
    scene = next(iter(file["spawners"].values()))["scene"]
    file = file | {
        "world": file["world"] | {"types": file["world"]["types"] | {"yeti": {"name": HOSTILE}}},
        "kits": file.get("kits", {}) | {"hoard": [{"type": "yeti"}]},
        "spawners": file["spawners"]
        | {"yetis": {"scene": scene, "rules": [{"type": "yeti", "keep": 3}]}},
    }
    games.apply(park.backend, park.name, check_document(file), "ci", upgrade=True)


def test_a_save_is_shown_whole_and_rolled_back_after_a_preview(visit, park):
    deploy(park)
    page = visit(f"/games/{park.name}/revisions")
    page.get_by_role("link", name="Revision 2").click()
    expect(page.get_by_role("region", name="world types.yeti")).to_contain_text("<")
    expect(page.get_by_role("region", name="kit hoard")).to_contain_text("type: yeti")
    page.go_back()
    page.get_by_role("button", name="Roll back to this").click()
    expect(page.get_by_role("dialog")).to_contain_text("removes 3 objects")
    page.get_by_role("button", name="Roll back", exact=True).click()
    expect(page.get_by_role("region", name="Revision 3")).to_contain_text("roll back to 1")
    assert "yetis" not in games.export(park.backend, park.name)["spawners"]


def test_a_rollback_is_refused_if_the_game_was_saved_since_its_preview(visit, park):
    deploy(park)
    page = visit(f"/games/{park.name}/revisions")
    page.get_by_role("button", name="Roll back to this").click()
    expect(page.get_by_role("dialog")).to_contain_text("yetis")
    games.delete_spawner(park.backend, park.name, "yetis", "ada")
    page.get_by_role("button", name="Roll back", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("has been saved since")


def test_what_a_deleted_spawner_left_is_despawned_from_its_revisions(visit, park):
    deploy(park)
    games.delete_spawner(park.backend, park.name, "yetis", "ada")
    page = visit(f"/games/{park.name}/spawners/yetis/revisions")
    page.get_by_role("button", name="Despawn its objects").click()
    expect(page.get_by_role("dialog")).to_contain_text("removes 3 objects")
    page.get_by_role("button", name="Despawn", exact=True).click()
    expect(page.get_by_text("Despawned what yetis left behind")).to_be_visible()
    expect(page.get_by_role("button", name="Despawn its objects")).to_have_count(0)
