from collections import Counter
from math import cos, radians, sin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.definition.geometry import distance, read_point, shift, spell_point, surface
from spawnworker.definition.model import Area, GeoPoint, Span
from tests.definition.geometry.sampling import positions
from tests.frequencies import assert_even, assert_frequencies

CENTRES = [(0, 0), (48.2, 16.37), (-16.8, 180), (71, -179.9999), (89.9995, 40), (-90, 0)]


def circle(centre, radius, **more):
    return Area(at=GeoPoint(*centre), radius=Span(0, radius), **more)


def corners(*points):
    return tuple(GeoPoint(*point) for point in points)


def away(centre, at):
    return distance(spell_point(GeoPoint(*centre)), at)


def test_distances_are_in_metres():
    assert away((0, 179.5), {"lat": 0, "lon": -179.5}) == pytest.approx(111_195, abs=1)
    assert away((60, 0), {"lat": 60, "lon": 0.01}) == pytest.approx(556, abs=1)


def test_a_shift_goes_east_and_north_and_wraps():
    moved = read_point(shift({"lat": 0, "lon": 179.999}, 222.39, 111.195))
    assert moved == pytest.approx((0.001, -179.999), abs=1e-7)


@pytest.mark.parametrize("centre", CENTRES)
def test_a_circle_is_filled_evenly_anywhere(centre):
    drawn = positions(circle(centre, 150), 4000)
    assert all(abs(at["lon"]) <= 180 and abs(at["lat"]) <= 90 for at in drawn)
    cells = [
        (int((away(centre, at) / 150) ** 2 * 5), (at["lon"] - centre[1]) % 360 < 180)
        for at in drawn
    ]
    assert_even(cells, 10)


@pytest.mark.parametrize("centre", CENTRES)
def test_a_thousandth_of_a_circle_is_found_anywhere(centre):
    drawn = positions(circle(centre, 150, excepts=(circle(centre, 149.925),)), 600)
    assert all(149.925 < away(centre, at) <= 150.000001 for at in drawn)
    assert_even(
        [(away(centre, a) < 149.9625, (a["lon"] - centre[1]) % 360 < 180) for a in drawn], 4
    )


def test_what_a_circle_over_both_poles_leaves_is_found():
    world = Area(box=corners((-90, -180), (90, 180)), excepts=(circle((10, 20), 19_900_000),))
    assert all(away((-10, -160), at) < 116_000 for at in positions(world, 50))


@pytest.mark.parametrize("shape", ["box", "polygon", "sliver"])
def test_high_latitudes_get_their_smaller_share_across_the_date_line(shape):
    ring = corners((0, 170), (0, -170), (80, -170), (80, 170))
    middle = Area(box=corners((-1, 170.01), (81, -170.01)))
    area = {
        "box": Area(box=ring[::2]),
        "polygon": Area(polygon=ring),
        "sliver": Area(polygon=ring, excepts=(middle,)),
    }[shape]
    drawn = positions(area, 3000)
    assert all(170 <= abs(at["lon"]) <= 180 for at in drawn)
    shares = {
        (strip, east): sin(radians(strip * 20 + 20)) - sin(radians(strip * 20))
        for strip in range(4)
        for east in (True, False)
    }
    assert_frequencies(Counter((at["lat"] // 20, at["lon"] > 0) for at in drawn), shares)


def test_a_polygon_round_the_pole_holds_the_pole():
    drawn = positions(Area(polygon=corners((-80, 10), (-80, 130), (-80, -110))), 3000)
    shares = [(1 - cos(radians(90 + at["lat"]))) / (1 - cos(radians(10))) for at in drawn]
    assert_even([(int(s * 3), at["lon"] // 90) for s, at in zip(shares, drawn, strict=True)], 12)


def test_the_circle_around_a_box_on_the_date_line():
    centre, radius = surface(Area(box=corners((-1, 179), (1, -177)))).circle()
    assert centre == GeoPoint(0, -179)
    assert radius == pytest.approx(248_629, rel=1e-3)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(-90, 90), st.floats(-180, 180), st.floats(1, 1e6), st.floats(0, 1))
def test_no_position_is_outside_or_excluded(lat, lon, radius, offset):
    hole = read_point(shift({"lat": lat, "lon": lon}, radius * offset, 0))
    area = circle((lat, lon), radius, excepts=(circle(hole, radius * 0.9),))
    for at in positions(area, 40):
        assert away((lat, lon), at) <= radius + 1e-6
        assert away(hole, at) > radius * 0.9 - 1e-6
