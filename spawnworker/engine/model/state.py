"""What an instance remembers. It is kept in pages, so that a step reads only what it touches.

These structs are stored as arrays: add fields at the end and with a default, and raise FORMAT
when older code could not work with what newer code writes.
"""

from collections.abc import Iterable
from typing import Any, Literal
from zlib import crc32

from msgspec import Struct, field, msgpack

from spawnworker.definition.revision import Rate
from spawnworker.engine.model.copies import Ref
from spawnworker.engine.model.events import At, CreatedBy, Event, Reason
from spawnworker.engine.model.ledger import Ledger
from spawnworker.engine.model.views import Cause, Code

FORMAT = 2
OBJECTS_PER_PAGE = 64
SPAWNERS_PER_PAGE = 16
RECENT_RUNS = 10
MOST_TRACES = 20
FACT_PAGES = 32
SALT_LENGTH = 12
GAME_ID_PREFIX = "g-"
ID_ENDINGS = [f"{index:02x}" for index in range(OBJECTS_PER_PAGE)]
_INDEXES = {ending: index for index, ending in enumerate(ID_ENDINGS)}


class Stored(Struct, array_like=True, omit_defaults=True, gc=False):
    """Stored state. It holds no cycles, so the garbage collector need not track it."""


SpotKey = str | int
"""A named place, or a number that follows from how an area is spelled."""

BirthCause = Literal["respawn", "return", "rejection", "load"]


class Birth(Stored):
    """Why an object came, if no run placed it. `of` is the object before it, or who loaded it."""

    cause: BirthCause
    of: str | None


class Trace(Stored):
    """A report that added, moved or updated an object."""

    time: int
    by: str | None
    whereabouts: tuple[str, str | None, At | None, str | None] | None = None
    updated: bool = False


class Thing(Stored):
    """An object. It stays in the page where it was made, as a tombstone once it is gone."""

    id: str
    type: str
    scene: str
    created_by: CreatedBy
    spawned_at: int
    # The spawner that it belongs to; then the spawner and run that placed it, for its history.
    spawner: int | None = None
    placed_by: int | None = None
    run: int = 0
    at: At | None = None
    expires_at: int | None = None
    # The rule that chose its position, as a path from one of the spawner's own rules.
    rule: str | None = None
    seated: bool = False
    removed_at: int | None = None
    reason: Reason | None = None
    removed_by: str | None = None
    mob: bool = False
    props: dict[str, Any] | None = None
    heading: int | float | None = None
    z_range: tuple[int | float, int | float] | None = None
    place: str | None = None
    roams: dict[str, str] | None = None
    approved: bool = False
    parent: str | None = None
    slot: int | dict[str, int | str] | None = None
    children: list[str] | None = None
    # Made by a `contains` rule: inside its parent, or loose beside it for want of a slot.
    packed: bool = False
    loose: bool = False
    spot: SpotKey | None = None
    rejections: int = 0
    # What a load or an event said about its position, in case the game rejects that.
    asked: dict[str, Any] | None = None
    # The latest. Earlier ones may be in a TracePage, and `moved` says whether they hold a move.
    traces: list[Trace] | None = None
    moved: bool = False
    birth: Birth | None = None
    # By their keys, those of the table entries that it came from.
    cooldowns: dict[str, tuple[int, int]] | None = None
    # The player whose own it is.
    owner: str | None = None
    # The key of the copy that placed it, if its spawner has copies.
    copy: str | None = None

    @property
    def whose(self) -> Ref:
        """For one that has a spawner."""
        assert self.spawner is not None
        return self.spawner if self.copy is None else (self.spawner, self.copy)

    @property
    def has_moved(self) -> bool:
        return self.moved or any(trace.whereabouts for trace in self.traces or ())


