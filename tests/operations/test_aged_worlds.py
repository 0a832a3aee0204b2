"""Facts, traces and props move out of the rows that a death rewrites, and nobody can tell."""

import random

import pytest
import sqlalchemy as sa

from spawnworker.engine.changes import reports
from spawnworker.engine.model.state import locate, shard_of_scene
from spawnworker.engine.queries.history import history_of
from spawnworker.errors import TooLarge
from spawnworker.store import objects, shards, tables
from spawnworker.store.changes import Changes
from tests.engine.harness import InMemory, as_json, game_file

HERD = """
wolves: {rules: [{type: wolf, keep: 70, respawn: 1h}]}
chests: {scene: town, rules: [{type: chest, count: 3, contains: [{type: coin, count: 2}]}]}
stormy: {only_while: [{fact: f7, is: 1}], rules: [{type: bat, keep: 1}]}
"""


class Remembering(InMemory):
    def history(self, id):
        number, key = locate(id, len(self._shards))
        thing = self._shards[number].pages[key].holding(id)
        return as_json(history_of(self.rulebook.revision, thing))


def many_facts(rolls, count):
    return {f"f{rolls.randrange(300)}": rolls.choice([None, 1, "x" * 30]) for _ in range(count)}


@pytest.mark.parametrize("seed", range(3))
def test_an_aging_world_stays_what_it_is_in_memory(start, seed):
    rolls = random.Random(seed)
    games = [start(HERD, "shards: 2"), Remembering(game_file(HERD, "shards: 2"))]

    def living(game):
        return [each.id for type in ("wolf", "chest", "coin") for each in game.live(type)]

    known = [living(game) for game in games]
    for turn in range(25):
        some = rolls.sample(range(len(known[0])), rolls.choice([1, 5, 60]))
        bags = [rolls.choice([None, rolls.randbytes(100).hex()]) for _ in some]
        facts, kind = many_facts(rolls, rolls.choice([2, 80])), rolls.randrange(5)
        for game, all_ids in zip(games, known, strict=True):
            ids = [all_ids[index] for index in some]
            updates = [{"id": id, "props": {"bag": b}} for id, b in zip(ids, bags, strict=True)]
            parts = [
                {"moved": [{"id": id, "at": [turn, 1]} for id in ids * 4]},
                {"updated": updates},
                {"facts": facts, "scene_facts": {"park": facts}},
                {"removed": ids[:5]},
                {"rejected": ids[:1]},
            ]
            game.report(**parts[kind], by=f"server {turn}")

    def told(game, ids):
        def without_ids(view):
            return view | {"id": None, "parent": view.parent and ids.index(view.parent)}

        view, pasts = game.describe(), [game.history(id) for id in ids]
        stories = [(without_ids(past.object), past.history) for past in pasts]
        return view.facts, view.scenes, game.census(), stories

    stored, simulated = games
    assert told(stored, known[0]) == told(simulated, known[1])
    assert {o.id: o.props for o in stored.snapshot()} == {o.id: o.props for o in stored.live()}
    for game in games:
        game.report(removed=list(game.objects))
    assert told(stored, known[0]) == told(simulated, known[1])
    pages = tables.pages.c
    left = sa.select(sa.func.count()).where(pages.shard_id.in_(stored.shard_ids))
    assert stored.query(left.where(pages.key.regexp_match("^[otw]"))) == 0


@pytest.fixture
def written(monkeypatch):
    """The bytes of heads and pages in each write."""
    sizes, write = [], Changes.write

    def measured(changes, connection):
        rows = [row for rows in changes._rows.values() for row in rows]
        sizes.append(sum(len(each) for row in rows for each in row if isinstance(each, bytes)))
        write(changes, connection)

    monkeypatch.setattr(Changes, "write", measured)
    return sizes


def test_a_death_writes_no_more_in_an_aged_world_than_in_a_fresh_one(start, written):
    game, rolls = start(HERD), random.Random(0)
    ids = [each.id for each in game.live("wolf")]
    game.report(removed=ids[:1])
    fresh, facts = written[-1], {f"q{n}": rolls.getrandbits(40) for n in range(2_000)}
    game.report(
        facts=facts,
        scene_facts={"park": facts},
        updated=[{"id": id, "props": {"bag": rolls.randbytes(1000).hex()}} for id in ids],
        moved=[{"id": id, "at": [rolls.random(), 1]} for id in ids * 20],
    )

    game.report(removed=ids[1:2])

    assert written[-1] < 1.5 * fresh


def test_the_limits_on_facts_hold_once_they_are_in_pages(start, monkeypatch):
    monkeypatch.setattr(reports, "MOST_FACTS", 200)
    monkeypatch.setattr(reports, "MOST_FACT_BYTES", 1 + 200 * len('"f100":1,'))
    game = start(HERD)
    game.report(facts={f"f{number}": 1 for number in range(100, 300)})
    for too_much in ({"f300": 1}, {"f100": 10}):
        with pytest.raises(TooLarge):
            game.report(facts=too_much)
    game.report(facts={"f100": None, "f300": 2})
    assert len(game.describe().facts) == 200


def test_an_object_of_the_games_own_locks_only_the_shards_that_it_touches(start, monkeypatch):
    game, locked, select = start(HERD, "shards: 16"), set(), shards.select
    monkeypatch.setattr(
        shards, "select", lambda c, ids, how: locked.update(ids := list(ids)) or select(c, ids, how)
    )

    game.report(added=[{"id": "g-1", "type": "coin", "scene": "park"}])
    assert game.report(removed=["g-1"]).removed == ["g-1"]

    assert locked == {game.shard_ids[number] for number in (0, shard_of_scene("park", 16))}


@pytest.mark.parametrize(
    "wanted",
    [{"scene": "town"}, {"type": "coin"}, {"spawner": "chests"}, {"type": "coin", "scene": "town"}],
)
def test_a_filtered_snapshot_decodes_only_the_pages_of_its_answer(start, monkeypatch, wanted):
    game = start(HERD + "more: {rules: [{type: wolf, count: 500}]}")
    game.report(moved=[{"id": game.live("wolf")[100].id, "scene": "town"}])
    expected = [each for each in game.snapshot() if wanted.items() <= each.items()]
    decoded, decode = [], objects._decode_objects
    monkeypatch.setattr(objects, "_decode_objects", lambda body: decoded.append(1) or decode(body))

    assert expected and game.snapshot(**wanted) == expected
    assert len(decoded) == len({each.id[:-2] for each in expected})


def test_a_filtered_snapshot_is_whole_as_an_instance_grows_large_and_small_again(start):
    game, neighbour = start(HERD), start(HERD + "more: {rules: [{type: wolf, count: 500}]}")

    def assert_whole():
        for wanted in ({"type": "wolf"}, {"scene": "town"}, {"spawner": "wolves"}):
            expected = [each for each in game.snapshot() if wanted.items() <= each.items()]
            assert expected and game.snapshot(**wanted) == expected

    assert_whole()
    crowd = game.load(type="wolf", scene="town", count=objects.LABELLED_FROM)
    game.report(moved=[{"id": game.live("wolf")[0].id, "scene": "town"}])
    assert_whole()
    game.report(removed=[each.id for each in crowd[100:]])
    assert_whole()
    assert neighbour.snapshot(type="wolf", scene="town") == []
