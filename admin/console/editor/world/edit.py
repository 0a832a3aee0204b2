"""An unsaved edit of a world. The browser holds only the parts that changed, and which is open."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Any
from urllib.parse import parse_qsl
from weakref import WeakKeyDictionary

import msgspec
from msgspec import UNSET
from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sheet import Sheet
from spawnworker_admin.console.editor.spellings import read_json
from spawnworker_admin.console.editor.steps import Replayed, Step, posted_steps, read_posted, replay
from spawnworker_admin.console.editor.world.sections import SECTIONS, Section
from spawnworker_admin.console.editor.world.view import View

from spawnworker.definition import Document, Problem
from spawnworker.definition.checks.game import GameChecks
from spawnworker.definition.model import Game, Scene
from spawnworker.definition.model.caps import types_in
from spawnworker.definition.needs import Survey
from spawnworker.definition.patches import (
    SCENES,
    Keys,
    PartEdit,
    digest,
    edited_names,
    outdated,
    parse_patched,
    patched,
    value_at,
    with_edit,
)
from spawnworker.definition.problems import Findings
from spawnworker.definition.revision import Revision, reach
from spawnworker.definition.uses import (
    Named,
    counting_by_tags,
    drawing_by_tags,
    other_users,
    used_by_spawners,
)
from spawnworker.definition.values import read_name
from spawnworker.errors import Invalid
from spawnworker.operations.games.directory import directory_of

MOST_PLACES_RENAMED = 1000  # a renamed scene travels whole with each request

_USERS: WeakKeyDictionary[Revision, dict[Named, list[Named]]] = WeakKeyDictionary()


class WorldState(msgspec.Struct):
    """What the page carries in a hidden field."""

    view: View
    parts: list[PartEdit] = []
    opened: dict[str, int] = {}
    wrong_name: str | None = None  # typed for the open entry, but not a name that it can have


@dataclass
class WorldEdit:
    revision: Revision
    saved: Document
    state: WorldState
    replayed: Replayed | None = None
    insist: bool = False

    def __post_init__(self) -> None:
        if not all(edit.keys for edit in self.state.parts):
            raise Invalid("This form is damaged. Reload the page and try again.")
        self.document = patched(self.saved, self.state.parts)
        self._settle_view()

    @classmethod
    def posted(cls, revision: Revision, saved: Document, form: Mapping[str, str]) -> "WorldEdit":
        """The edit, with what was typed and pressed taken in."""
        edit = cls(revision, saved, read_posted(form, "state", WorldState))
        edit.insist = form.get("do") == "review"
        steps = posted_steps(form)
        blanks = ["name", *(edit._lay_out(edit._entry()).blanks if edit.keys is not None else ())]
        edit.replayed = edit._write([step for step in steps if not _is_for_page(step)])
        if any(step.name == "name" for step in steps):
            edit._rename(form.get("name", "").strip())
        shown = edit.view
        for step in filter(_is_for_page, steps):
            edit._follow(step, shown)
        if edit.insist and not edit.problems_here and edit.problems:
            edit._open(View.of(edit.problems[0].path))
        if edit.view.entry != shown.entry:  # the same blanks are now another entry's
            edit.replayed.moved = dict.fromkeys(blanks)
        return edit

    @property
    def view(self) -> View:
        return self.state.view

    @property
    def section(self) -> Section:
        return SECTIONS[self.view.section]

    @property
    def scene(self) -> str:
        """The one that is on the map."""
        return self.view.name if self.view.section == "scenes" else self.view.scene

    @property
    def entries(self) -> Document:
        return self.entries_of(self.view)

    def entries_of(self, view: View) -> Document:
        keys = SECTIONS[view.section].keys_of(view.scene)
        return found if keys and isinstance(found := value_at(self.document, keys), dict) else {}

    @property
    def keys(self) -> Keys | None:
        """Those of the entry that is open."""
        if self.view.section == "settings":
            return ()
        return (*self.section.keys_of(self.view.scene), self.view.name) if self.view.name else None

    @property
    def is_unsaved(self) -> bool:
        return bool(self.state.parts) or self.state.wrong_name is not None

    @cached_property
    def _checked(self) -> tuple[Game, list[Problem]]:
        """Looks at the parts that were edited. A review also looks at all that relies on them."""
        findings, parts = Findings(), self.state.parts
        game = parse_patched(self.revision.game, self.document, parts, findings)
        names = edited_names(parts, SCENES)
        scenes = {
            name: _cut_down(scene, edited_names(parts, (*SCENES, name, "places")), game)
            for name, scene in game.world.scenes.items()
            if names is None or name in names
        }
        checks = GameChecks(replace(game.world, scenes=scenes), game.kits, game.spawners, findings)
        checks.kits()
        checks.world()
        checks.caps(game.caps)
        return game, findings.problems

    @property
    def game(self) -> Game:
        return self._checked[0]

    @property
    def problems(self) -> list[Problem]:
        return self._checked[1]

    @property
    def problems_here(self) -> list[Problem]:
        here = self.view.entry
        return [problem for problem in self.problems if View.of(problem.path) == here]

    @property
    def name_error(self) -> str | None:
        return None if self.state.wrong_name is None else self._fault_in(self.state.wrong_name)

    @property
    def is_valid(self) -> bool:
        return not (self.problems or self.name_error)

    @cached_property
    def sheet(self) -> Sheet | None:
        if self.keys is None:
            return None
        sheet, lead, length = self._lay_out(self._entry()), self.section.root_key, len(self.keys)
        problems = [replace(each, path=(lead, *each.path[length:])) for each in self.problems_here]
        sheet.mark(problems, insist=self.insist)
        return sheet

    @property
    def users(self) -> list[Named]:
        if self.revision not in _USERS:
            _USERS[self.revision] = used_by_spawners(self.revision.game)
        used = Named(self.section.noun, self.view.name, self.view.scene)
        return [*_USERS[self.revision].get(used, []), *other_users(self.game, used)]

    @property
    def reliers(self) -> list[Named]:
        """What is affected by the open entry, but does not name it and can do without it."""
        game, name, directory = self.game, self.view.name, directory_of(self.revision)
        match self.view.section:
            case "places":
                near = directory.find(scene=self.scene)
                return list(drawing_by_tags(game, self.scene, name, near))
            case "types":
                return list(counting_by_tags(game, name))
            case "caps" if name in game.caps:
                types = types_in(game.caps[name].of, game.world.types)
                bound = (each for each in directory.spawners if not types.isdisjoint(each.types))
                return [Named("spawner", each.name) for each in bound]
        return []

    @property
    def may_rename(self) -> bool:
        """Nothing would be left with the old name. Paths follow their places."""
        if not self.keys:
            return False
        if len(value_at(self.document, (*self.keys, "places")) or ()) > MOST_PLACES_RENAMED:
            return False
        is_new = value_at(self.saved, self.keys) is UNSET
        return is_new or all(user.what == "path" for user in self.users)

    def _entry(self) -> Document:
        """A copy of the open entry, as the root of a sheet."""
        assert self.keys is not None
        value = value_at(self.document, self.keys)
        if own := self.section.own_keys:
            value = patched({}, (PartEdit(keys, "", value_at(value, keys)) for keys in own))
        return {self.section.root_key: deepcopy(value)}

    def _lay_out(self, entry: Document) -> Sheet:
        sheet = Sheet(root := DocumentNode(entry), self.game, self.state.opened, self.scene)
        section = sheet.line(node := root[self.section.root_key])
        section.adds = "Add a detail"
        self.section.sentences(sheet, section, node)
        sheet.sections = [section]
        return sheet

    def _write(self, steps: list[Step]) -> Replayed:
        if (keys := self.keys) is None or not steps:
            return Replayed()
        entry, section = self._entry(), self.section
        before = deepcopy(entry[section.root_key])
        replayed = replay(steps, lambda: self._lay_out(entry))
        after = entry.get(section.root_key, {} if section.start == {} else None)
        for own in section.own_keys or [()]:
            if digest(now := value_at(after, own)) != digest(value_at(before, own)):
                self._set(keys + own, now)
        return replayed

    def _set(self, keys: Keys, value: Any) -> None:
        if value is UNSET and value_at(self.document, keys) is UNSET:
            return
        self._keep(with_edit(self.state.parts, self.saved, keys, value))

    def _keep(self, parts: list[PartEdit]) -> None:
        self.state.parts, self.document = parts, patched(self.saved, parts)
        vars(self).pop("_checked", None)

    def _fault_in(self, name: str) -> str | None:
        if name in self.entries:
            return f"There is a {self.section.noun} {name} already."
        try:
            read_name(name)
        except ValueError as error:
            return str(error) if name else f"Give the {self.section.noun} a name."
        return None

    def _rename(self, name: str) -> None:
        self.state.wrong_name, old, keys = None, self.view.name, self.keys
        if not keys or name == old or not self.may_rename:
            return
        if self._fault_in(name):
            self.state.wrong_name = name
            return
        self._set((*keys[:-1], name), value_at(self.document, keys))
        self._set(keys, UNSET)
        paths = self.entries_of(View("paths", self.scene)) if self.view.section == "places" else {}
        for path, stops in paths.items():
            if old in map(str, stops):
                renamed = [name if str(stop) == old else stop for stop in stops]
                self._set((*SCENES, self.scene, "paths", path), renamed)
        self.state.view = self.view.having(name=name)

    def _follow(self, step: Step, shown: View) -> None:
        """Take a step that is about the list that was shown, or about what to show."""
        verb, _, query = step.name.partition(" ")
        if verb == "q":
            self.state.view = self.view.having(q=step.text, page=1)
        elif verb == "@open":
            self._open(View.read(dict(parse_qsl(query))))
        elif verb == "@pick":
            scene = shown.scene or shown.name
            self._open(View("places", scene, str(read_json(step.text))))
        elif verb == "@add" and shown.section != "settings":
            self._add(shown, read_json(step.text))
        elif verb == "@delete" and shown.name:
            self._set((*SECTIONS[shown.section].keys_of(shown.scene), shown.name), UNSET)
            self._open(shown.having(name=""))
        elif verb == "@drop":
            stale = outdated(self.state.parts, self.saved)
            self._keep([edit for edit in self.state.parts if edit not in stale])
            self._open(self.view)

    def _add(self, shown: View, drawn: Any) -> None:
        section, taken = SECTIONS[shown.section], self.entries_of(shown)
        names = (f"{section.noun}-{number}" for number in count(len(taken) + 1))
        name = next(name for name in names if name not in taken)
        start = {"area": drawn} if drawn else deepcopy(section.start)
        self._set((*section.keys_of(shown.scene), name), start)
        self._open(View(shown.section, shown.scene, name))
        self.replayed = Replayed("name")

    def _open(self, view: View) -> None:
        is_same_entry = view.entry == self.view.entry
        self.state.view = view
        self._settle_view()
        if not is_same_entry:
            self.state.opened, self.state.wrong_name, self.replayed = {}, None, Replayed()

    def _settle_view(self) -> None:
        """What is not there cannot be open. A list's first entry is open unless another is."""
        view = self.view
        if view.section not in SECTIONS or (
            self.section.in_scene and view.scene not in self.entries_of(View())
        ):
            view = View()
        entries = self.entries_of(view)
        name = view.name if view.name in entries else next(iter(entries), "")
        scene = view.scene if SECTIONS[view.section].in_scene else ""
        self.state.view = view.having(scene=scene, name=name)


def _cut_down(scene: Scene, edited: list[str] | None, game: Game) -> Scene:
    """With only the places that are edited, or that its paths and initial rules name."""
    if edited is None:
        return scene
    named = Survey({}).of_rules(reach(scene.initial, game.kits)).places
    kept = chain(edited, named, *scene.paths.values())
    return replace(scene, places={key: scene.places[key] for key in kept if key in scene.places})


def _is_for_page(step: Step) -> bool:
    return step.name == "q" or step.name.startswith("@")
