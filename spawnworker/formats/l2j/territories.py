"""Territories, and finding the one that a `zone` attribute names."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from spawnworker.definition.model import Document
from spawnworker.definition.wording import show
from spawnworker.formats.account import Account, Origin


@dataclass(eq=False, slots=True)
class Site:
    """The territories and banned territories of one block, group or zone."""

    origin: Origin
    name: str | None = None
    areas: list[Document] = field(default_factory=list)
    banned: list[Document] = field(default_factory=list)
    within: "Site | None" = None  # Its banned territories hold here too.
    place: str | None = None  # The place that an export wrote it for.

    def outwards(self) -> list["Site"]:
        return [self, *self.within.outwards()] if self.within else [self]


@dataclass(frozen=True, eq=False, slots=True)
class Ground:
    """Where rows spawn. Rows that share it share this object, so it is compared by identity."""

    name: str | None
    area: Document
    place: str | None = None

    @property
    def corner(self) -> list[int]:
        shape = self.area.get("one_of", [self.area])[0]
        corner: list[int] = shape.get("at") or (shape.get("polygon") or shape["box"])[0]
        return corner


class Atlas:
    """Every named territory of a pack."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._anywhere: defaultdict[str, list[Site]] = defaultdict(list)
        self._in_file: defaultdict[tuple[str, str], list[Site]] = defaultdict(list)
        self._found: dict[tuple[str, str], Site | None] = {}
        self._grounds: dict[tuple[Site, ...], Ground] = {}
        self._bans: dict[tuple[Site, ...], list[Document]] = {}

    def add(self, name: str, site: Site) -> None:
        self._anywhere[name].append(site)
        self._in_file[site.origin.file, name].append(site)

    def find(self, name: str, origin: Origin) -> Site | None:
        """The nearest territory of that name: one in the same file, else any."""
        key = origin.file, name
        if key not in self._found:
            sites = self._in_file.get(key) or self._anywhere.get(name) or []
            self._found[key] = sites[0] if sites else None
            if other := next((site for site in sites if site.areas != sites[0].areas), None):
                text = f"zone {show(name)} is the one at {sites[0].origin}, not {other.origin}"
                self._account.remark("note", origin, text)
        if not self._found[key]:
            advice = "add the file that defines it, which may be a zone file"
            self._account.error(origin, f"no territory is named {name!r}: {advice}")
        return self._found[key]

    def ground(self, site: Site, around: Iterable[Site]) -> Ground:
        """A site, less what is banned in it and around the row that uses it."""
        banning = tuple({each: None for each in (*site.outwards(), *around) if each.banned})
        key = (site, *banning)
        if key not in self._grounds:
            area = dict(site.areas[0]) if len(site.areas) == 1 else {"one_of": site.areas}
            if banning:
                if banning not in self._bans:
                    self._bans[banning] = [shape for each in banning for shape in each.banned]
                area["except"] = self._bans[banning]
            self._grounds[key] = Ground(site.name, area, site.place)
        return self._grounds[key]

    def unused(self) -> list[Site]:
        """The named territories that no row has asked for."""
        used = {id(area) for site, *_ in self._grounds for area in site.areas}
        spare = {
            id(site.areas[0]): site
            for sites in self._anywhere.values()
            for site in sites
            if used.isdisjoint(map(id, site.areas))
        }
        return list(spare.values())
