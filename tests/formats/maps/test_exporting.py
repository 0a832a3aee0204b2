import csv
import io
import json

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from spawnworker.definition import parse_world
from spawnworker.definition.revision import same
from spawnworker.errors import Invalid
from spawnworker.formats.maps import export_places
from tests.formats.maps.maps import error, loaded, places

KINDS = ["geojson", "csv"]


def game(written, geo=False):
    return {
        "world": {"coordinates": "geo" if geo else "flat", "scenes": {"s": {"places": written}}}
    }


def areas(geo):
    def point(x, y):
        return {"lat": y, "lon": x} if geo else [x, y]

    triangle = [point(0, 0), point(9.5, 0), point(0, 9)]
    plain = st.sampled_from(
        [
            {"at": point(-1.125, 1e-7)},
            {"at": point(1, 2) if geo else [1, 2, 3], "radius": 5},
            {"at": point(1, 2), "radius": "0.5-3"},
            {"box": [point(1, 1), point(3, 2)]},
            {"polygon": triangle},
            {"polygon": triangle[::-1]},
            {"polygon": [point(170, 0), point(-170, 0), point(170, 9)]},
            {"polygon": [point(-100, 0), point(0, -5), point(100, 0), point(0, 9)]},
        ]
    )
    shapes = plain | st.fixed_dictionaries({"one_of": st.lists(plain, min_size=1, max_size=2)})
    more = {"z": st.just([0, 5]), "except": st.lists(plain, max_size=2)}
    return st.builds(dict.__or__, shapes, st.fixed_dictionaries({}, optional=more))


TEXTS = st.sampled_from(
    ["", "a", " a", "007", "12", "1,5", "TRUE", "=1+1", "'", "'=x", 'a "b";\r\n,c', "é", "x"]
)
VALUES = TEXTS | st.sampled_from([None, True, 0, -3, 2.0, 1e-7, 0.125, 2**60, [1], {"a": None}])
KEYS = st.sampled_from(
    ["a", "B", "name", "tags", "x", "lat", "long", "id", "", "=k", "spawnworker"]
)


def some_places(geo):
    keys = {
        "area": areas(geo),
        "name": TEXTS,
        "tags": st.lists(st.sampled_from(["a", "-b", "007", "true"]), max_size=2),
        "flags": st.just(["water"]),
        "heading": st.sampled_from([0, -1.5, "0-90", "-10--5"]),
        "weight": st.sampled_from([0, 1, 1.125]),
        "props": st.dictionaries(KEYS, VALUES, max_size=3),
    }
    names = st.sampled_from(["a", "007", "-1", "1.10", "true", "é", "x", "id"])
    return st.dictionaries(names, st.fixed_dictionaries({}, optional=keys), min_size=1, max_size=3)


@pytest.mark.parametrize("geo", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(data=st.data())
def test_any_places_read_back_the_same(kind, geo, data):
    document = game(data.draw(some_places(geo)), geo)
    checked = loaded(f"m.{kind}", export_places(document, kind), geo=geo)
    assert same(checked.valid().world, parse_world(document["world"]))
    assert checked.remarks == []


def test_other_programs_can_read_the_geometry():
    hole = {"box": [[1, 1], [2, 2]]}
    data = export_places(
        game({"a": {"area": {"box": [[0, 9], [9, 0]], "except": [hole]}}}), "geojson"
    )
    (polygon,) = shapely.from_geojson(data).geoms
    assert (polygon.area, polygon.exterior.is_ccw, polygon.interiors[0].is_ccw) == (80, True, False)


def test_a_spreadsheet_runs_no_cell():
    place = {"area": {"at": [-1, 2]}, "name": "=cmd()", "tags": ["-a"], "props": {"@k": "+1"}}
    text = export_places(game({"-a": place}), "csv").decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["id", "name", "x", "y", "tags", "'@k"],
        ["'-a", "'=cmd()", "-1", "2", "'-a", "'+1"],
    ]


def test_an_edit_of_the_export_comes_before_what_it_carries():
    circle, box = {"at": [1, 2], "radius": 5, "z": [0, 1]}, {"box": [[7, 7], [9, 9]]}
    document = game({"a": {"area": circle}, "b": {"area": box}})
    edited = json.loads(export_places(document, "geojson"))
    for feature in edited["features"]:
        feature["geometry"] = {"type": "Point", "coordinates": [3, 4]}
    assert places("m.geojson", json.dumps(edited)) == {
        "a": {"area": circle | {"at": [3, 4]}},
        "b": {"area": {"at": [3, 4]}},
    }
    table = export_places(document, "csv")
    resized = places("m.csv", table.replace(b"a,1,2,5", b"a,1,2,6"))
    assert resized["a"] == {"area": circle | {"radius": 6}}
    assert "m.csv:3: the position was changed" in error("m.csv", table.replace(b"b,7", b"b,8"))


def test_one_of_several_scenes_must_be_named():
    document = {"world": {"scenes": {name: {"places": {name: {}}} for name in ("north", "south")}}}
    assert b"south" in export_places(document, "csv", "south")
    with pytest.raises(Invalid, match="such as north or south"):
        export_places(document, "csv")
