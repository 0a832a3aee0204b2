"""Other systems' files: L2J spawn lists in and out, and Stationeers spawn data in."""

from spawnworker.formats.account import FormatError, Imported, Remark
from spawnworker.formats.files import NamedFile, gather, write_files
from spawnworker.formats.l2j.exporting import export_l2j
from spawnworker.formats.l2j.importing import import_l2j
from spawnworker.formats.l2j.npcs import read_npc_ids
from spawnworker.formats.stationeers.importing import import_stationeers

__all__ = [
    "FormatError",
    "Imported",
    "NamedFile",
    "Remark",
    "export_l2j",
    "gather",
    "import_l2j",
    "import_stationeers",
    "read_npc_ids",
    "write_files",
]
