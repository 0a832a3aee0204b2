"""The server opens no paths, so a game of several files is merged before it is sent."""

import re

from spawnworker.cli.output import note

# UTF-16 has zeros between the letters.
_MAY_REFER = re.compile(rb"""(?:include|places_from)["']?\s*:|\x00""")


def with_its_files(data: bytes, path: str) -> bytes:
    """A file that stands alone is sent as it is, unread. Errors in others name their own files."""
    if not _MAY_REFER.search(data):
        return data
    import msgspec

    from spawnworker.assembly import load_path

    checked = load_path(path, data)
    name = checked.valid().name
    for remark in checked.remarks:
        note(str(remark))
    # With the name first and set off by a space, `apply` finds it without reading the rest.
    return msgspec.json.format(msgspec.json.encode({"game": name} | checked.document), indent=0)
