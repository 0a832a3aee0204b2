"""Writes documents as YAML that reads well: a short rule, type or point takes one line."""

import json
import re
from functools import lru_cache

from spawnworker.definition.scalars import read_plain, spell_plain
from spawnworker.definition.values import Json

_LISTS = (list, tuple)
_NESTED = (dict, *_LISTS)
_WIDTH = 120
_LONGEST_SIMPLE_KEY = 1000  # YAML wants a longer one announced by "?"
_ALWAYS_IN_BLOCKS = frozenset(
    {
        "world",
        "types",
        "scenes",
        "places",
        "kits",
        "spawners",
        "rules",
        "initial",
        "contains",
        "pick",
    }
)
_PLAIN = re.compile(r"\w(?:[\w .'/()+-]|:(?=\w))*+(?<! )")
# Text to us, but other tools may still read YAML 1.1.
_RISKY = re.compile(r"(?i)yes|no|on|off|[0-9][0-9_:.]*|0[bx][0-9a-f_]+|[0-9]{4}-[0-9]+-[0-9].*")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def write_yaml(document: Json) -> str:
    if not document or not isinstance(document, _NESTED):
        return _flow(document) + "\n"
    return "\n".join(_block(document, "")) + "\n"


def _block(value: Json, indent: str, *, of_kits: bool = False) -> list[str]:
    lines: list[str] = []
    inner = indent + "  "
    if isinstance(value, dict):
        for key, each in value.items():
            lead = f"{indent}{_key(key, indent)}:"
            if line := _one_line(lead, each, block=of_kits or key in _ALWAYS_IN_BLOCKS):
                lines.append(line)
            else:
                lines += [lead, *_block(each, inner, of_kits=key == "kits")]
        return lines
    for each in value:
        if line := _one_line(f"{indent}-", each, block=False):
            lines.append(line)
        else:
            first, *rest = _block(each, inner)
            lines += [f"{indent}- {first.removeprefix(inner)}", *rest]
    return lines


def _one_line(lead: str, value: Json, *, block: bool) -> str | None:
    if not value or not isinstance(value, _NESTED):
        return f"{lead} {_flow(value)}"
    if block or (isinstance(value, dict) and not _ALWAYS_IN_BLOCKS.isdisjoint(value)):
        return None
    line = f"{lead} {_flow(value)}"
    return line if len(line) <= _WIDTH else None


def _flow(value: Json) -> str:
    if isinstance(value, str):
        return _text(value) if len(value) > _WIDTH else _short_text(value)
    if isinstance(value, dict):
        entries = [
            f"{_key(key)}: {each if type(each) is int else _flow(each)}"
            for key, each in value.items()
        ]
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, _LISTS):
        items = [f"{each}" if type(each) is int else _flow(each) for each in value]
        return f"[{', '.join(items)}]"
    return spell_plain(value)


@lru_cache(maxsize=1024, typed=True)
def _key(name: str | float, indent: str = "  ") -> str:
    key = str(name)
    text = key if key.isdigit() and key.isascii() and key[0] != "0" else _text(key)
    return text if len(text) <= _LONGEST_SIMPLE_KEY else f"? {text}\n{indent}"


def _text(text: str) -> str:
    if _PLAIN.fullmatch(text) and read_plain(text) == text and not _RISKY.fullmatch(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


_short_text = lru_cache(maxsize=16_384)(_text)