class ObjectPage(Stored):
    """Objects that were made together."""

    things: list[Thing]
    # Whether it has a PropsPage, and a TracePage.
    props_aside: bool = False
    traces_aside: bool = False

    def living(self) -> list[Thing]:
        return [thing for thing in self.things if thing.removed_at is None]

    def holding(self, object_id: str) -> Thing | None:
        """The object with this id, live or not, if `locate` led here and the id is real."""
        index = index_in_page(object_id)
        found = self.things[index : index + 1]
        return found[0] if found and found[0].id == object_id else None

    def expiring(self, until: int) -> tuple[list[Thing], int | None]:
        """The objects whose time is up by then, and the next expiry after it."""
        ending, later = [], None
        for thing in self.things:
            if (expiry := thing.expires_at) is not None and thing.removed_at is None:
                if expiry <= until:
                    ending.append(thing)
                elif later is None or expiry < later:
                    later = expiry
        return ending, later

    def due(self) -> int | None:
        expiries = [t.expires_at for t in self.things if t.expires_at and t.removed_at is None]
        return min(expiries) if expiries else None


class SidePage(Stored):
    """Bulk that is kept out of the pages which steps rewrite. It never has work."""

    def due(self) -> None:
        return None


class PropsPage(SidePage):
    """The props of an object page's objects, in their order."""

    props: list[dict[str, Any] | None]


class TracePage(SidePage):
    """The earlier traces of an object page's objects, by their index there."""

    traces: dict[int, list[Trace]]


class FactPage(SidePage):
    facts: dict[str, Any] = {}


class SpotPage(SidePage):
    spots: dict[SpotKey, int] = {}


class BlockedNames(SidePage):
    """A scene's blocked areas, each with the regions that it touches, and who waits on them."""

    regions: dict[str, list[str]] = {}
    waiting: list[Ref] = []


class BlockedPage(SidePage):
    """The blocked areas of one region, as JSON by name."""

    areas: dict[str, bytes] = {}


class Roster(SidePage):
    """What one spawner's copies in a shard share, and those of them that wait for a topic."""

    paused: bool = False
    # By scene, where that differs.
    paused_in: dict[str, bool] = {}
    # When the spawner's schedule last started, and its `restarts` then. None while it is disabled.
    taken_up_at: int | None = None
    restarts: int | None = None
    watching: dict[str, None] = {}


class FactTotals(Stored):
    """How many facts there are, and their bytes as JSON."""

    count: int
    size: int


class Timer(Stored):
    """A seat that waits for its respawn. `lost` is the id of the object that had it."""

    due: int
    rule: str
    ticket: int
    lost: str
    announced: bool = False
    # The circle of the event that placed that object.
    origin: dict[str, Any] | None = None
    # It ends at the match of a cron line, which no rate moves.
    by_calendar: bool = False

    @property
    def id(self) -> str:
        return f"{self.rule}.{self.ticket}"


class Claim(Stored):
    """What an owed seat is to be filled with, or an object that is away comes back as."""

    birth: Birth | None = None
    origin: dict[str, Any] | None = None
    # The object that is away, and then its contents.
    family: list[Thing] | None = None
    # The game had not updated its props, so it takes those that its rule has by then.
    as_ruled: bool = False

    @property
    def expires_at(self) -> int | None:
        return self.family[0].expires_at if self.family else None


class Rejections(Stored):
    """A spell in which the game has rejected positions, and objects were lost that way."""

    positions: int
    lost: int
    latest: int


class Run(Stored):
    time: int
    cause: Cause
    rolled: int
    placed: int
    live: int
    cut_by: str | None = None


_encode, _decode_run = msgpack.Encoder().encode, msgpack.Decoder(Run).decode


