"""Pages and feed rows are stored compressed.

Doing it here sends a fifth of the bytes, and takes the work off the one server that cannot be
multiplied.
"""

from lz4 import block


def compress(body: bytes) -> bytes:
    stored: bytes = block.compress(body)
    return stored


def expand(stored: bytes) -> bytes:
    try:
        body: bytes = block.decompress(stored)
    except block.LZ4BlockError as error:
        raise ValueError(str(error)) from None
    return body
