import subprocess
import sys
from collections import Counter
from math import atan2, cos, hypot, pi, sin, tau
from random import Random

import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spawnworker.definition.geometry import distance, shift, surface
from spawnworker.definition.model import Area, Span
from tests.definition.geometry.sampling import positions
from tests.frequencies import assert_even, assert_frequencies

CORNER = ((0, 0), (40, 0), (40, 10), (10, 10), (10, 40), (0, 40))


def circle(x, y, radius, inner=0, **more):
    return Area(at=(x, y), radius=Span(inner, radius), **more)


def box(x1, y1, x2, y2, **more):
    return Area(box=((x1, y1), (x2, y2)), **more)


def sector(x, y):
    return int(atan2(y, x) % tau / tau * 8)


@pytest.mark.parametrize("inner", [0, 30])
def test_circles_and_rings_are_filled_evenly(inner):
    drawn = positions(circle(0, 0, 50, inner))
    assert all(inner <= hypot(x, y) <= 50 for x, y in drawn)
    rings = [int((x * x + y * y - inner**2) / (50**2 - inner**2) * 4) for x, y in drawn]
    assert_even([(ring, sector(*at)) for ring, at in zip(rings, drawn, strict=True)], 32)


def test_a_box_is_filled_evenly_whichever_corners_name_it():
    assert_even([(x // 10, y // 10) for x, y in positions(box(40, -10, 0, 20))], 12)


def test_a_concave_polygon_is_filled_evenly():
    cells = [(x // 10, y // 10) for x, y in positions(Area(polygon=CORNER))]
    assert all(0 in cell for cell in cells)
    assert_even(cells, 7)


def test_a_polygon_that_is_a_sliver_of_its_box_is_filled_evenly():
    drawn = positions(Area(polygon=((0, 0), (1000, 1000), (1000, 1000.1), (0, 0.1))), 4000)
    assert all(0 <= y - x <= 0.1 for x, y in drawn)
    assert_even([(x // 100, y - x < 0.05) for x, y in drawn], 20)


def test_both_halves_of_a_polygon_that_crosses_itself_are_used():
    drawn = positions(Area(polygon=((0, 0), (10, 10), (10, 0), (0, 10))))
    assert all(abs(y - 5) <= abs(x - 5) for x, y in drawn)
    assert_even([x < 5 for x, _ in drawn], 2)


@pytest.mark.parametrize("seed", range(8))
def test_a_polygon_of_many_corners_holds_what_shapely_says_it_does(seed):
    random = Random(seed)
    angles = [tau * step / 200 for step in range(200)]
    rays = [(angle, random.uniform(20, 60)) for angle in angles]
    corners = [(round(r * cos(a)), round(r * sin(a))) for a, r in rays]
    if seed % 2:
        random.shuffle(corners)
    ours, theirs = surface(Area(polygon=tuple(corners))), shapely.Polygon(corners)
    shapely.prepare(theirs)
    for x, y in corners + [(random.randint(-61, 61), random.randint(-61, 61)) for _ in range(500)]:
        assert ours.contains((x, y)) == shapely.intersects_xy(theirs, x, y), (x, y)


def test_no_position_in_100_000_is_in_an_exclusion():
    drawn = positions(Area(polygon=CORNER, excepts=(circle(5, 5, 4),)), 100_000)
    assert min(hypot(x - 5, y - 5) for x, y in drawn) > 4


def test_a_thousandth_of_the_room_is_found_and_filled_evenly():
    hole = 100 * 0.999**0.5
    drawn = positions(circle(0, 0, 100, excepts=(circle(0, 0, hole),)), 10_000)
    assert all(hole < hypot(x, y) <= 100 for x, y in drawn)
    assert_even([(sector(x, y), hypot(x, y) < (hole + 100) / 2) for x, y in drawn], 16)


def test_a_speck_of_room_is_found():
    area = box(0, 0, 1e6, 1e6, excepts=(box(0.01, -1, 2e6, 2e6), box(-1, 0.01, 2e6, 2e6)))
    assert all(x < 0.01 and y < 0.01 for x, y in positions(area, 100))


@pytest.mark.parametrize(
    "area",
    [
        circle(0, 0, 10, excepts=(circle(0, 0, 10),)),
        circle(0, 0, 10, 10, excepts=(circle(0, 0, 11),)),
        box(0, 0, 10, 10, excepts=(box(0, 0, 5, 10), box(5, 0, 10, 10))),
        Area(polygon=CORNER, excepts=(Area(polygon=CORNER),)),
        Area(at=(1, 1), excepts=(circle(0, 0, 2),)),
        Area(one_of=(box(0, 0, 1, 1), Area(at=(3, 3))), excepts=(circle(0, 0, 9),)),
    ],
)
def test_an_area_that_is_excluded_whole_is_empty(area):
    assert surface(area).empty


@pytest.mark.parametrize(
    "area", [Area(at=(3, 4)), circle(3, 4, 0), box(3, 4, 3, 4), Area(polygon=((3, 4),) * 3)]
)
def test_an_area_with_no_extent_is_one_spot(area):
    assert set(positions(area, 10)) == {(3, 4)}
    assert not surface(area).has_extent


def test_lines_and_rims_are_filled_evenly_around_their_exclusions():
    line = positions(box(0, 7, 1000, 7, excepts=(circle(500, 7, 499.5),)), 2000)
    assert all(y == 7 and not 0.5 <= x <= 999.5 for x, y in line)
    assert_even([x // 0.25 for x, _ in line], 4)
    rim = positions(circle(0, 0, 9, 9, excepts=(box(-9, -9, 9, 0),)), 2000)
    assert [hypot(x, y) for x, y in rim] == pytest.approx([9] * 2000)
    assert_even([sector(x, y) for x, y in rim], 4)
    slope = positions(Area(polygon=((0, 0), (8, 8), (2, 2))), 2000)
    assert_even([(x // 1, y // 1) for x, y in slope], 8)


def test_each_choice_is_equally_likely_whatever_its_size():
    choices = (box(0, 0, 1, 1), box(100, 0, 199, 99), Area(at=(200, 0)), box(300, 0, 310, 10))
    area = Area(one_of=choices, excepts=(box(290, -1, 320, 20),))
    assert_even([x // 100 for x, _ in positions(area)], 3)


def test_choices_inherit_the_band_unless_they_have_their_own():
    area = surface(Area(one_of=(Area(at=(0, 0)), Area(at=(1, 1), z=(2, 5))), z=(10, 20)))
    roll = Random(1).random
    assert {area.draw(roll) for _ in range(50)} == {((0, 0, 15), (10, 20)), ((1, 1, 3.5), (2, 5))}


def test_an_exclusion_can_have_an_island():
    lake = circle(0, 0, 200, excepts=(circle(0, 0, 1), box(50, 0, 51, 1)))
    drawn = positions(circle(0, 0, 100, excepts=(lake,)), 3000)
    assert all(hypot(x, y) <= 1 or (50 <= x <= 51 and 0 <= y <= 1) for x, y in drawn)
    assert_frequencies(Counter(x < 2 for x, _ in drawn), {True: pi, False: 1})


@pytest.mark.parametrize(
    ("floor", "banned", "applies"),
    [
        ((0, 10), (5, 20), True),
        ((0, 10), (10, 20), True),
        ((0, 10), None, True),
        (None, (5, 20), True),
        ((0, 10), (11, 20), False),
    ],
)
def test_an_exclusion_applies_where_the_heights_overlap(floor, banned, applies):
    area = box(0, 0, 1, 1, z=floor, excepts=(circle(0, 0, 5, z=banned),))
    assert surface(area).empty is applies


def test_a_position_has_the_middle_of_the_band_or_the_height_of_its_centre():
    at, band = surface(box(0, 0, 1, 1, z=(-3400, -3000))).draw(Random(1).random)
    assert (repr(at[2]), band) == ("-3200", (-3400, -3000))
    at, band = surface(Area(at=(0, 0, 7), radius=Span(0, 1))).draw(Random(1).random)
    assert (at[2], band) == (7, None)


def test_contains_minds_heights():
    cellar = surface(box(0, 0, 9, 9, z=(-10, 0)))
    assert cellar.contains((1, 1)) and cellar.contains((1, 1, -5))
    assert not cellar.contains((1, 1, 5))
    assert cellar.contains((1, 1, 5), (-1, 11))


def test_the_circle_around_an_area():
    assert surface(circle(1, 2, 9, 3)).circle() == ((1, 2), 9)
    assert surface(box(0, 0, 6, 8)).circle() == ((3, 4), 5)
    assert surface(Area(one_of=(circle(0, 0, 1), circle(10, 0, 2)))).circle() == ((5, 0), 7)


def test_lengths_leave_heights_alone():
    assert shift((1, 1, 9), 3, 4) == (4, 5, 9)
    assert distance((1, 1, 0), (4, 5, 9)) == 5


def test_positions_follow_from_the_rolls_alone():
    area = circle(0, 0, 100, excepts=(circle(0, 0, 98.5),))
    used = surface(area)
    for seed in range(30):
        assert used.draw(Random(seed).random) == surface(area).draw(Random(seed).random)


def test_an_ordinary_polygon_does_not_load_shapely():
    code = (
        "import random, sys\n"
        "from spawnworker.definition.geometry import surface\n"
        "from spawnworker.definition.model import Area\n"
        f"surface(Area(polygon={CORNER})).draw(random.Random(1).random)\n"
        "sys.exit('shapely' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


corners = st.lists(st.tuples(st.integers(-50, 50), st.integers(-50, 50)), min_size=3, max_size=20)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(corners, corners)
def test_any_polygon_less_any_other_agrees_with_shapely(outer, hole):
    outer, hole = (
        sorted(set(c), key=lambda p: atan2(p[1] + 0.3, p[0] + 0.1)) for c in (outer, hole)
    )
    assume(len(outer) > 2 and len(hole) > 2)
    assume(shapely.Polygon(outer).is_valid and shapely.Polygon(hole).is_valid)
    room = shapely.Polygon(outer) - shapely.Polygon(hole)
    area = Area(polygon=tuple(outer), excepts=(Area(polygon=tuple(hole)),))
    assert surface(area).empty == room.is_empty
    if not room.is_empty:
        assert shapely.covers(room, shapely.points(positions(area, 100))).all()
