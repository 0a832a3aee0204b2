from pathlib import Path

import pytest

GAME = """
coins: {when: {every: 10m}, rules: [{type: coin}]}
wolves: {scene: town, rules: [{type: wolf, keep: 1, respawn: 1h}]}
bell: {when: {event: bell}, only_while: [{species: elf}], where: player, rules: [{type: gem}]}
"""


@pytest.mark.parametrize(
    ("script", "story"),
    [
        ("", "08:10 +coin"),
        ("- {after: 10m, remove: {}}", "08:10 -coin, 08:10 -wolf, 08:10 +coin"),
        ("- {after: 1m, remove: {scene: town}}", "08:01 -wolf, 08:10 +coin"),
        ("- {after: 11m, remove: {spawner: coins}}", "08:10 +coin, 08:11 -coin, 08:11 -coin"),
        ("- {after: 1m, remove: {type: gem}}", "08:10 +coin"),
        (
            "- {after: 1m, add: {type: bat, scene: park, count: 2}}",
            "08:01 +bat, 08:01 +bat, 08:10 +coin",
        ),
        (
            "- {after: 1m, event: {name: bell, player: {id: a, species: elf}}}",
            "08:01 +gem, 08:10 +coin",
        ),
        ("- {after: 1m, every: 8m, run: coins}", "08:01 +coin, 08:09 +coin, 08:10 +coin"),
        (
            "- {after: 1m, every: 4m, until: 9m, run: coins}",
            "08:01 +coin, 08:05 +coin, 08:10 +coin",
        ),
        ("- {after: 12m, resume: coins}\n- {after: 10m, pause: coins}", "08:12 +coin"),
        (
            "- {after: 1m, despawn: wolves}\n- {after: 1m, repopulate: town}",
            "08:01 -wolf, 08:01 +wolf, 08:10 +coin",
        ),
        ("- {after: 1m, load: {type: bat, scene: castle}}", "08:01 +bat, 08:10 +coin"),
        ("- {after: 2m, rate: {rate: 2, for: 1h}}", "08:06 +coin, 08:11 +coin"),
        ("- {after: 15m, run: coins}", "08:10 +coin"),
    ],
)
def test_what_each_step_does(simulator, script, story):
    simulator.game(GAME)
    assert simulator.story("--for 15m", script) == f"08:00 +coin, 08:00 +wolf, {story}"


def test_the_oldest_objects_are_removed_first(simulator):
    simulator.game("coins: {when: {every: 1m}, rules: [{type: coin}]}")
    events = simulator.events("--for 5m", "- {after: 270s, remove: {type: coin, count: 2}}")
    assert [event["id"] for event in events[5:]] == [event["object"]["id"] for event in events[:2]]


def test_a_step_at_the_start_comes_before_the_first_runs_and_its_players_do_not_lapse(simulator):
    conditions = "[{players_at_least: 3}, {fact: storm}, {scene_fact: open}]"
    simulator.game(f"s: {{when: {{every: 1h}}, only_while: {conditions}, rules: [{{type: bat}}]}}")
    script = (
        "- {after: 0s, players: {park: 3}, facts: {storm: true}, scene_facts: {park: {open: 1}}}"
    )
    assert simulator.story("--for 2h", script) == "08:00 +bat, 09:00 +bat"


def test_a_step_may_remove_more_than_one_report_may(simulator):
    simulator.game("")
    script = "- {every: 1m, until: 2m, add: {type: bat, scene: park, count: 5001}}\n"
    (bats,) = simulator.summary("--for 5m", script + "- {after: 3m, remove: {}}")["types"]
    assert bats["taken"] == 10_002


