"""What an unsaved edit would come to: its areas, its odds and its next day."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from spawnworker_admin.console.areas import spell_area
from spawnworker_admin.console.editor.edit import Edit
from spawnworker_admin.console.editor.nodes import in_words
from spawnworker_admin.console.editor.sheet import Sheet
from spawnworker_admin.threads import in_own_thread

from spawnworker.definition import Document, InvalidGame
from spawnworker.definition.model import Area, Game, Scene, Spawner
from spawnworker.definition.parsing import parse
from spawnworker.engine.queries.odds import Odds, odds
from spawnworker.operations.backend import Backend
from spawnworker.simulator.comparison import compare
from spawnworker.simulator.report import comparison_html
from spawnworker.store.database import transaction

MOST_PLAYERS = 10_000


def drawable(sheet: Sheet) -> dict[str, Document]:
    """The areas in view, by the name of their line. Those still being filled in are left out."""
    areas = {}
    for node in sheet.areas:
        with suppress(InvalidGame):
            areas[node.name] = spell_area(parse(Area, node.value))
    return areas


def odds_of(edit: Edit) -> Odds | None:
    """None where the rules say it plainly themselves."""
    if edit.problems:
        return None
    return _odds(edit.checked.valid(), edit.checked_name)


def odds_of_kit(game: Game, kit: str) -> Odds | None:
    """Those of a spawner with the same rules, in a scene of its own."""
    world = replace(game.world, scenes={"": Scene()})
    return _odds(replace(game, world=world, spawners={"": Spawner(("",), game.kits[kit])}), "")


def _odds(game: Game, name: str) -> Odds | None:
    rules = game.spawners[name].rules
    if all(rule.type and not rule.contains for rule in rules):
        return None
    found = odds(game, name)
    for table in found.tables:
        kit, steps = re.findall(r"(?:kits\.(.+?)|rules)(\[.*)", table.rule)[0]
        path = (int(step) if step.isdigit() else step for step in re.findall(r"\w+", steps))
        table.rule = in_words(("rules", *path)) + f" of the kit {kit}" * bool(kit)
    return found


def forecast(backend: Backend, edit: Edit, players: int | None, percent_taken: int) -> str:
    with transaction(backend.db) as connection:
        now = backend.now(connection)
    play = partial(
        compare,
        edit.revision.game if edit.saved else None,
        edit.checked.valid(),
        edit.checked_name,
        start=now,
        old_name=edit.original,
        taken=min(max(percent_taken, 0), 100) / 100,
        players=players and min(max(players, 0), MOST_PLAYERS),
    )
    return comparison_html(in_own_thread(play))
