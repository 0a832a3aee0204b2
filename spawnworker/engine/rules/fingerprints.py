"""How statistics recognise a table. It is another table once its entries or weights change."""

from hashlib import blake2b

from spawnworker.definition.model import Rule


def entry_label(entry: Rule) -> str:
    other = f"kit {entry.kit}" if entry.kit else "another table" if entry.pick else "nothing"
    return entry.type or other


def table_fingerprint(table: Rule) -> int:
    entries = [(entry_label(e), float(e.weight), bool(e.only_if)) for e in table.pick or ()]
    return int.from_bytes(blake2b(repr(entries).encode(), digest_size=6).digest(), "big")
