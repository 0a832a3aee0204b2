"""Statistics equal a count of the feed."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from spawnworker.cli.remote.stats import as_spreadsheet
from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.times import DAY, HOUR, MINUTE
from spawnworker.errors import Unavailable
from spawnworker.operations.statistics import retention
from spawnworker.operations.statistics.activity import activity
from spawnworker.operations.statistics.counts import DIMENSIONS
from spawnworker.operations.statistics.grid import MOST_CELLS, Grid
from spawnworker.operations.statistics.heat import heat_of
from spawnworker.operations.statistics.marks import marks
from spawnworker.operations.statistics.population import population, thinned
from spawnworker.operations.statistics.shares import EntryShare, flag
from spawnworker.operations.upkeep import bookkeeping
from spawnworker.operations.upkeep.bookkeeping import read_ledgers, settle
from spawnworker.store import statistics
from tests.liveops.recount import COLUMNS, counted, recount


def play(mine, dice, instances, moves):
    for _ in range(moves):
        at = f"G/instances/{dice.choice(instances)}"
        ids = [each["id"] for each in mine(f"GET {at}/objects")["objects"]]
        some = dice.sample(ids, min(3, len(ids)))
        line, body = dice.choice(
            [
                *[("reports", {"removed": some, "by": "ada"})] * 3,
                ("reports", {"rejected": some[:1]}),
                ("events", {"name": "payday", "player": {"id": "ada"}}),
                ("load", {"type": "gold", "scene": "camp", "count": 2}),
                ("spawners/trolls/despawn", None),
                ("scenes/pit/repopulate", None),
            ]
        )
        mine(f"POST {at}/{line}", body)
        mine.wait(dice.choice([1_234, 12 * MINUTE, 50 * MINUTE, 9 * HOUR]))
        if dice.random() < 0.3:
            read_ledgers(mine.backend, gather_for=0)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_grouping_and_period_equals_a_count_of_the_feed(mine, seed):
    dice, names, began = random.Random(seed), ["a_1", "a-2", "b_1"], mine.now
    for name in names:
        mine.start(name, seed)
    play(mine, dice, names, 20)
    mine("POST G/instances/b_1/events", {"name": "payday", "player": {"id": "ada"}})
    edited = mine.document()
    edited["spawners"]["veins"]["rules"][0]["keep"] = 1
    mine("PUT G", edited)
    mine.wait(1)
    feeds = {name: mine.whole_feed(name) for name in names}
    mine("DELETE G/instances/a_1", expect=204)
    settle(mine.backend)
    assert {column for _, column in recount(feeds.items(), [])[0]} == set(COLUMNS)

    for by in [
        DIMENSIONS,
        *([name] for name in DIMENSIONS),
        *(dice.sample(DIMENSIONS, 3) for _ in range(6)),
    ]:
        counts, means = recount(feeds.items(), by)
        assert counted(mine.backend, mine.game, by) == (counts, pytest.approx(means, abs=0.001))

    detail = recount(feeds.items(), ["instance", "hour", "spawner", "type"])[0]
    for patterns, instances in (((), names), (("a_*",), ["a_1"]), (("a*", "*2"), ["a-2"])):
        for _ in range(5):
            start, until = sorted(dice.randrange(began, mine.now + DAY, HOUR) for _ in range(2))
            question = {"start": start, "until": until, "instances": patterns, "type": "coal"}
            assert counted(mine.backend, mine.game, ["spawner"], **question)[0].total() == sum(
                number
                for ((instance, hour, _, type), _), number in detail.items()
                if instance in instances
                and type == "coal"
                and rfc3339(start) <= hour < rfc3339(until)
            )


def test_a_fold_that_fails_or_races_another_counts_nothing_twice(mine, monkeypatch):
    mine.start()
    fold = bookkeeping.fold

    def fold_and_fail(*arguments):
        fold(*arguments)
        raise Unavailable("cut off before the commit")

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(bookkeeping, "fold", fold_and_fail)
        settle(mine.backend)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(settle, [mine.backend] * 4))
    assert [row["spawned"] for row in mine.stats("type=troll")] == [2]


def test_what_did_not_happen_is_not_counted(mine):
    mine.start()
    before, edited = mine.stats(), mine.document()
    edited["spawners"]["trolls"]["rules"][0]["keep"] = 9
    mine("PUT G?dry_run", edited)
    mine("POST I/reports", {"removed": mine.ids("troll"), "players": {"nowhere": 1}}, expect=422)
    assert mine.stats() == before


def test_the_answer_is_spelled_as_the_manual_says(mine):
    mine.start()
    mine.wait(90_000)
    mine.take("troll", 1, by="ada")
    assert mine.stats("by=type,day&spawner=trolls") == [
        {"type": "troll", "day": rfc3339(mine.now)[:10], "spawned": 2, "given": 0, "taken": 1}
        | {"expired": 0, "despawned": 0, "mean_seconds_to_take": 90}
    ]
    [removed] = (event for event in mine.whole_feed("one") if event["kind"] == "removed")
    assert (removed["type"], removed["spawner"], removed["by"]) == ("troll", "trolls", "ada")
    for query in ("by=typo", "from=soon", "from=2027-02-01&until=2027-01-01", "instance=a%25"):
        mine(f"GET G/stats?{query}", expect=422)


def test_a_narrowed_token_counts_only_its_instances(mine):
    for name in ("eu-1", "us-1"):
        mine.start(name)
    settle(mine.backend)
    narrowed = mine.acting_as("viewer", mine.game, instances="eu-*")
    assert narrowed("GET G/stats?type=troll&instance=*")["rows"][0]["spawned"] == 2
    narrowed("GET G/stats/tables", expect=403)


def test_tables_level_off_and_totals_outlast_the_detail(mine):
    def sizes():
        query = "SELECT count(*) FROM {} t JOIN games g ON g.id = game_id WHERE g.name = %s"
        with mine.database() as connection:
            tables = ("stat_hours", "stat_instances", "stat_heat", "stat_minutes", "stat_days")
            return [connection.execute(query.format(t), [mine.game]).fetchone()[0] for t in tables]

    def live_a_day(after):
        mine.now += after
        mine.start()
        mine.take("troll")
        mine("DELETE I", expect=204)
        settle(mine.backend)
        while retention.prune(mine.backend, rows=2):
            pass
        return sizes()

    began, first = rfc3339(mine.now), live_a_day(0)
    assert all(first) and live_a_day(36 * DAY) == [*first[:-1], 2 * first[-1]]
    assert [row["taken"] for row in mine.stats(f"from={began}&by=day")] == [2, 2]
    assert "35 days" in mine(f"GET G/stats?from={began}&by=place", expect=422)["detail"]
    assert live_a_day(365 * DAY)[-1] == 2 * first[-1]
    with mine.database() as connection:
        old = f"SELECT FROM {statistics.shifts.name} WHERE start < %s"
        assert not connection.execute(old, [mine.now - DAY]).fetchall()


def test_draws_are_those_of_the_table_as_it_is_now(mine):
    mine.start()
    for _ in range(3):
        mine.take("coal")
        mine.wait(11 * MINUTE)
    spawned = {row["type"]: row["spawned"] for row in mine.stats("spawner=veins")}
    [table] = mine("GET G/stats/tables")["tables"]
    assert [(e["label"], e["odds"], e["drawn"], e["suspicious"]) for e in table["entries"]] == [
        ("coal", 0.75, spawned["coal"], False),
        ("gold", 0.25, spawned["gold"], False),
    ]
    edited = mine.document()
    edited["spawners"]["veins"]["rules"][0]["pick"][1]["weight"] = 9
    mine("PUT G", edited)
    assert mine("GET G/stats/tables")["tables"] == []

    edited["spawners"]["veins"]["rules"][0]["pick"][1]["cooldown"] = "1h"
    mine("PUT G", edited)
    mine.start("two")
    settle(mine.backend)
    [table] = mine("GET G/stats/tables")["tables"]
    assert [entry["conditional"] for entry in table["entries"]] == [False, True]


def test_only_shares_that_chance_cannot_explain_are_flagged():
    def flagged(weights, draws, seed, conditional=()):
        drawn = random.Random(seed).choices(range(3), weights, k=draws)
        odds = enumerate([0.9, 0.099, 0.001])
        entries = [EntryShare("", p, drawn.count(i), i in conditional) for i, p in odds]
        flag(entries, 0.001)
        return [entry.suspicious for entry in entries]

    assert not any(any(flagged([900, 99, 1], n, s)) for n in (1, 30, 3_000) for s in range(100))
    assert flagged([900, 99, 4], 20_000, 1) == [False, False, True]
    assert flagged([900, 0, 1], 20_000, 1, conditional=[1]) == [False] * 3


def test_the_heat_map_shows_where_objects_were_taken(mine):
    mine.start()
    places = [each["at"] for each in mine("GET I/objects?type=troll")["objects"]]
    for type in ("troll", "coal"):
        mine.take(type)
        settle(mine.backend)
    heat = heat_of(mine.backend, mine.game, "pit", type="troll")
    assert sum(count for *_, count in heat.cells) == 2 and heat.size <= 4
    for x, y in places:
        assert any(0 <= x - a < heat.size and 0 <= y - b < heat.size for a, b, _ in heat.cells)


@pytest.mark.parametrize("extent", [0.01, 1e3, 1e300])
def test_a_grid_stays_small_and_loses_nothing(extent):
    dice, whole = random.Random(1), Grid()
    for _ in range(3):
        part = Grid()
        for _ in range(3_000):
            part.add("coal", (dice.uniform(-extent, extent), dice.uniform(-extent, extent)))
        whole.absorb(statistics.unpack(statistics.pack(part), Grid))
    assert sum(whole.cells.values()) == 9_000 and MOST_CELLS / 8 < len(whole.cells) <= MOST_CELLS


def test_a_population_shows_every_dip_whether_or_not_it_is_folded(mine):
    began = mine.now
    mine.start()
    mine.wait(MINUTE)
    mine.take("troll")
    settle(mine.backend)
    mine.wait(30 * MINUTE)
    mine.wait(MINUTE)
    mine.take("troll", 1)
    mine.wait(MINUTE)
    points = population(mine.backend, mine.game, "one", "trolls", HOUR)
    minutes = [((time - began) // MINUTE, live) for time, live in points]
    assert minutes == [(0, 2), (1, 0), (31, 2), (32, 1), (33, 1)]

    many = [(time, 0 if time == 77_777 else 5 + time % 2) for time in range(100_000)]
    assert (77_777, 0) in thinned(many) and len(thinned(many)) < 1_000


def test_the_fleets_activity_and_a_games_marks(mine):
    mine.now += 500 * DAY  # clear of the other tests' games
    mine.start()
    with mine.database() as connection:
        late = "UPDATE shards SET due_at = extract(epoch FROM now()) * 1000 - %s WHERE id = ANY(%s)"
        connection.execute(late, [HOUR, mine.shard_ids()])
    mine.wait(20 * MINUTE)
    spawned = sum(row["spawned"] for row in mine.stats())
    slices = activity(mine.backend, HOUR, MINUTE)
    assert (len(slices), sum(each.spawned for each in slices)) == (60, spawned)
    assert slices[-1].worst_lateness >= slices[-1].mean_lateness > HOUR - MINUTE
    assert slices[-2].worst_lateness is None

    mine("PUT G/rate", {"rate": 2, "for": "1h"})
    mine("PUT I/rate", {"rate": 0.5, "for": "1h"})
    found = marks(mine.backend, mine.game, 0)
    assert [mark.kind for mark in found] == ["save", "rate", "rate"]
    assert found[-1].text.endswith("set rate 0.5× in one")


def test_names_stay_text_in_a_spreadsheet():
    misread = ["-A1", "007", "1e5", "1-2", "1.10", "mar-1", "TRUE", "123456789012345678"]
    kept = ["wolf", "20001", "1st-floor", "march-hare", "प्रिया"]
    text = as_spreadsheet(["type", "day", "taken"], [[n, "2027-01-04", 1] for n in misread + kept])
    names = [f"'{name}" for name in misread] + kept
    assert text.splitlines()[1:] == [f"{name},2027-01-04,1" for name in names]


def test_the_longest_names_stop_no_fold(mine):
    dice = random.Random(1)
    spawner, type, scene, place = (
        "".join(chr(dice.randrange(0x20000, 0x2A000)) for _ in range(200)) for _ in range(4)
    )
    world = {"types": {type: {}}, "scenes": {scene: {"places": {place: {}}}}}
    spawners = {spawner: {"scene": scene, "rules": [{"type": type, "keep": 1}]}}
    mine("PUT G?prune", {"game": mine.game, "world": world, "spawners": spawners})
    mine.start()
    assert [(row["scene"], row["spawned"]) for row in mine.stats("by=scene")] == [(scene, 1)]


@pytest.mark.parametrize("longitude", [0, 180])
def test_a_heat_map_is_as_fine_on_the_date_line_as_anywhere(mine, longitude):
    mine.game += "-geo"
    scenes = {"sea": {"area": {"at": {"lat": 10, "lon": longitude}, "radius": 500}}}
    world = {"coordinates": "geo", "types": {"fish": {}}, "scenes": scenes}
    spawners = {"fish": {"scene": "sea", "rules": [{"type": "fish", "keep": 50}]}}
    mine("PUT G", {"game": mine.game, "world": world, "spawners": spawners})
    mine.start()
    mine.take("fish")
    settle(mine.backend)
    assert 0.0001 < heat_of(mine.backend, mine.game, "sea").size < 0.001
