"""Scripts, styles and icons. Their URLs change when they do, so browsers may keep them."""

import zlib
from functools import cache
from pathlib import Path

from flask import Response, request, send_from_directory

FOLDER = Path(__file__).parent / "static"
A_YEAR = 365 * 24 * 3600


@cache
def _version() -> str:
    files = sorted(path for path in FOLDER.rglob("*") if path.is_file())
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"


def url(name: str) -> str:
    return f"{request.script_root}/static/{_version()}/{name}"


def serve(version: str, name: str) -> Response:
    # During a rolling upgrade, another release's page may ask: it gets nothing to keep.
    return send_from_directory(FOLDER, name, max_age=A_YEAR if version == _version() else 0)
