from spawnworker.engine.queries import totals
from tests.operations.open_worlds.test_copies import CAMPS


def test_copies_that_are_not_shown_count_all_the_same(island, monkeypatch):
    places = ", ".join(f"c{n}: {{tags: camp, area: {{at: [{n * 200}, 50]}}}}" for n in range(20))
    game = island(CAMPS, f"world: {{scenes: {{park: {{places: {{{places}}}}}}}}}")
    game.kill(place="c7", number=1)
    whole = game.detail("camps")
    assert whole.copies == {"respawning": 1, "full": 19}

    monkeypatch.setattr(totals, "MOST_COPIES_LISTED", 2)

    assert game.detail("camps") == whole | {"some_copies": whole.some_copies[:2]}
