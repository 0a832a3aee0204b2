"""A picture of the level under a scene's map. Only people see it, so it is in no world version."""

import io
import math
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from spawnworker.definition.values import read_name
from spawnworker.errors import Invalid, NotFound, TooLarge
from spawnworker.operations.backend import Backend
from spawnworker.store import audit, pictures
from spawnworker.store.database import transaction

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MOST_BYTES = 32 << 20
MOST_PIXELS = 8192 * 8192
LONGEST_SIDE_KEPT = 4096
_FURTHEST_LATITUDE = 85

XY = tuple[float, float]


class Pin(NamedTuple):
    """A pixel of the picture as it was uploaded, and where that is: x and y, or lon and lat."""

    pixel: XY
    point: XY


class Picture(msgspec.Struct):
    digest: str
    width: int
    height: int
    pins: tuple[Pin, Pin] | None = None
    corners: tuple[XY, XY] | None = None  # where its top left and bottom right are


def prepare(data: bytes) -> tuple[Picture, bytes]:
    """Decode an upload and encode it anew, so that browsers get nothing but its pixels."""
    from PIL import Image, ImageOps  # Workers never need it.

    if len(data) > MOST_BYTES:
        raise TooLarge(f"A picture may have at most {MOST_BYTES >> 20} MB.")
    too_many = TooLarge("A picture may have at most as many pixels as 8,192 × 8,192.")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_many
            image = ImageOps.exif_transpose(opened)
        size = image.size
        if image.mode.startswith("I"):  # a height map of 16 bits, which would be clipped to white
            image = image.convert("I").point(lambda level: level / 256)
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((LONGEST_SIDE_KEPT, LONGEST_SIDE_KEPT))
        image.save(encoded := io.BytesIO(), "WEBP", quality=85, method=2)
    except Image.DecompressionBombError:
        raise too_many from None
    except (OSError, ValueError, SyntaxError, TypeError):
        raise Invalid("This is no PNG, JPEG, WebP, GIF, BMP or TIFF, or it is damaged.") from None
    kept = encoded.getvalue()
    return Picture(blake2b(kept, digest_size=8).hexdigest(), *size), kept


def put(
    backend: Backend, game: str, scene: str, picture: Picture, image: bytes, actor: str
) -> None:
    """One that replaces a picture of the same size is fitted as that was."""
    try:
        read_name(scene)
    except ValueError as error:
        raise Invalid(str(error)) from None
    old = find(backend, game, scene)
    if old and (old.width, old.height) == (picture.width, picture.height):
        picture = msgspec.structs.replace(old, digest=picture.digest)
    with transaction(backend.db) as connection:
        game_id, _ = backend.games.find(connection, game)
        pictures.write(connection, game_id, scene, msgspec.json.encode(picture), image)
        audit.record(connection, game_id, actor, "upload picture", scene)


def fit(backend: Backend, game: str, scene: str, pins: tuple[Pin, Pin], actor: str) -> None:
    if (picture := find(backend, game, scene)) is None:
        raise NotFound("That picture has been removed.")
    with transaction(backend.db) as connection:
        game_id, revision = backend.games.find(connection, game)
        picture.pins = pins
        picture.corners = corners(picture, pins, geo=revision.game.world.coordinates == "geo")
        pictures.write_facts(connection, game_id, scene, msgspec.json.encode(picture))
        audit.record(connection, game_id, actor, "fit picture", scene)


def corners(picture: Picture, pins: tuple[Pin, Pin], *, geo: bool) -> tuple[XY, XY]:
    """Each axis has its own scale, which may mirror it. A geo picture is in Web Mercator."""
    (pixel, point), (other_pixel, other_point) = pins
    if geo and max(abs(point[1]), abs(other_point[1])) > _FURTHEST_LATITUDE:
        raise Invalid(f"The map ends at a latitude of {_FURTHEST_LATITUDE}.")
    if any(a[axis] == b[axis] for a, b in zip(*pins, strict=True) for axis in (0, 1)):
        raise Invalid("The two points must differ both across and up. Opposite corners are best.")

    def along(axis: int, at: float, start: float, end: float) -> float:
        return start + (end - start) * (at - pixel[axis]) / (other_pixel[axis] - pixel[axis])

    def point_at(x: float, y: float) -> XY:
        across, ups = along(0, x, point[0], other_point[0]), (point[1], other_point[1])
        if not geo:
            return across, along(1, y, *ups)
        up = along(1, y, *(math.asinh(math.tan(math.radians(each))) for each in ups))
        return across, math.degrees(math.asin(math.tanh(up)))

    found = point_at(0, 0), point_at(picture.width, picture.height)
    if not all(math.isfinite(number) for corner in found for number in corner):
        raise Invalid("These points would make the picture endless.")
    return found


def remove(backend: Backend, game: str, scene: str, actor: str) -> None:
    with transaction(backend.db) as connection:
        game_id, _ = backend.games.find(connection, game)
        if scene.isprintable() and pictures.delete(connection, game_id, scene):
            audit.record(connection, game_id, actor, "remove picture", scene)


def find(backend: Backend, game: str, scene: str) -> Picture | None:
    facts = _read(backend, game, scene, "facts")
    return None if facts is None else msgspec.json.decode(facts, type=Picture)


def image_of(backend: Backend, game: str, scene: str) -> bytes:
    """As WebP."""
    if (image := _read(backend, game, scene, "image")) is None:
        raise NotFound("That scene has no picture.")
    return image


def _read(backend: Backend, game: str, scene: str, column: str) -> bytes | None:
    with transaction(backend.db) as connection:
        return pictures.read(connection, backend.games.find(connection, game)[0], scene, column)
