"""An unsaved edit of one spawner. It lives in the browser, and comes whole with each request."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec
from spawnworker_admin.console.editor.nodes import DocumentNode
from spawnworker_admin.console.editor.sentences.spawner import lay_out
from spawnworker_admin.console.editor.sheet import Sheet
from spawnworker_admin.console.editor.steps import Replayed, posted_steps, read_posted, replay

from spawnworker.definition import Checked, Document, InvalidGame, Problem, check_spawner
from spawnworker.definition.model import Game
from spawnworker.definition.reading import Reading, read
from spawnworker.definition.revision import Revision, Saved, same
from spawnworker.definition.values import read_name
from spawnworker.definition.writing import write_yaml

TABS = ("form", "yaml")


class State(msgspec.Struct):
    """What the page carries in a hidden field."""

    document: Document  # without `renamed_from`: the name has a field of its own
    base: int = 0  # the spawner's revision when the edit began; 0 for a new one
    opened: dict[str, int] = {}
    spawner_id: int | None = None  # finds the spawner after somebody else has renamed it
    named: str | None = None  # the last valid name that it had in this edit


@dataclass
class Edit:
    revision: Revision
    original: str | None  # the name that it is saved under
    name: str
    state: State
    tab: str = "form"
    replayed: Replayed | None = None  # None on a page that was just opened
    insist: bool = False  # it was meant to be finished
    typed_yaml: str | None = None
    _reading: Reading | None = None
    _unreadable: list[Problem] = field(default_factory=list)

    @classmethod
    def posted(cls, revision: Revision, opened_as: str | None, form: Mapping[str, str]) -> "Edit":
        """The edit, with what was typed and pressed taken in."""
        state, steps = read_posted(form, "state", State), posted_steps(form)
        edit = cls(revision, opened_as, form.get("name", "").strip(), state, replayed=Replayed())
        edit._follow_rename()
        edit.insist = form.get("do") == "review"
        if "yaml" in form:
            edit._take_yaml(form["yaml"].replace("\r\n", "\n"))
        else:
            edit.replayed = replay(steps, edit._lay_out)
        edit._follow_own_name()
        if not edit._unreadable:
            edit.tab = next((name for name, _ in reversed(steps) if name in TABS), edit.tab)
        return edit

    def _follow_rename(self) -> None:
        spawner_id = self.state.spawner_id
        now = None if spawner_id is None else self.revision.spawners.get(spawner_id)
        if now and not now.deleted:
            self.name = now.name if self.name == self.original else self.name
            self.original = now.name

    def _follow_own_name(self) -> None:
        """A spawner that waits for itself goes on doing so while its name is typed."""
        waits_for = DocumentNode(self.state.document)["when"]["cleared"]
        if self.name_error is None:
            if self.typed_yaml is None and waits_for.exists and waits_for.value == self.state.named:
                waits_for.set(self.name)
            self.state.named = self.name

    def _lay_out(self) -> Sheet:
        named = self.state.named or ""
        return lay_out(self.state.document, self.revision.game, self.state.opened, named)

    def _take_yaml(self, text: str) -> None:
        self.tab, self.typed_yaml = "yaml", text
        try:
            self._reading = read(text.encode(), "")
        except InvalidGame as error:
            self._unreadable = error.problems
            return
        document = self._reading.document
        if not isinstance(document, dict) or not _is_json(document):
            problems = _own(check_spawner("_", document, self.revision.game).errors)
            problems = problems or [Problem(None, None, (), "this cannot be stored as JSON")]
        elif "renamed_from" in document:
            problems = [Problem(None, None, ("renamed_from",), "change the name above instead")]
        else:
            problems = []
        self._unreadable = self._reading.locate(problems)
        if not self._unreadable:
            self.state.document = document

    @property
    def game(self) -> Game:
        return self.revision.game

    @property
    def saved(self) -> Saved | None:
        return self.revision.named.get(self.original or "")

    @property
    def is_outdated(self) -> bool:
        return self.state.base != (self.saved.changed_in if self.saved else 0)

    @property
    def is_unsaved(self) -> bool:
        if self.saved is None or self._unreadable:
            return self.replayed is not None
        return self.name != self.original or not same(self.document, self.saved.document)

    @property
    def document(self) -> Document:
        """What is to be saved."""
        former = self.saved and self.saved.document.get("renamed_from")
        if self.saved and self.name != self.original:
            former = self.original
        return self.state.document | ({"renamed_from": former} if former else {})

    @property
    def yaml(self) -> str:
        return write_yaml(self.state.document) if self.typed_yaml is None else self.typed_yaml

    @property
    def name_error(self) -> str | None:
        if self.name != self.original and self.name in self.revision.named:
            return f"There is a spawner {self.name} already."
        try:
            read_name(self.name)
        except ValueError as error:
            return str(error) if self.name else "Give the spawner a name."
        return None

    @property
    def checked_name(self) -> str:
        """A wrong name does not keep the rest from being checked."""
        return (self.original or "new") if self.name_error else self.name

    @cached_property
    def checked(self) -> Checked:
        game = self.revision.game
        if self.saved and self.checked_name != self.original:
            others = {name: each for name, each in game.spawners.items() if name != self.original}
            game = replace(game, spawners=others)
        return check_spawner(self.checked_name, self.state.document, game)

    @cached_property
    def problems(self) -> list[Problem]:
        if self._unreadable:
            return self._unreadable
        problems = _own(self.checked.errors)
        if self.tab == "yaml" and problems:
            return (self._reading or read(self.yaml.encode(), "")).locate(problems)
        return problems

    @property
    def is_valid(self) -> bool:
        return not (self.problems or self.name_error)

    @cached_property
    def sheet(self) -> Sheet:
        sheet = self._lay_out()
        sheet.mark(self.problems, insist=self.insist)
        return sheet


def editable(saved: Saved) -> Document:
    return without_former_name(saved.document)


def without_former_name(document: Document) -> Document:
    return {key: value for key, value in document.items() if key != "renamed_from"}


def _own(problems: list[Problem]) -> list[Problem]:
    """With paths that start at the spawner."""
    return [replace(problem, path=problem.path[2:]) for problem in problems]


def _is_json(document: Document) -> bool:
    """YAML can say things, such as .nan, that would not survive in the hidden field."""
    try:
        return bool(msgspec.json.decode(msgspec.json.encode(document)) == document)
    except (UnicodeError, msgspec.DecodeError):
        return False
