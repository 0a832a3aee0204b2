"""How statistics recognise a table. It is another table once its entries or weights change."""

from hashlib import blake2b

from spawnworker.definition.model import Entry, Rule


def entry_label(entry: Rule) -> str:
    other = f"kit {entry.kit}" if entry.kit else "another table" if entry.pick else "nothing"
    return entry.type or other


def is_conditional(rule: Rule) -> bool:
    """Whether it leaves a draw at times."""
    return bool(rule.only_if) or (isinstance(rule, Entry) and rule.cooldown is not None)


def table_fingerprint(table: Rule) -> int:
    entries = [(entry_label(e), float(e.weight), is_conditional(e)) for e in table.pick or ()]
    return int.from_bytes(blake2b(repr(entries).encode(), digest_size=6).digest(), "big")