class SpawnerState(Stored):
    """One spawner in one instance.

    A seat that is neither timed, owed nor empty is live. The others carry a ticket, the number
    of the rule's loss that freed them, from which their next rolls follow.
    """

    due: int | None = None
    phase: int = 0
    next_run: int | None = None
    runs: int = 0
    # Its top-level objects: how many in all, and how many in each object page.
    live: int = 0
    pages: dict[int, int] = {}
    total: int = 0
    this_hour: int = 0
    hour_ends: int = 0
    today: int = 0
    day_ends: int = 0
    # Encoded, since most readers of a page want none of them.
    recent: list[bytes] = []
    # What it last saw of its definition.
    enabled: bool = False
    restarts: int = 0
    seating: int = 0
    timers: list[Timer] = []
    owed: dict[str, list[int]] = {}
    empty: dict[str, list[int]] = {}
    losses: dict[str, int] = {}
    paused: bool = False
    # What it is standing by for. `standby` names the states, and makes the moves.
    waiting: bool = False
    resting: bool = False
    emptied: bool = False
    recheck: int | None = None
    held: tuple[Code, str] | None = None
    # How many tries in a row at its owed seats have found no space.
    stalls: int = 0
    announced_run: int | None = None
    error: str | None = None
    retry_at: int | None = None
    # While it is deleted its objects do not expire. These are their expiries, by id.
    expiries: dict[str, int] = {}
    # By rule and ticket, for owed seats; and the objects without a seat that are away.
    claims: dict[str, dict[int, Claim]] = {}
    returns: list[Claim] = []
    rejections: Rejections | None = None
    # When to see what there is to announce; and the last opening of its conditions that was.
    announce_at: int | None = None
    announced_opening: int | None = None
    withdrawn: bool = False
    # Its schedule's `Progress`; and whether it is cleared unless its owed seats are filled now.
    kills: int = 0
    cleared_at: int | None = None
    ran_at: int | None = None
    clearing: bool = False
    # When they end, by the key of the entry.
    cooldowns: dict[str, int] = {}
    # Of a copy: it has been taken up; its scene or place has gone; its Roster lists it.
    is_copy: bool = False
    retired: bool = False
    on_roster: bool = False
    # The distances of its `player_within` conditions that hold, and whether it waits for a player.
    near: list[tuple[float, float]] = []
    asleep: bool = False
    # When to look for objects that are beyond `despawn_beyond`.
    sweep_at: int | None = None

    def remember(self, run: Run) -> None:
        self.recent.append(_encode(run))
        del self.recent[:-RECENT_RUNS]

    def recent_runs(self) -> list[Run]:
        """The latest first."""
        return [_decode_run(run) for run in reversed(self.recent)]


class SpawnerPage(Stored):
    spawners: dict[int, SpawnerState]

    def due(self) -> int | None:
        return _first_due(self.spawners.values())


class CopyPage(Stored):
    """Some of one spawner's copies, by key."""

    copies: dict[str, SpawnerState] = {}

    def due(self) -> int | None:
        return _first_due(self.copies.values())


def _first_due(states: Iterable[SpawnerState]) -> int | None:
    dues = [state.due for state in states if state.due is not None]
    return min(dues) if dues else None


class ScenePage(Stored):
    """A scene's top-level objects by type, and what the game has reported of it."""

    counts: dict[str, int] = {}
    facts: dict[str, Any] = {}
    players: int = 0
    players_lapse: int | None = None
    # Set once its facts are in pages. `Facts` finds them either way.
    paged_facts: FactTotals | None = None
    # See `spots`.
    spots: dict[SpotKey, int] = {}
    waiting_for_spots: list[Ref] = []
    rejected: dict[SpotKey, int] = {}
    # The objects that are inside others, by type; and the spawners that a cap holds back here.
    contents: dict[str, int] = {}
    waiting_for_room: list[Ref] = []
    # How many players have a position here.
    positioned: int = 0
    # Set once its taken spots are in pages.
    paged_spots: bool = False

    @property
    def player_count(self) -> int:
        return max(self.players, self.positioned)

    def due(self) -> int | None:
        return self.players_lapse


Page = ObjectPage | SpawnerPage | CopyPage | ScenePage | SidePage
PAGE_KINDS: dict[str, type[Page]] = {
    "o": ObjectPage,
    "g": ObjectPage,
    "p": SpawnerPage,
    "q": Roster,
    "r": CopyPage,
    "s": ScenePage,
    "t": TracePage,
    "u": SpotPage,
    "v": FactPage,
    "w": PropsPage,
    "y": BlockedNames,
    "z": BlockedPage,
}


class InstanceCounts(Stored):
    """Live objects by type over all scenes, and who waits for room. See `tallies`."""

    top_level: dict[str, int] = {}
    everything: dict[str, int] = {}
    # Each spawner's shard, by its id. The woken have yet to be told.
    waiting: dict[Ref, int] = {}
    woken: dict[Ref, int] = {}


