"""The example games. The files here are links to those in the repository's `examples/`."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from spawnworker.definition import Document, read_document


class Example(NamedTuple):
    text: str

    @property
    def about(self) -> str:
        """The comment on its first line."""
        return self.text.partition("\n")[0].removeprefix("# ")

    def document(self) -> Document:
        document: Document = read_document(self.text.encode(), "example")
        return document


@cache
def examples() -> dict[str, Example]:
    found = sorted(files(__name__).iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".yaml"): Example(file.read_text(encoding="utf-8"))
        for file in found
        if file.name.endswith(".yaml")
    }
