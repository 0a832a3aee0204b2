"""Which list of the World page is shown, and which of its entries is open."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import msgspec
from spawnworker_admin.console.editor.world.sections import SECTIONS

from spawnworker.definition.patches import SCENES, is_within
from spawnworker.errors import Invalid


class View(msgspec.Struct, omit_defaults=True, frozen=True):
    """It is also the page's query."""

    section: str = "scenes"
    scene: str = ""  # whose places or paths are listed
    name: str = ""
    q: str = ""
    page: int = 1

    @classmethod
    def read(cls, query: Mapping[str, str]) -> "View":
        try:
            return msgspec.convert(dict(query), cls, strict=False)
        except msgspec.ValidationError:
            raise Invalid("There is no such page of the world.") from None

    @classmethod
    def of(cls, keys: tuple[str | int, ...]) -> "View":
        """The one that shows the value at those keys of the game."""
        scene = str(keys[2]) if is_within(keys[:-1], SCENES) else ""
        for key in ("places", "paths", *SECTIONS):
            lead = SECTIONS[key].keys_of(scene)
            if lead and is_within(keys[:-1], lead):
                return cls(key, scene * SECTIONS[key].in_scene, str(keys[len(lead)]))
        return cls("settings")

    @property
    def entry(self) -> "View":
        """Whatever the search and the page of the list."""
        return self.having(q="", page=1)

    def having(self, **changes: Any) -> "View":
        return msgspec.structs.replace(self, **changes)

    def query(self) -> str:
        return urlencode(msgspec.to_builtins(self))