class GameCounts(Stored):
    """What spawners have placed or given in all instances, of the types under `in_game` caps.

    It goes by type, so that renaming a cap, or deleting and restoring it, starts nothing afresh.
    """

    total: dict[str, int] = {}
    # By the end of the day. The last few are kept, for work that is done late.
    by_day: dict[int, dict[str, int]] = {}


class ShardHead(Stored):
    """What every step of a shard needs. Each shard has its own copy of the instance's settings."""

    instance: str
    shards: int
    seed: int
    started_at: int
    first_revision: int
    game_time_zone: str
    difficulty: str | None = None
    time_zone: str | None = None
    origin: dict[str, Any] | None = None
    facts: dict[str, Any] = {}
    pages_made: int = 0
    gifts_made: int = 0
    loads: int = 0
    game_rates: tuple[Rate, ...] = ()
    rates: tuple[Rate, ...] = ()
    # Scenes of versions that it played before, where objects may remain.
    former_scenes: tuple[str, ...] = ()
    rejections: int = 0
    # Set once its facts are in pages. `Facts` finds them either way.
    paged_facts: FactTotals | None = None
    # False in format 1, whose scenes `census` completes.
    scenes_complete: bool = False
    # The revision and the version under which the InstanceCounts were made. An instance of one
    # shard keeps them here.
    counted_under: tuple[int, int] | None = None
    counts: InstanceCounts | None = None
    # One of its spawners waits for room; it has made room for a shard that it could not reach.
    awaits_room: bool = False
    owes_wake_up: bool = False
    # The scenes that have blocked areas.
    blocked_scenes: tuple[str, ...] = ()
    # Changes to the counts of scenes that other shards hold, by scene, type and whether they are
    # contents. Only for types that no rule counts. A step that holds every shard hands them in.
    loose_counts: dict[tuple[str, str, bool], int] = {}


class Shard(Struct):
    """A shard with the pages read so far. As it stands here, it is whole and in memory."""

    number: int
    head: ShardHead
    revision: int
    version: int
    time: int
    live: int = 0
    pages: dict[str, Page] = field(default_factory=dict)
    # Work due after this may be in pages that have not been read.
    horizon: int | None = None
    # What has happened since it was read.
    events: list[Event] = field(default_factory=list)
    spawned: int = 0
    # Numbers of events. Those before each come before the later ones of the other shards.
    fences: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)

    def read(self, keys: Iterable[str]) -> None:
        """Bring those of these pages that exist into `pages`."""

    def read_all(self, prefix: str) -> None:
        """Bring every page whose key starts with this into `pages`."""


def shard_of_scene(scene: str, shards: int) -> int:
    return crc32(scene.encode()) % shards if shards > 1 else 0


def scene_key(scene: str) -> str:
    return "s" + scene


def spawner_key(spawner_id: int) -> str:
    return f"p{spawner_id // SPAWNERS_PER_PAGE}"


def object_key(page_number: int) -> str:
    return f"o{page_number:x}"


def traces_key(object_page_key: str) -> str:
    return "t" + object_page_key


def props_key(object_page_key: str) -> str:
    return "w" + object_page_key


def fact_page_of(name: str) -> int:
    return crc32(name.encode()) % FACT_PAGES


def fact_key(page_number: int, scene: str | None) -> str:
    return f"v{page_number} {scene or ''}"


def id_prefix(salt: str, shard: int, page_number: int) -> str:
    """An id is a random salt, then its shard, its page, and two digits for its place there."""
    return f"{salt}{shard:02x}{page_number:x}"


def page_number_of(object_id: str) -> int:
    return int(object_id[SALT_LENGTH + 2 : -2], 16)


def index_in_page(object_id: str) -> int:
    """-1 if it is no id."""
    return 0 if object_id.startswith(GAME_ID_PREFIX) else _INDEXES.get(object_id[-2:], -1)


def locate(object_id: str, shards: int) -> tuple[int, str] | None:
    """The shard and page where an object with this id would be, if it could be anywhere."""
    if object_id.startswith(GAME_ID_PREFIX):
        return 0, object_id
    try:
        shard = int(object_id[SALT_LENGTH : SALT_LENGTH + 2], 16)
        key = object_key(page_number_of(object_id))
    except ValueError:
        return None
    return (shard, key) if 0 <= shard < shards else None
