"""Reading pictures of levels, and fitting them."""

import io
import struct
import zlib

import pytest
from PIL import Image

from spawnworker.errors import Invalid, TooLarge
from spawnworker.operations.games.pictures import FORMATS, Picture, Pin, corners, prepare


def encoded(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def kept(data):
    picture, image = prepare(data)
    return (picture.width, picture.height), Image.open(io.BytesIO(image))


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_read_and_half_a_file_is_refused(format):
    data = encoded(Image.effect_noise((40, 30), 60).convert("RGB"), format)
    size, image = kept(data)
    assert (size, image.size, image.format) == ((40, 30), (40, 30), "WEBP")
    with pytest.raises(Invalid, match="damaged"):
        prepare(data[: len(data) // 2])


def test_a_photo_is_turned_a_height_map_stays_grey_and_a_long_side_is_cut_down():
    (exif := Image.Exif())[0x0112] = 6
    assert kept(encoded(Image.new("RGB", (40, 30)), "JPEG", exif=exif))[0] == (30, 40)
    grey = kept(encoded(Image.new("I;16", (8, 8), 0x8000), "PNG"))[1].getpixel((4, 4))
    assert grey[0] == pytest.approx(128, abs=3)
    size, image = kept(encoded(Image.new("L", (8192, 4)), "PNG"))
    assert (size, image.size) == ((8192, 4), (4096, 2))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [8193, 10_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(TooLarge):
        prepare(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize("data", [b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", b"%!PS"])
def test_other_files_are_refused(data):
    with pytest.raises(Invalid, match="no PNG"):
        prepare(data)


def test_two_points_fix_the_corners_with_y_up_or_down_and_on_the_globe():
    picture = Picture("", 200, 100)
    down = Pin((50, 25), (100, 50)), Pin((150, 75), (300, 150))
    assert corners(picture, down, geo=False) == ((0, 0), (400, 200))
    # On a Web Mercator map, 66.51326° is half way from the equator to 85.05113°.
    pins = Pin((0, 100), (0, 0)), Pin((100, 50), (90, 66.51326))
    top_left, bottom_right = corners(picture, pins, geo=True)
    assert (*top_left, *bottom_right) == pytest.approx((0, 85.05113, 180, 0), abs=1e-4)
    with pytest.raises(Invalid, match="must differ"):
        corners(picture, (Pin((0, 0), (0, 0)), Pin((9, 0), (5, 5))), geo=False)
