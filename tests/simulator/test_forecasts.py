from pathlib import Path

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from spawnworker.definition import check_document
from spawnworker.examples import examples
from spawnworker.simulator.charts import Axes, figure, heat_map, percent
from spawnworker.simulator.comparison import compare
from spawnworker.simulator.cues import Cue, Take
from spawnworker.simulator.forecasting import make_forecast
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.report import comparison_html, report_html
from spawnworker.simulator.results import Scatter
from spawnworker.simulator.script import Script
from spawnworker.simulator.simulation import rulebook_of
from tests import chromium
from tests.engine.harness import START, checked, game_file, moment, ms

NOW = moment(START)


def forecast(spawners, cues=(), length="12h", seeds=5):
    rulebook = rulebook_of(checked(game_file(spawners)))
    return make_forecast(
        Scenario(rulebook, NOW, NOW + ms(length), Script(list(cues))), range(seeds)
    )


def test_population_and_yield_match_what_can_be_worked_out_by_hand():
    found = forecast("s: {when: {every: 10m}, lifetime: 5m, rules: [{type: coin, count: 2-6}]}")
    (coins,) = found.types
    assert coins.spawned_per_hour == coins.expired_per_hour == pytest.approx(24, rel=0.1)
    assert (coins.mean_live, coins.peak) == (pytest.approx(2, rel=0.15), 6)
    assert len(coins.spawned.mean) == 12
    assert sum(coins.spawned.low) < sum(coins.spawned.mean) < sum(coins.spawned.high)


def test_the_band_spans_the_seeds_at_each_time():
    found = forecast("s: {when: {once_after: 6h}, rules: [{type: coin, count: 1-100}]}", seeds=40)
    live, late = found.types[0].live, [time > NOW + ms("6h") for time in found.times]
    assert [bool(mean) for mean in live.mean] == late
    assert live.low[-1] < 25 < 35 < live.mean[-1] < 65 < 75 < live.high[-1]


def test_time_held_back_is_shared_out_by_reason():
    found = forecast(
        """
        idle: {when: {event: e}, rules: [{type: gem}]}
        wolf:
          only_while: [{time_between: 11:00-23:00}]
          rules: [{type: wolf, keep: 1, respawn: 20s}]
        """,
        [Cue(after=ms("1m"), every=ms("1m"), remove=Take())],
    )
    wolf, idle = found.holdups
    expected = {"condition": 0.25, "respawning": 0.25, "full": 0.5}
    assert wolf.shares == pytest.approx(expected, abs=0.04)
    assert (idle.held_back, idle.example) == (0, None)
    assert wolf.example.startswith(("Only while the time", "1 of 1 respawning"))
    assert found.types[0].taken_per_hour == pytest.approx(45, abs=1)


def test_positions_and_rooms_are_gathered_by_scene_without_contents():
    castle, park = forecast("""
        a: {rules: [{type: chest, where: {at: [3, 4]}, contains: [{type: coin}]}]}
        b: {scene: castle, rules: [{type: bat, count: 2, where: {place: gate}}]}
    """).scatters
    assert (castle.places, park.positions) == ({"gate": 10}, [(3, 4)] * 5)


def test_a_heat_map_has_north_up_and_is_darkest_where_most_objects_are():
    drawn = heat_map(Scatter("a", 10, False, [(0, 0)] * 9 + [(10, 10)], {}))
    (faint, north_east), (dark, south_west) = drawn.shades
    assert faint < dark == 1
    assert (north_east, south_west) == ("M18 1h1v1h-1z", "M1 18h1v1h-1z")


def test_a_heat_map_holds_together_across_the_date_line():
    drawn = heat_map(Scatter("a", 2, True, [(179.999, 60), (-179.999, 60)], {}))
    assert drawn.extent == "111 m across"


@pytest.mark.parametrize(
    ("start", "length", "labels"),
    [
        ("2027-01-04T23:59:58+01", "4s", "23:59:58|23:59:59|05 Jan|00:00:01|00:00:02"),
        ("2027-03-28T00:00+01", "23h", "28 Mar|06:00|12:00|18:00|29 Mar"),
        ("2027-01-04T08:20+01", "3d", "12:00|05 Jan|12:00|06 Jan|12:00|07 Jan"),
    ],
)
def test_time_axes_are_marked_at_round_local_times(start, length, labels):
    axes = Axes(moment(start), moment(start) + ms(length), "Europe/Vienna", 1)
    assert "|".join(label for _, label in axes.time_ticks()) == labels


def test_figures_never_round_something_to_nothing_or_to_everything():
    assert list(map(figure, [0, 0.000042, 0.456, 10, 12.34, 1234.5])) == [
        *("0", "0.000042", "0.46", "10", "12.3", "1,234")
    ]
    assert list(map(percent, [0, 0.005, 0.5, 0.997, 1])) == ["0%", "<1%", "50%", ">99%", "100%"]


def game(spawners, rest=""):
    return checked(game_file(spawners, rest)).game


def mean_live(side):
    return {each.type: each.mean_live for each in side.types}


def test_an_edit_is_compared_with_what_it_replaces():
    before = game("old: {rules: [{type: wolf, keep: 2}]}\nother: {rules: [{type: bat}]}")
    after = game("new: {only_instances: [eu], rules: [{type: wolf, keep: 5}]}")
    comparison = compare(before, after, "new", start=NOW, old_name="old", taken=0)
    assert (mean_live(comparison.before), mean_live(comparison.after)) == ({"wolf": 2}, {"wolf": 5})
    assert comparison.after.end == NOW + ms("1d")
    page = html.fromstring(comparison_html(comparison))
    assert page.xpath("//tbody/tr[1]/*/text()") == ["wolf, live on average", "2", "5"]
    assert not page.xpath("//script | //style | //*[@style]")
    assert compare(before, after, "new", start=NOW, taken=0).before is None


