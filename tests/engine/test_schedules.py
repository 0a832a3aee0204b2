import pytest

from tests.engine.harness import moments, ms, play

VIENNA = "time_zone: Europe/Vienna"


def coins(when, more=""):
    return f"s: {{when: {when}, rules: [{{type: coin}}], {more}}}"


def times(game):
    return [each.spawned_at[5:16] for each in game.spawned()]


@pytest.mark.parametrize(
    ("when", "births"),
    [
        ("start", "0s"),
        ("{every: 7m}", "0s 7m 14m"),
        ("repopulate", "0s 5m 10m 15m"),
        ("{once_after: 10m}", "10m"),
        ("{once_after: 0s}", "0s"),
        ("{daily: 08:10}", "10m"),
        ("{daily: 08:00}", "0s"),
        ("{cron: '*/6 * * * MON'}", "0s 6m 12m"),
        ("{cron: '*/6 * * * TUE'}", ""),
        ("{fewer_than: 3}", "0s 1m 2m"),
        ("{event: bell}", ""),
    ],
)
def test_the_runs_of_the_first_quarter_hour(when, births):
    game = play(coins(when))
    game.wait("15m")
    assert game.births() == moments(births)


@pytest.mark.parametrize(
    ("when", "births"),
    [
        ("start", "90s"),
        ("{every: 5m}", "90s 390s"),
        ("{once_after: 5m}", "5m"),
        ("{once_after: 1m}", "90s"),
        ("{fewer_than: 3}", "90s 150s 210s"),
        ("{daily: 08:01}", ""),
    ],
)
def test_a_spawner_that_is_picked_up_later(when, births):
    game = play()
    game.wait("90s")
    game.edit(coins(when))
    game.wait("6m")
    assert game.births() == moments(births)


@pytest.mark.parametrize("late", [3, 20])
def test_late_runs_do_not_make_an_interval_drift(late):
    game = play(coins("{every: 1m}"))
    game.stall(f"{60 + late}s")
    game.work()
    game.wait("2m")
    assert game.births()[2:] == moments("2m 3m")


def test_an_interval_counts_from_the_run_and_a_respawn_from_the_loss():
    game = play("""
        coins: {when: {every: 10m}, rules: [{type: coin, keep: 1}]}
        wolves: {rules: [{type: wolf, keep: 1, respawn: 10m}]}
    """)
    game.wait("7m")
    game.kill()
    game.wait("15m")
    assert game.births("coin") == moments("0s 10m")
    assert game.births("wolf") == moments("0s 17m")


@pytest.mark.parametrize("when", ["{daily: 02:30}", "{cron: '30 2 * * *'}"])
@pytest.mark.parametrize(
    ("start", "runs"),
    [
        ("2027-03-27T00:00Z", ["03-27T01:30", "03-28T01:00", "03-29T00:30"]),
        ("2027-10-30T00:00Z", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]),
    ],
)
def test_a_skipped_local_time_runs_after_the_gap_and_a_repeated_one_once(when, start, runs):
    game = play(coins(when), VIENNA, at=start)
    game.wait("70h")
    assert times(game) == runs


@pytest.mark.parametrize(
    "spawner",
    [
        coins("{daily: 20:00}"),
        coins("{cron: '0 20 * * *'}"),
        coins("{every: 12h}", "otherwise: wait, only_while: [{time_between: 20:00-21:00}]"),
        coins("{every: 12h}", "otherwise: wait, only_while: [during: {cron: 0 20 * * *, for: 1h}]"),
    ],
)
@pytest.mark.parametrize(
    ("start", "runs"),
    [
        ("2027-03-27T00:00Z", ["03-27T19:00", "03-28T18:00"]),
        ("2027-10-30T00:00Z", ["10-30T18:00", "10-31T19:00"]),
    ],
)
def test_local_times_hold_on_both_changeover_days(spawner, start, runs):
    game = play(spawner, VIENNA, at=start)
    game.wait("2d")
    assert times(game) == runs


def test_an_instance_may_have_its_own_time_zone():
    game = play(coins("{daily: 06:00}"), VIENNA, time_zone="Asia/Kolkata")
    game.wait("1d")
    assert times(game) == ["01-05T00:30"]


def test_a_new_time_zone_moves_the_next_run():
    game = play(coins("{daily: 12:00}"))
    game.edit(rest=VIENNA)
    game.wait("1d")
    assert times(game) == ["01-04T11:00"]


def test_below_its_threshold_a_spawner_adds_its_full_count():
    game = play("s: {when: {fewer_than: 5}, rules: [{type: coin, count: 3}]}")
    game.wait("10m")
    assert game.births() == moments("0s 0s 0s 1m 1m 1m")


def test_a_threshold_is_looked_at_on_whole_minutes_from_pick_up():
    game = play(coins("{fewer_than: 1}"), at="2027-01-04T08:00:20Z")
    game.wait("610s")
    game.kill()
    game.wait("5m")
    assert game.births() == moments("0s 11m")


def test_a_threshold_counts_top_level_objects_of_all_its_types_whoever_placed_them():
    game = play("a: {rules: [{type: coin}, {type: chest, contains: [{type: coin, count: 9}]}]}")
    game.add("coin", 9, "town")
    (dropped,) = game.add("gem")
    game.edit("s: {when: {fewer_than: 2}, rules: [{type: coin}, {type: gem}]}")
    game.wait("5m")
    assert game.count(spawner="s") == 0
    game.wait("1s")
    game.report(moved=[{"id": dropped, "scene": "town"}])
    game.wait("59s")
    assert game.count(spawner="s") == 2


def test_an_event_runs_the_spawners_of_its_scene_or_of_all():
    game = play("""
        coins: {when: {event: bell}, rules: [{type: coin}]}
        gems: {when: {event: bell}, scene: town, rules: [{type: gem}]}
        bats: {when: {event: dusk}, rules: [{type: bat}]}
    """)
    assert [each.type for each in game.send("bell")] == ["coin", "gem"]
    assert [each.type for each in game.send("bell", scene="town")] == ["gem"]
    assert game.send("unheard") == []
    assert game.census() == {"coin": 1, "gem": 2}


@pytest.mark.parametrize(
    ("when", "births"),
    [
        ("{every: 1h}", "0s 4350m 73h"),
        ("{cron: '0 * * * *'}", "0s 4350m 73h"),
        ("{daily: 09:00}", "4350m 73h"),
        ("{once_after: 1h}", "4350m"),
        ("{fewer_than: 3}", "0s 4350m 4351m"),
    ],
)
def test_the_runs_missed_in_downtime_become_one(when, births):
    game = play(coins(when))
    game.stall("3d30m")
    game.work()
    game.wait("30m")
    assert game.births() == moments(births)


def test_the_expiries_and_respawns_missed_in_downtime_all_happen():
    game = play("""
        coins: {lifetime: 1m-1h, rules: [{type: coin, count: 100}]}
        wolves: {rules: [{type: wolf, keep: 100, respawn: 1m-1h}]}
    """)
    game.kill("wolf")
    game.stall("2h")
    game.work()
    assert game.census() == {"wolf": 100}
    assert game.removals()[100:] == [(ms("2h"), "expired")] * 100
