"""Names for the scenes, spawners and types of a pack. None depends on a place in a list."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from spawnworker.formats.l2j.reading import Block
from spawnworker.formats.l2j.rows import SpawnRow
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


def type_names(rows: Sequence[SpawnRow], defined: Mapping[int, str]) -> dict[int, str | None]:
    """Each NPC's display name, from the best source that has one."""
    names: dict[int, str | None] = dict.fromkeys(sorted({row.npc for row in rows}))
    for offers in (
        [(row.npc, row.comment) for row in rows if row.comment],
        [(row.npc, str(name)) for row in rows if (name := row.props.get("db_name"))],
        [(row.npc, row.hints["name"]) for row in rows if "name" in row.hints],
        [(npc, name) for npc, name in defined.items() if npc in names],
    ):
        # Each offer overrides those before it, so the commonest of the best source comes last.
        names.update(offer for offer, _ in reversed(Counter(offers).most_common()))
    return names
