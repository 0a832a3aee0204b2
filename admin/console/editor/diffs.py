"""The difference between two versions of a spawner, line by line."""

from difflib import unified_diff
from itertools import islice

from spawnworker.definition import Document, write_yaml

MOST_LINES = 200
_KINDS = {"+": "added", "-": "removed", " ": "same", "@": "gap"}


def diff(old: Document | None, new: Document | None) -> list[tuple[str, str]]:
    """Pairs of a kind and a text."""
    before, after = (write_yaml(each).splitlines() if each else [] for each in (old, new))
    body = islice(unified_diff(before, after, n=2, lineterm=""), 3, None)  # past the headers
    lines = [(_KINDS[line[0]], "…" if line[0] == "@" else line[1:]) for line in body]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [("gap", f"… and {len(lines) - MOST_LINES:,} more lines")]
    return lines
