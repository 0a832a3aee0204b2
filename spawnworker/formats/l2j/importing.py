"""Making a game of L2J spawn lists."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from spawnworker.definition.limits import CEILING, MOST_SPAWNERS, TOO_MANY_SPAWNERS
from spawnworker.definition.model import Document, NextMatch, Span
from spawnworker.definition.problems import Path
from spawnworker.definition.values import spell_duration
from spawnworker.definition.wording import counted
from spawnworker.errors import Invalid
from spawnworker.formats.account import Account, Imported, Origin, Progress, SizeBudget
from spawnworker.formats.files import NamedFile
from spawnworker.formats.l2j.naming import block_names, scene_names, type_names
from spawnworker.formats.l2j.npcs import Npcs, rows_to_scatter
from spawnworker.formats.l2j.reading import Block, Pack
from spawnworker.formats.l2j.rows import ANY_HEADING, SpawnRow
from spawnworker.formats.l2j.splitting import split
from spawnworker.formats.l2j.territories import Ground, Site
from spawnworker.formats.markup import parse_all
from spawnworker.formats.names import Names, suffixed, to_name
from spawnworker.memory import collector_paused

CLOCK = {"day_length": "4h", "night": "00:00-06:00"}

_MOST_COPIES = 3  # A territory that a scene needs more often than this becomes a place.
_ANY_HEADING = f"{ANY_HEADING.low}-{ANY_HEADING.high}"


@collector_paused()
def import_l2j(
    files: Sequence[NamedFile],
    game_name: str,
    *,
    npcs: Sequence[NamedFile] = (),
    scatter: float | None = None,
    scatter_except: Collection[int] = frozenset(),
    progress: Progress | None = None,
) -> Imported:
    """Raises FormatError, with every error found, unless all of the files can be imported."""
    if scatter and not npcs:
        raise Invalid("scatter needs the pack's NPC files, which say what is an ordinary monster")
    account = Account()
    pack, definitions = Pack(account, with_water=bool(scatter)), Npcs()
    npc_files = set(map(id, npcs))
    for file, root in parse_all([*files, *npcs], account, progress):
        if id(file) in npc_files:
            definitions.read(file, root, account)
        else:
            pack.read(file, root)
    pack.name_other_dialects()
    pack.place_rows()
    account.stop_on_errors()
    spare = pack.atlas.unused()
    if not pack.lists and not spare:
        raise account.nothing_found("is a spawn list (a <list> of <spawn> blocks)")
    if npcs and not definitions.known:
        raise account.nothing_found("is an NPC file (a <list> of <npc> definitions)")

    rows = [row for each in pack.lists for block in each.blocks for row in block.rows]
    _review(rows, definitions, account)
    scattered = rows_to_scatter(rows, definitions, scatter_except, pack.water) if scatter else []
    for row in scattered:
        row.hints = {**row.hints, "scatter": scatter}

    scenes, parts = _parts(pack, account)
    wheres = _wheres(parts, scenes, account)
    if rows:
        _list_spare(spare, account)
    else:
        _keep_as_places(spare, pack, scenes, SizeBudget(account))
    types = {
        str(npc): {"name": name, "kind": "mob"} if name else {"kind": "mob"}
        for npc, name in type_names(rows, definitions.names).items()
    }
    spawners, budget = {}, SizeBudget(account)
    for part in parts:
        spawners[part.name] = _spawner(part, wheres)
        budget.take(part.block.origin, spawners[part.name])
    world = {"clock": dict(CLOCK), "types": types, "scenes": scenes}
    summary = [_what_was_read(pack, rows, definitions), *_what_was_made(world, parts, scattered)]
    origins: dict[Path, Origin] = {("spawners", part.name): part.block.origin for part in parts}
    return account.close(
        {"game": game_name, "world": world, "spawners": spawners}, summary, origins
    )


def _review(rows: list[SpawnRow], definitions: Npcs, account: Account) -> None:
    undefined = set()
    for row in rows:
        if not (row.spots or row.ground):
            text = f"NPC {row.npc} has neither a position nor a territory"
            account.remark("disabled", row.origin, text)
        if definitions.known and row.npc not in definitions.known and row.npc not in undefined:
            undefined.add(row.npc)
            account.remark("note", row.origin, f"NPC {row.npc} is in none of the NPC files")
    if timed := next((row for row in rows if isinstance(row.respawn, NextMatch)), None):
        text = "respawn patterns follow the game's time_zone: set it to the server's, or it is UTC"
        account.remark("note", timed.origin, text)
    if (total := sum(row.count for row in rows)) > MOST_SPAWNERS * CEILING:
        text = f"{total:,} NPCs need more than the {MOST_SPAWNERS:,} spawners that a game can have"
        account.error(max(rows, key=lambda row: row.count).origin, text)
        account.stop_on_errors()


def _list_spare(sites: list[Site], account: Account) -> None:
    by_file = defaultdict(list)
    for site in sites:
        by_file[site.origin.file].append(site)
    for first, *more in by_file.values():
        others = f" and {len(more):,} more in this file" if more else ""
        text = f"no row spawns in the territory {first.name}{others}"
        account.remark("passed over", first.origin, text)


def _keep_as_places(sites: list[Site], pack: Pack, scenes: Document, budget: SizeBudget) -> None:
    """Zones that come without any rows are what the import is for: places to add spawners to."""
    files = list(dict.fromkeys(site.origin.file for site in sites))
    scene_of = dict(zip(files, scene_names([pack.sources[file] for file in files]), strict=True))
    names = Names()
    for site in sites:
        places = scenes.setdefault(scene_of[site.origin.file], {}).setdefault("places", {})
        place = names.claim(to_name(site.name or "") or "zone")
        places[place] = {"area": pack.atlas.ground(site, ()).area}
        budget.take(site.origin, places[place])


@dataclass(slots=True)
class _Part:
    """A block, or a piece of one, that becomes a spawner."""

    name: str
    scene: str
    source: str
    block: Block
    rows: list[SpawnRow]
    ground: Ground | None  # The commonest, which becomes the spawner's `where`.

    @property
    def enabled(self) -> bool:
        row = self.rows[0]
        return self.block.enabled and row.switched_off_in is None and bool(row.spots or row.ground)


def _parts(pack: Pack, account: Account) -> tuple[Document, list[_Part]]:
    scenes: Document = {}
    blocks, sources = [], []
    for each, name in zip(pack.lists, scene_names([x.file.name for x in pack.lists]), strict=True):
        scenes[own := str(each.hints.get("scene", name))] = {}
        for block in each.blocks:
            if block.rows:
                scenes[scene := str(block.hints.get("scene", own))] = {}
                blocks.append((scene, block))
                sources.append(str(each.hints.get("source", each.file.name)))

    parts, names = [], Names()
    for (scene, block), source, name in zip(blocks, sources, block_names(blocks), strict=True):
        for words, rows in split(block.rows):
            grounds = Counter(row.ground for row in rows if row.ground)
            commonest = grounds.most_common(1)[0][0] if grounds else None
            unique = names.claim(suffixed(name, "-".join(words)))
            parts.append(_Part(unique, scene, source, block, rows, commonest))
        if len(parts) > MOST_SPAWNERS:
            account.error(block.origin, TOO_MANY_SPAWNERS)
            account.stop_on_errors()
    return scenes, parts


def _wheres(
    parts: list[_Part], scenes: Document, account: Account
) -> dict[tuple[str, Ground], Document]:
    """How each scene spells each territory: as it is, or as a place that is added to the scene."""
    copies: Counter[tuple[str, Ground]] = Counter()
    first_use: dict[tuple[str, Ground], _Part] = {}
    for part in parts:
        others = (row.ground for row in part.rows if row.ground is not part.ground)
        for ground in filter(None, (part.ground, *others)):
            copies[part.scene, ground] += 1
            first_use.setdefault((part.scene, ground), part)

    wheres, names = {}, {scene: Names() for scene in scenes}
    budget = SizeBudget(account)
    for (scene, ground), number in copies.items():
        part = first_use[scene, ground]
        budget.take(part.block.origin, ground.area)
        wheres[scene, ground] = ground.area
        if number > _MOST_COPIES or ground.place:
            places = scenes[scene].setdefault("places", {})
            place = to_name(ground.place or ground.name or "") or part.name
            if not ground.place or places.get(place) != {"area": ground.area}:
                place = names[scene].claim(place)
            places[place] = {"area": ground.area}
            wheres[scene, ground] = {"place": place}
    return wheres


def _spawner(part: _Part, wheres: dict[tuple[str, Ground], Document]) -> Document:
    spawner: Document = {"scene": part.scene, "source": part.source}
    if "notes" in part.block.hints:
        spawner["notes"] = part.block.hints["notes"]
    if not part.enabled:
        spawner["enabled"] = False
    if period := part.rows[0].period:
        spawner |= {"only_while": [{"period": period}], "otherwise": "despawn"}
    if part.ground:
        spawner["where"] = wheres[part.scene, part.ground]
    spawner["rules"] = [
        _rule(
            row, wheres[part.scene, row.ground] if row.ground not in (None, part.ground) else None
        )
        for row in part.rows
    ]
    return spawner


def _rule(row: SpawnRow, territory: Document | None) -> Document:
    rule: Document = {"type": str(row.npc), "keep": row.count}
    if isinstance(row.respawn, NextMatch):
        rule["respawn"] = {"cron": row.respawn.cron}
    elif row.respawn:
        rule["respawn"] = _spell_delay(row.respawn)
    if len(row.spots) == 1:
        rule["where"] = {"at": row.spots[0]}
    elif row.spots or territory:
        rule["where"] = territory or {"one_of": [{"at": spot} for spot in row.spots]}
    rule["heading"] = _ANY_HEADING if row.heading is None else row.heading
    if row.hints:
        rule |= {key: row.hints[key] for key in ("scatter", "id") if key in row.hints}
    if row.props:
        rule["props"] = dict(sorted(row.props.items()))
    return rule


@lru_cache(maxsize=1024)
def _spell_delay(delay: Span) -> str:
    return "-".join(map(spell_duration, dict.fromkeys(delay)))


def _what_was_read(pack: Pack, rows: list[SpawnRow], definitions: Npcs) -> str:
    read = [
        counted(len(pack.lists), "spawn list"),
        counted(sum(len(each.blocks) for each in pack.lists), "block"),
        counted(len(rows), "row"),
        counted(sum(row.count for row in rows), "NPC"),
    ]
    for number, noun in ((pack.zones, "zone"), (len(definitions.known), "NPC definition")):
        if number:
            read.append(counted(number, noun))
    return f"Read {', '.join(read)}."


def _what_was_made(world: Document, parts: list[_Part], scattered: list[SpawnRow]) -> list[str]:
    npcs: Counter[str | None] = Counter()
    for part in parts:
        state = part.rows[0].period if part.enabled else "disabled"
        npcs[state] += sum(row.count for row in part.rows)
    scenes, types = counted(len(world["scenes"]), "scene"), counted(len(world["types"]), "type")
    by_day, by_night = npcs[None] + npcs["day"], npcs[None] + npcs["night"]
    lines = [
        f"Made {scenes}, {types} and {counted(len(parts), 'spawner')}, "
        f"which keep {counted(by_day, 'NPC')} by day and {by_night:,} by night."
    ]
    if npcs["disabled"]:
        lines.append(f"Disabled spawners hold {counted(npcs['disabled'], 'more NPC')}.")
    if scattered:
        lines.append(f"Gave scatter to {counted(len(scattered), 'row')}.")
    return lines