def test_a_comparison_brings_along_the_spawners_and_players_that_bear_on_it():
    linked = game("""
        boss: {lifetime: 6h, rules: [{type: wolf}]}
        rival: {rules: [{type: bat, count: 3}]}
        s:
          when: {once_after: 1s}
          only_while: [{alive: boss}, {players_at_least: 4}]
          otherwise: despawn
          limits: {in_scene: 7}
          rules: [{type: bat, keep: 9}]
    """)
    found = compare(None, linked, "s", start=NOW, taken=0).after
    assert mean_live(found) == {"bat": pytest.approx(1, abs=0.02)}


def test_a_comparison_sends_the_event_that_a_spawner_waits_for():
    gifts = game("s: {when: {event: join}, where: player, rules: [{type: gem, count: 2}]}")
    assert compare(None, gifts, "s", start=NOW).after.types[0].spawned_per_hour == 2


def test_a_comparison_sends_the_event_from_each_species_in_turn():
    gifts = game("""
        s:
          when: {event: join}
          where: player
          rules:
            - {type: gem, count: 3, only_if: [{species: Human}]}
            - {type: coin, count: 3, only_if: [{species: Robot}]}
            - {type: chest, count: 3, only_if: [{not: {species: Human}}]}
    """)
    comparison = compare(None, gifts, "s", start=NOW)
    found = {each.type: each.spawned_per_hour for each in comparison.after.types}
    assert found == {"gem": 1, "coin": 1, "chest": 2}
    assert "of each species in turn" in comparison_html(comparison)


def test_a_comparison_puts_the_edited_type_first_and_calls_it_by_name():
    def with_rare(count):
        types = {f"t{n}": {"name": f"Type {n}"} for n in range(15)}
        rules = [{"type": type, "keep": 9 if type != "t14" else count} for type in types]
        world = {"types": types, "scenes": {"a": {"area": {"at": [0, 0], "radius": 9}}}}
        written = {"game": "g", "world": world, "spawners": {"s": {"scene": "a", "rules": rules}}}
        return check_document(written).valid()

    comparison = compare(with_rare(1), with_rare(2), "s", start=NOW, players=0, taken=0.5)
    page = html.fromstring(comparison_html(comparison))
    # With no players, nothing is taken.
    assert page.xpath("//tbody/tr[1]/*/text()") == ["Type 14, live on average", "1", "2"]
    assert "3 more types" in page.text_content()


def test_each_spawner_of_a_dungeon_gets_its_turn_in_a_comparison():
    crypt = check_document(examples()["sunken-crypt"].document()).valid()
    waiting = [name for name, each in crypt.spawners.items() if each.when.awaits_play]
    assert len(waiting) > 2
    for name in waiting[-3:]:
        assert compare(None, crypt, name, start=NOW).after.types, name


def test_a_comparison_says_why_nothing_spawns():
    held = game("s: {only_while: [{fact: festival}], rules: [{type: gem}]}")
    text = html.fromstring(comparison_html(compare(None, held, "s", start=NOW))).findtext(".//p")
    assert text.startswith("Nothing spawns.")
    assert "festival" in text


def test_a_comparison_of_a_very_busy_spawner_covers_less_time_and_says_so():
    busy = game("s: {when: {every: 1s}, lifetime: 1s, rules: [{type: coin, count: 400}]}")
    comparison = compare(None, busy, "s", start=NOW)
    assert NOW < comparison.after.end < NOW + ms("1h")
    assert "too busy" in comparison_html(comparison)


def test_names_and_sentences_stay_text():
    markup = '"><script>alert(1)</script>'
    found = forecast("s: {scene: castle, rules: [{keep: 1, pick: [{type: coin}]}]}", seeds=1)
    found.game = found.types[0].type = found.holdups[0].spawner = found.holdups[0].example = markup
    found.scatters[0].scene, found.scatters[0].places = markup, {markup: 1}
    found.types[0].name = markup
    found.odds["s"].tables[0].outcomes[0].label = markup
    page = html.fromstring(report_html(found, [markup]))
    assert not page.xpath("//script")
    assert page.xpath("//body")[0].text_content().count(markup) == 10


def test_the_report_stands_alone_and_fits_a_phone(simulator):
    simulator.game(f"""
        {"long" * 40}: {{only_while: [{{fact: {"a" * 150}}}], rules: [{{type: bat}}]}}
        rooms: {{scene: castle, rules: [{{type: wolf, keep: 3, respawn: 5m}}]}}
        loot:
          when: {{every: 10m}}
          rules: [{{pick: [{{type: coin, count: 2-4, weight: 7}}, {{nothing: true}}]}}]
    """)
    simulator.output("--for 6h --take 5% --seeds 3 --report forecast.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium.on_path())
        page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("forecast.html").resolve().as_uri())
        assert requests == [page.url]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.get_by_role("img").count() == 5
        text = " ".join(page.inner_text("body").split())
    for shown in ("over 3 seeds", "take 5% of all", "coin × 2–4 87.5%", "average: 2.6 coin."):
        assert shown in text
