"""Single spawners: find, read, save and delete one."""

from functools import partial

from spawnworker.definition import Caution, InvalidGame, check_spawner
from spawnworker.definition.checks.capacity import check_growth
from spawnworker.definition.model import Document
from spawnworker.definition.needs import Survey
from spawnworker.definition.revision import Revision, RevisionDraft, Saved
from spawnworker.definition.wording import listed, nearest, show
from spawnworker.engine.queries import contents as trees
from spawnworker.errors import Conflict, NotFound
from spawnworker.operations.backend import Backend
from spawnworker.operations.games.directory import directory_of
from spawnworker.operations.games.edit_conflicts import note_edit
from spawnworker.operations.games.saving import (
    Applied,
    Changed,
    Expected,
    Plan,
    SpawnerView,
    Standing,
    current,
    is_expected,
    save,
)
from spawnworker.store import catalog
from spawnworker.store.database import transaction


def lookup(revision: Revision, name: str) -> Saved:
    if saved := revision.named.get(name):
        return saved
    guess = nearest(name, revision.named)
    hint = f" Did you mean {show(guess)}?" if guess else ""
    raise NotFound(f"The game {revision.name} has no spawner {show(name)}.{hint}")


def find_spawners(
    backend: Backend,
    game: str,
    *,
    search: str = "",
    type: str | None = None,
    scene: str | None = None,
) -> list[SpawnerView]:
    _, revision = current(backend, game)
    names = directory_of(revision).find(search, scene or "", type or "")
    return [SpawnerView.of(revision.named[name]) for name in names]


def get_spawner(backend: Backend, game: str, name: str) -> SpawnerView:
    revision = current(backend, game)[1]
    if name not in revision.named and (new_name := renamed_to(backend, game, name)):
        raise NotFound(f"The spawner {name} has been renamed to {new_name}.")
    return SpawnerView.of(lookup(revision, name))


def renamed_to(backend: Backend, game: str, name: str) -> str | None:
    """The present name of the spawner that last had this one, unless it is deleted."""
    with transaction(backend.db) as connection:
        game_id, revision = backend.games.find(connection, game)
        bearer = catalog.last_bearer(connection, game_id, name) if name.isprintable() else None
    saved = _unless_deleted(revision.spawners.get(-1 if bearer is None else bearer))
    return saved.name if saved and saved.name != name else None


def contents(backend: Backend, game: str, name: str) -> trees.Contents:
    _, revision = current(backend, game)
    return trees.contents(revision.game, lookup(revision, name).name)


def put_spawner(
    backend: Backend,
    game: str,
    name: str,
    document: Document,
    actor: str,
    *,
    if_match: Expected = None,
    dry_run: bool = False,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """`if_match` is the revision of the spawner that the edit started from; 0 for a new one."""

    def make_plan(standing: Standing) -> Plan:
        return plan_put(standing, name, document, actor, if_match)

    return save(
        backend,
        game,
        actor,
        "save spawner",
        make_plan,
        dry_run=dry_run,
        key=key,
        fingerprint=fingerprint,
    )


def plan_put(
    standing: Standing, name: str, document: Document, actor: str, if_match: Expected
) -> Plan:
    before = standing.revision
    checked = check_spawner(name, document, before.game)
    spawner = checked.valid().spawners[name]
    draft = RevisionDraft(before)
    (spawner_id,) = draft.put({name: spawner}, {name: document}, draft.recognise({name: spawner}))
    old = _unless_deleted(before.spawners.get(spawner_id))
    _require_match(name, old, if_match)
    if old and old.name != name:
        _check_dependants(draft.next, old)
    if problems := check_growth(draft.next.game, old.spawner if old else None, spawner):
        raise InvalidGame(problems)
    return _plan(draft, spawner_id, actor, checked.warnings)


def delete_spawner(
    backend: Backend,
    game: str,
    name: str,
    actor: str,
    *,
    despawn: bool = False,
    if_match: Expected = None,
    dry_run: bool = False,
    key: str | None = None,
    fingerprint: bytes = b"",
) -> Applied:
    """With `despawn`, it may be one that is deleted already and left its objects behind."""

    def make_plan(standing: Standing) -> Plan:
        before = standing.revision
        left = before.gone.get(name) if despawn and name not in before.named else None
        old = left if left and left.deleted == "leave" else lookup(before, name)
        _require_match(name, old, if_match)
        draft = RevisionDraft(before)
        draft.delete(old, despawn=despawn)
        _check_dependants(draft.next, old)
        return _plan(draft, old.id, actor, [])

    return save(
        backend,
        game,
        actor,
        "delete spawner",
        make_plan,
        dry_run=dry_run,
        key=key,
        fingerprint=fingerprint,
    )


def _plan(draft: RevisionDraft, spawner_id: int, actor: str, warnings: list[Caution]) -> Plan:
    after, changes = draft.finish()
    old, new = _unless_deleted(draft.previous.spawners.get(spawner_id)), after.spawners[spawner_id]
    return Plan(after, changes, warnings, partial(note_edit, old, new, actor), spawner=new.name)


def _unless_deleted(saved: Saved | None) -> Saved | None:
    return None if saved is None or saved.deleted else saved


def _require_match(name: str, old: Saved | None, if_match: Expected) -> None:
    if is_expected(old.changed_in if old else 0, if_match):
        return
    if old is None:
        raise Changed(f"There is no spawner {name}: it may have been deleted or renamed.")
    if is_expected(0, if_match):
        raise Changed(f"There is a spawner {old.name} already.")
    raise Changed(f"{old.name} has changed since you read it: it is at revision {old.changed_in}.")


def _check_dependants(after: Revision, gone: Saved) -> None:
    """A condition or a schedule that names it would leave a game that fails its checks."""
    survey = Survey(after.kits)
    waiting = [
        saved.name
        for saved in after.named.values()
        if gone.name in survey.of_spawner(saved.spawner).spawners
    ]
    waiting += [f"the kit {kit}" for kit in after.kits if gone.name in survey.of_kit(kit).spawners]
    waiting += [
        f"the scene {name}"
        for name, scene in after.worlds[after.version].scenes.items()
        if gone.name in survey.of_rules(scene.initial).spawners
    ]
    if waiting:
        raise Conflict(
            f"{listed(waiting[:10], 'and')} would be left waiting for {gone.name} to be "
            "alive or cleared. Change that first."
        )
