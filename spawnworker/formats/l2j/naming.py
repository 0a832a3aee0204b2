"""Names for the scenes, spawners and types of a pack. None depends on a place in a list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from spawnworker.formats.l2j.reading import Block
from spawnworker.formats.l2j.rows import Row
from spawnworker.formats.l2j.splitting import position
from spawnworker.formats.names import Names, suffixed, to_name


def scene_names(sources: Sequence[str]) -> list[str]:
    """A file's name, after its folders if another file has that name too."""
    paths = [PurePosixPath(source) for source in sources]
    short = [to_name(path.stem) or "scene" for path in paths]
    uses, names = Counter(short), Names()
    return [
        names.claim(name if uses[name] == 1 else to_name("-".join([*path.parent.parts, name])))
        for name, path in zip(short, paths, strict=True)
    ]


def block_names(blocks: Sequence[tuple[str, Block]]) -> list[str]:
    """Blocks that share a name add their scene to it, and then their first NPC."""
    names = [_own_name(block) or _first_npc(block) for _, block in blocks]
    scenes_using = defaultdict(set)
    for name, (scene, _) in zip(names, blocks, strict=True):
        scenes_using[name].add(scene)
    names = [
        suffixed(name, scene) if len(scenes_using[name]) > 1 else name
        for name, (scene, _) in zip(names, blocks, strict=True)
    ]
    uses = Counter(names)
    return [
        suffixed(name, _first_npc(block)) if uses[name] > 1 and _own_name(block) else name
        for name, (_, block) in zip(names, blocks, strict=True)
    ]


def _own_name(block: Block) -> str:
    territories = (row.ground.name for row in block.rows if row.ground and row.ground.name)
    return to_name(block.name or next(territories, ""))


def _first_npc(block: Block) -> str:
    row = block.rows[0]
    return "_".join(map(str, [f"npc{row.npc}", *(position(row) or ())[:2]]))


def type_names(rows: Iterable[Row], defined: Mapping[int, str]) -> dict[int, str | None]:
    """Each NPC's display name, from the best source that has one."""
    sources: defaultdict[int, tuple[Counter[str], ...]] = defaultdict(
        lambda: (Counter(), Counter(), Counter())
    )
    for row in rows:
        offers = row.hints.get("name"), row.props.get("db_name"), row.comment
        for counter, offer in zip(sources[row.npc], offers, strict=True):
            if offer:
                counter[str(offer)] += 1
    return {
        npc: defined.get(npc) or next((each.most_common(1)[0][0] for each in found if each), None)
        for npc, found in sorted(sources.items())
    }
