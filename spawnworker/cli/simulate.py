"""`spawnworker simulate`: a game file played in memory, with no servers."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import click
import msgspec

from spawnworker.assembly import load_path
from spawnworker.cli.output import (
    counted,
    json_option,
    note,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from spawnworker.cli.pairs import pairs_option
from spawnworker.definition.calendar import from_local, to_ms
from spawnworker.definition.limits import MOST_REPORT_ENTRIES, MOST_WHOLE
from spawnworker.definition.model import Document, Game
from spawnworker.definition.parsing import parse
from spawnworker.definition.times import MINUTE
from spawnworker.definition.values import read_name, read_positive_duration, spell_duration
from spawnworker.definition.wording import show, unknown
from spawnworker.engine.model.events import Event, encode_lines
from spawnworker.engine.model.inputs import Start
from spawnworker.errors import Invalid
from spawnworker.simulator.charts import spell_moment
from spawnworker.simulator.cues import Cue, Take, Wander, read_take
from spawnworker.simulator.playing import Scenario
from spawnworker.simulator.script import Script, read_script
from spawnworker.simulator.simulation import rulebook_of
from spawnworker.simulator.summary import Summary, summarise
from spawnworker.simulator.wandering import ground_of, scenes_with_positions

PROGRESS_STEPS = 200
# By default, a report plays as many seeds as come to about this many events.
REPORT_EVENTS = 200_000
FEWEST_SEEDS, MOST_SEEDS = 3, 20
YEARS = range(1971, 9000)

_file = click.Path(dir_okay=False, path_type=Path)


def _read_start(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise ValueError(f"expected a time such as 2027-01-04T08:00, not {show(text)}") from None
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment


@click.command()
@click.argument("file", type=_file)
@click.option(
    "--for",
    "length",
    type=read_positive_duration,
    metavar="DURATION",
    default="24h",
    show_default=True,
    help="How much game time to play.",
)
@click.option(
    "--start",
    type=_read_start,
    metavar="TIME",
    help="In the game's time zone, unless it ends in Z or an offset.  [default: 00:00 today]",
)
@click.option(
    "--seed", type=click.IntRange(-(2**63), 2**63 - 1), default=0, metavar="N", help="[default: 0]"
)
@click.option("--difficulty", type=read_name, metavar="NAME", help="[default: the lowest]")
@pairs_option("--fact", "facts", "NAME=VALUE", "A fact to start with. Repeatable.")
@pairs_option("--scene-fact", "scene_facts", "SCENE:NAME=VALUE", "A fact of one scene.")
@click.option(
    "--instance",
    type=read_name,
    metavar="NAME",
    default="simulation",
    help="The name that only_instances sees.",
)
@click.option("--script", type=_file, help="Steps that play the game server.")
@click.option(
    "--players",
    type=click.IntRange(0, MOST_WHOLE),
    metavar="N",
    help="Players in every scene. They wander where the game uses positions.",
)
@click.option(
    "--take",
    "takes",
    type=read_take,
    metavar="[TYPE=]AMOUNT",
    multiple=True,
    help="What players take each minute: coin=3, wolf=10%, or 5% of everything. Repeatable.",
)
@click.option("--events", is_flag=True, help="Print the whole feed as JSON Lines.")
@click.option("--report", type=_file, metavar="FILE.html", help="Write a forecast page.")
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="How many seeds the forecast plays, from --seed up.  [default: 20, fewer if it is busy]",
)
@json_option
def simulate(
    file: Path,
    length: int,
    start: datetime | None,
    seed: int,
    difficulty: str | None,
    facts: Document,
    scene_facts: Document,
    instance: str,
    script: Path | None,
    players: int | None,
    takes: tuple[Take, ...],
    events: bool,
    report: Path | None,
    seeds: int | None,
    as_json: bool,
) -> None:
    """Play a game file with the workers' own engine, and no servers.

    \b
    Examples:
      spawnworker simulate game.yaml --for 24h
      spawnworker simulate game.yaml --for 2h --script players.yaml --events
      spawnworker simulate game.yaml --for 7d --take wolf=5% --report forecast.html
    """
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the file's name must end in .html", param_hint="--report")
    if report and not report.parent.is_dir():
        raise click.BadParameter(f"there is no folder {report.parent}", param_hint="--report")
    checked = load_path(file)
    game = checked.valid()
    steps = read_script(script, game) if script else Script()
    for warning in checked.remarks + steps.warnings:
        warn(str(warning))
    if (known := game.world.facts) is not None:
        for name in facts.keys() - {*known, "period"}:
            warn(f"--fact: {unknown('fact', name, known)}")
    walking = _walking(players or 0, game)
    began = _first_moment(start, ZoneInfo(game.time_zone))
    scenario = Scenario(
        rulebook_of(checked),
        began,
        began + length,
        replace(steps, cues=steps.cues + walking + _taking(takes, game)),
        parse(
            Start,
            {
                "difficulty": difficulty,
                "players": dict.fromkeys(game.world.scenes, players or 0),
                "facts": facts,
                "scene_facts": scene_facts,
            },
        ),
        instance,
    )
    summary = _play(scenario, seed, _print_events if events else None)
    if as_json and not events:
        print_json(msgspec.to_builtins(summary))
    elif not events:
        _print_summary(summary, scenario)
    if report:
        seeds = seeds or max(FEWEST_SEEDS, min(MOST_SEEDS, REPORT_EVENTS // (summary.events + 1)))
        assumptions = _assumptions(script, takes, players, difficulty) + _stated(facts, scene_facts)
        assumptions += ["Players walk about at random."] * bool(walking)
        _write_report(report, scenario, range(seed, seed + seeds), assumptions)


def _first_moment(start: datetime | None, zone: ZoneInfo) -> int:
    start = start or datetime.combine(datetime.now(zone).date(), datetime.min.time())
    return to_ms(start) if start.tzinfo else from_local(start, zone)


def _walking(players: int, game: Game) -> list[Cue]:
    """Steps that give the players positions, in the scenes whose spawners ask for those."""
    cues = []
    for scene in scenes_with_positions(game) if players else ():
        if players > MOST_REPORT_ENTRIES:
            text = f"at most {MOST_REPORT_ENTRIES:,} can wander in a scene"
            raise click.BadParameter(text, param_hint="--players")
        if ground_of(game, scene):
            cues.append(Cue(wander=Wander(scene, players)))
        else:
            warn(f"{scene} has no area to wander in, so its players have no positions.")
    return cues


def _taking(takes: Sequence[Take], game: Game) -> list[Cue]:
    for take in takes:
        if take.type is not None and take.type not in game.world.types:
            raise Invalid(f"--take: {unknown('type', take.type, game.world.types)}")
    return [Cue(after=MINUTE, every=MINUTE, remove=take) for take in takes]


def _play(
    scenario: Scenario, seed: int, listener: Callable[[Sequence[Event]], None] | None = None
) -> Summary:
    playthrough, length = scenario.begin(seed, listener), scenario.end - scenario.start
    if listener:
        playthrough.play(scenario.end)  # a bar would get in the feed's way
    else:
        with progress("Simulating", PROGRESS_STEPS) as update:
            for step in range(1, PROGRESS_STEPS + 1):
                playthrough.play(scenario.start + length * step // PROGRESS_STEPS)
                update(step)
    return summarise(playthrough.simulation, scenario.start, seed)


def _print_events(events: Sequence[Event]) -> None:
    sys.stdout.buffer.write(encode_lines(events))


def _print_summary(summary: Summary, scenario: Scenario) -> None:
    revision = scenario.rulebook.revision
    length = spell_duration(scenario.end - scenario.start)
    start = f"{spell_moment(scenario.start, revision.time_zone)} ({revision.time_zone})"
    events = counted(summary.events, "event")
    say(f"{revision.name}: {length} from {start}, seed {summary.seed}, {events}\n")
    print_table(
        ["spawner", "scene", "runs", "spawned", "live", "ends as", "why"],
        [
            [s.name, s.scene, s.runs, s.spawned, s.live, s.why.code, s.why.text]
            for s in summary.spawners
        ],
    )
    if summary.types:
        say()
        print_table(summary.types[0].__struct_fields__, map(msgspec.structs.astuple, summary.types))


def _assumptions(
    script: Path | None, takes: Sequence[Take], players: int | None, difficulty: str | None
) -> list[str]:
    amounts = [
        f"{take.count if take.share is None else f'{take.share * 100:g}%'} "
        f"of {take.type or 'all objects'}"
        for take in takes
    ]
    sentences = [
        difficulty and f"The difficulty is {difficulty}.",
        script and f"The script is {click.format_filename(script.name)}.",
        players and f"Every scene has {counted(players, 'player')}.",
        amounts and f"Each minute, players take {', '.join(amounts)}.",
        not (script or takes) and "Nothing is taken: add --take or --script for that.",
    ]
    return [sentence for sentence in sentences if isinstance(sentence, str)]


def _stated(facts: Document, scene_facts: Document) -> list[str]:
    of_scenes = {
        f"{key} of {scene}": each[key] for scene, each in scene_facts.items() for key in each
    }
    return [
        f"The fact {name} starts as {show(value)}." for name, value in (facts | of_scenes).items()
    ]


def _write_report(path: Path, scenario: Scenario, seeds: range, assumptions: list[str]) -> None:
    # Only a report needs numpy and Jinja, which are slow to load.
    from spawnworker.simulator.forecasting import make_forecast
    from spawnworker.simulator.report import report_html

    with progress("Forecasting", len(seeds)) as update:
        forecast = make_forecast(scenario, seeds, update)
    path.write_text(report_html(forecast, assumptions), encoding="utf-8")
    note(f"Wrote {path}")
