"""The difference between two versions of a spawner, line by line."""

from difflib import unified_diff
from itertools import islice, takewhile

from spawnworker.definition import Document, write_yaml
from spawnworker.definition.revision import same

MOST_LINES = 200
_KINDS = {"+": "added", "-": "removed", " ": "same", "@": "gap"}


def diff(old: Document | None, new: Document | None) -> list[tuple[str, str]]:
    """Pairs of a kind and a text."""
    if old and new and "rules" in old and "rules" in new:
        old, new = _without_equal_rules(old, new)
    before, after = (write_yaml(each).splitlines() if each else [] for each in (old, new))
    body = islice(unified_diff(before, after, n=2, lineterm=""), 3, None)  # past the headers
    lines = [(_KINDS[line[0]], "…" if line[0] == "@" else line[1:]) for line in body]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [("gap", f"… and {len(lines) - MOST_LINES:,} more lines")]
    return lines


def _without_equal_rules(old: Document, new: Document) -> tuple[Document, Document]:
    """There may be hundreds, and writing them takes longer than all else."""
    before, after = old["rules"], new["rules"]
    head = len(before) if same(before, after) else _in_common(before, after)
    tail = _in_common(before[head:][::-1], after[head:][::-1])

    def cut(rules: list[Document]) -> list[object]:
        changed = rules[head : len(rules) - tail]
        return [*_stand_in(rules[:head]), *changed, *_stand_in(rules[len(rules) - tail :])]

    return old | {"rules": cut(before)}, new | {"rules": cut(after)}


def _in_common(one: list[Document], other: list[Document]) -> int:
    return sum(takewhile(bool, map(same, one, other)))


def _stand_in(rules: list[Document]) -> list[Document] | list[str]:
    return [f"{len(rules)} rules as before"] if len(rules) > 2 else rules
