"""A place in a document, which may be half written or of the wrong shape."""

from dataclasses import dataclass
from typing import Any

from spawnworker.definition.model import Document
from spawnworker.definition.problems import Path

_NOUNS = {
    "rules": "rule",
    "pick": "row",
    "contains": "content",
    "only_if": "condition",
    "spots": "spot",
    "polygon": "corner",
}


@dataclass(frozen=True)
class DocumentNode:
    """Reading never fails: what is not there is None. Writing makes what it needs on the way."""

    document: Document
    path: Path = ()

    def __getitem__(self, step: str | int) -> "DocumentNode":
        return DocumentNode(self.document, (*self.path, step))

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def parent(self) -> "DocumentNode":
        return DocumentNode(self.document, self.path[:-1])

    @property
    def value(self) -> Any:
        value: Any = self.document
        for step in self.path:
            if isinstance(step, int):
                value = value[step] if isinstance(value, list) and step < len(value) else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value

    @property
    def exists(self) -> bool:
        return self.value is not None

    @property
    def length(self) -> int:
        return len(value) if isinstance(value := self.value, list) else 0

    def first_of(self, *keys: str) -> str | None:
        """The first of these keys that it has."""
        return next((key for key in keys if self[key].exists), None)

    def set(self, value: Any) -> None:
        step = self.path[-1]
        holder: Any = self.parent.value
        if not isinstance(holder, list if isinstance(step, int) else dict):
            self.parent.set(holder := [] if isinstance(step, int) else {})
        if isinstance(step, int) and isinstance(holder, list):
            holder += [""] * (step + 1 - len(holder))
        holder[step] = value

    def append(self, value: Any) -> None:
        self[self.length].set(value)

    def remove(self) -> None:
        if self.exists or (isinstance(self.path[-1], int) and self.path[-1] < self.parent.length):
            del self.parent.value[self.path[-1]]

    def remove_and_tidy(self) -> None:
        """Remove it, and also the list or mapping that this leaves empty."""
        self.remove()
        if self.parent.path and not self.parent.value:
            self.parent.remove()

    def replace_key(self, old: str | None, new: str, value: Any) -> None:
        """Put one key in the place of another, so that the order stays."""
        mapping = self.value if isinstance(self.value, dict) else {}
        if old not in mapping:
            return self[new].set(value)
        pairs = [
            (new, value) if key == old else (key, mapping[key]) for key in mapping if key != new
        ]
        mapping.clear()
        mapping.update(pairs)
        return None

    def swap_with(self, other: "DocumentNode") -> None:
        mine, theirs = self.value, other.value
        self.set(theirs)
        other.set(mine)


def path_of(name: str) -> Path:
    return tuple(int(step) if step.isdecimal() else step for step in name.split("."))


def in_words(path: Path) -> str:
    """Such as "rule 2, row 1, weight"."""
    words: list[str] = []
    for step in path:
        if isinstance(step, str):
            words.append(step)
        else:
            words.append(f"{_NOUNS.get(words.pop() if words else '', 'item')} {step + 1}")
    return ", ".join(words)