def test_apply_reads_beside_the_script_prunes_renames_and_upgrades(simulator):
    simulator.game(GAME)
    Path("plans").mkdir()
    simulator.game(
        "pack: {renamed_from: wolves, scene: town, rules: [{type: wolf, keep: 1, respawn: 2m}]}",
        "world: {scenes: {park: {initial: [{type: chest}]}}}",
        "plans/edited.json",
    )
    Path("plans/script.yaml").write_text(
        "- {after: 5m, apply: edited.json}\n- {after: 6m, remove: {spawner: pack}}"
    )
    assert simulator.story("--for 1h --script plans/script.yaml") == (
        "08:00 +coin, 08:00 +wolf, 08:05 +chest, 08:06 -wolf, 08:08 +wolf"
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff- after: 1m\r\n  remove:\r\n    type: wolf\r\n".encode(),
        "- {after: 60 seconds, remove: {type: wolf}}".encode("utf-16"),
        b'[{"after": "1m", "every": null, "remove": {"type": "wolf", "count": "1"}}]',
        b"---\n# a note\n\n- {after: 1m, remove: {type: wolf, share: 100 %}}   \n...\n",
    ],
)
def test_a_script_reads_the_same_however_it_was_saved(simulator, saved):
    simulator.game(GAME)
    assert simulator.story("--for 2m", saved).endswith("08:01 -wolf")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("{after: 5, run: coins}", "unit"),
        ("{after: 1m}", "does nothing"),
        ("{after: 1m, after: 2m, run: coins}", "twice"),
        ("{after: 1m, remvoe: {}}", "did you mean 'remove'"),
        ("{after: 1m, every: 0s, run: coins}", "every"),
        ("{after: 1m, until: 2m, run: coins}", "until goes with every"),
        ("{after: 9d, remove: {type: cion}}", "did you mean 'coin'"),
        ("{after: 1m, remove: {count: 1, share: 5%}}", "not both"),
        ("{after: 1m, remove: {share: 0.5}}", "such as 5%"),
        ("{after: 1m, add: {type: coin}}", "scene"),
        ("{after: 1m, add: {type: coin, scene: castle, place: gaet}}", "did you mean 'gate'"),
        ("{after: 1m, add: {type: coin, scene: park, at: {lat: 1, lon: 1}}}", "[x, y]"),
        ("{after: 1m, players: {prak: 1}}", "did you mean 'park'"),
        ("{after: 1m, pause: coin}", "did you mean 'coins'"),
        ("{after: 1m, event: {name: bell, plyer: {id: a}}}", "did you mean 'player'"),
        ("{after: 1m, load: {type: coin, keep: 1, scene: park}}", "not keep"),
        ("{after: 1m, apply: none.yaml}", "cannot read"),
        ('{after: 1m, apply: "a\\0b"}', "apply"),
        ("coins", "mapping"),
    ],
)
def test_a_wrong_step_gets_its_line_and_cause(simulator, step, cause):
    simulator.game(GAME)
    error = simulator.error("--for 1h", f"- {{after: 0s, run: coins}}\n- {step}")
    assert "script.yaml:2" in error
    assert cause in error


def test_all_errors_come_at_once_and_before_any_event(simulator):
    simulator.game(GAME)
    Path("edited.yaml").write_text("game: test\nspawner: {}")
    script = "- {after: 1h, run: x}\n- {after: 2, run: coins}\n- {after: 3h, apply: edited.yaml}"
    error = simulator.error("--events", script)
    assert all(line in error for line in ("script.yaml:1", "script.yaml:2", "edited.yaml:2"))


def test_a_step_is_checked_against_the_game_that_it_will_meet(simulator):
    simulator.game(GAME)
    simulator.game("late: {rules: [{type: bat}]}", name="edited.json")
    script = (
        "- {after: 2h, run: late}\n- {after: 1h, apply: edited.json}\n- {after: 2h, run: coins}"
    )
    error = simulator.error("", script)
    assert ("script.yaml:1" in error, "script.yaml:3" in error) == (False, True)


def test_an_event_or_fact_that_nothing_knows_gets_a_warning(simulator):
    simulator.game(GAME, "world: {facts: {storm: false}}")
    result = simulator.run("--for 1m", "- {event: {name: bel}, facts: {strom: true}}")
    assert result.exit_code == 0
    assert "did you mean 'bell'" in result.stderr
    assert "did you mean 'storm'" in result.stderr
