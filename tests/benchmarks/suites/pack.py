"""Real worlds: above all the spawn lists of Lineage 2, Chronicle 4."""

from xml.etree import ElementTree

import msgspec

from spawnworker.definition.limits import MOST_REPORT_ENTRIES
from tests.benchmarks import workloads
from tests.benchmarks.harness.caller import Caller
from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.database import Database
from tests.benchmarks.harness.figures import Figure, compared, number
from tests.benchmarks.harness.measuring import family, interleaved, memory, timed
from tests.benchmarks.harness.registry import benchmark
from tests.benchmarks.workloads import PACK, PACK_NPCS_BY_DAY, pack_file
from tests.servers import eventually

_STATIONEERS_MOD = "data/stationeers/titan-startconditions.xml"

# One row for each object, with the best peer's indexes.
_OBJECTS_TABLE = """
    CREATE TABLE objects (
        id text PRIMARY KEY, instance int, spawner text, scene text, type text, at float8[],
        z_range float8[], heading float8, props jsonb, expires_at timestamptz
    );
    CREATE INDEX ON objects (instance, scene, type);
    CREATE INDEX ON objects (expires_at)
"""


@benchmark
def pack_files(lab):
    """Whole commands, start-up included, against ElementTree in a process that runs already."""
    folder, file, command = lab.shared(PACK), pack_file(lab), lab.product.command
    lists = sorted(folder.rglob("*.xml"))

    def parse():
        for each in lists:
            ElementTree.parse(each)

    def apply():
        lab.product.reset()
        return timed(command, "apply", file)

    parsing, *others = interleaved(
        lab.trials,
        lambda: timed(parse),
        lambda: timed(command, "import", "l2j", folder, "--game", "c4", "-o", file),
        lambda: timed(command, "check", file),
        apply,
    )
    started = workloads.pack(lab).game.live()
    require(started, {"i0": PACK_NPCS_BY_DAY}, "NPCs in the game that was applied")
    for name, seconds in zip(("import", "check", "apply"), others, strict=True):
        yield compared(f"`{name}` of C4, against parsing its XML", seconds, parsing, at_most=25)


@benchmark
def other_packs(lab):
    """The other dialect of L2J's spawn lists, and a Stationeers mod."""
    for what, format, path, *options in (
        ("L2J Classic, 36,362 NPCs", "l2j", "data/l2j-classic/spawns"),
        ("a Stationeers mod", "stationeers", _STATIONEERS_MOD, "--skip-missing"),
    ):
        importing = ("import", format, lab.shared(path), "--game", "other", *options)
        seconds = [
            timed(lab.product.command, *importing, "-o", lab.folder / "other.yaml")
            for _ in range(lab.few_trials)
        ]
        yield Figure(f"`import` of {what}", seconds, unit=" s")


@benchmark
def pack_instance(lab):
    """Starting an instance and taking its snapshot, against COPY of a row for each object."""
    subject, caller = workloads.pack(lab), Caller(lab.product.api)
    table = Database(lab.servers.new_database("template0"))
    table.run(_OBJECTS_TABLE)
    table.run(
        "INSERT INTO objects SELECT * FROM jsonb_populate_recordset(NULL::objects, %s::jsonb)",
        [msgspec.json.encode(subject.game.snapshot("i0")["objects"]).decode()],
    )

    def start():
        subject.game.stop("i0")
        seconds = caller.timed("PUT", subject.path, {"facts": {"period": "day"}})
        require(caller.answer["live"], PACK_NPCS_BY_DAY, "NPCs at the start")
        return seconds

    def snapshot():
        seconds = caller.timed("GET", f"{subject.path}/objects")
        require(len(caller.answer["objects"]), PACK_NPCS_BY_DAY, "NPCs in the snapshot")
        return seconds

    def copy_in():
        table.empty()
        seconds = timed(table.copy_in, "objects", rows)
        require(table.value("SELECT count(*) FROM objects"), PACK_NPCS_BY_DAY, "rows copied")
        return seconds

    rows = table.copy_out("TABLE objects")
    start()  # this web process may have to parse the game first
    starts, ins, snapshots, outs = interleaved(
        lab.trials, start, copy_in, snapshot, lambda: timed(table.copy_out, "TABLE objects")
    )
    yield compared("starting a C4 instance, against COPY in", starts, ins, at_most=5)
    yield compared("its snapshot, against COPY out", snapshots, outs, at_most=5)


@benchmark
def pack_memory(lab):
    """A fresh worker, once it has respawned nearly every NPC of the pack."""
    product = lab.product
    pack_file(lab)
    with product.with_workers(2):
        game = workloads.pack(lab).game
        product.api.send("PUT", f"{game.path}/rate", {"rate": 100, "for": "1h"})
        ids = game.ids("i0")
        for first in range(0, len(ids), MOST_REPORT_ENTRIES):
            game.report("i0", removed=ids[first : first + MOST_REPORT_ENTRIES])
        eventually(lambda: game.live()["i0"] > 0.9 * PACK_NPCS_BY_DAY)
        (worker,) = product.workers
        whole = sum(process.memory_full_info().uss for process in family(worker)) / 1e6
        detail = f"its three processes together hold {number(whole)} MB of their own"
        what = "a worker's largest process, with C4 loaded"
        yield Figure(what, [memory(worker)], detail, unit=" MB", at_most=400)
