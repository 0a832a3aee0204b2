import json

import pytest

from spawnworker.definition.geometry import surface
from tests.formats.maps.maps import MAPS, error, loaded, places, remarks

TOWN = (MAPS / "town.geojson").read_bytes()


def collection(*features):
    point = {"type": "Point", "coordinates": [1, 2]}
    whole = [{"type": "Feature", "geometry": point, "properties": {}} | each for each in features]
    return json.dumps({"type": "FeatureCollection", "features": whole})


def shaped(kind, coordinates):
    return collection({"id": "a", "geometry": {"type": kind, "coordinates": coordinates}})


def corners(*pairs):
    return [{"lat": lat, "lon": lon} for lon, lat in pairs]


def test_each_kind_of_feature():
    assert places("m.geojson", TOWN, geo=True) == {
        "7": {
            "name": "Café Ruin",
            "area": {"at": {"lat": 48.2, "lon": 16.37}},
            "tags": ["shop", "open_late"],
            "props": {"level": 2},
        },
        "park": {
            "area": {
                "polygon": corners((0, 0), (9, 0), (0, 9)),
                "except": [{"polygon": corners((1, 1), (1, 2), (2, 1))}],
            },
            "tags": ["green", "quiet"],
        },
        "gates": {"area": {"one_of": [{"at": at} for at in corners((1, 2), (3, 4))]}},
    }
    assert remarks("m.geojson", TOWN, geo=True) == (
        "m.geojson: passed over lines, which have no area: feature 4 ('lane')"
    )


def test_a_flat_world_takes_x_and_y_and_says_so():
    assert places("m.json", shaped("Point", [500, 900, 3]))["a"] == {"area": {"at": [500, 900, 3]}}
    assert "coordinates: geo" in remarks("m.json", TOWN)


def test_an_edge_never_crosses_the_date_line():
    belt = shaped("MultiPolygon", [[[[-170, 0], [170, 0], [170, 9], [-170, 9], [-170, 0]]]])
    area = loaded("m.geojson", belt, geo=True).valid().world.scenes["s"].places["a"].area
    assert surface(area).contains({"lat": 5, "lon": 0})
    assert not surface(area).contains({"lat": 5, "lon": 179})


def test_features_without_a_name_of_their_own_keep_theirs_when_others_change():
    def at(x, name=None):
        return {"geometry": {"type": "Point", "coordinates": [x, 0]}, "properties": {"name": name}}

    stay = [at(1), at(2, "bench"), at(3, "bench"), at(4, "a b"), at(5, "a_b")]
    before = places("m.geojson", collection(*stay, at(6), at(7, "bench")))
    after = places("m.geojson", collection(at(9), at(8, "bench"), *reversed(stay)))
    kept = [before[name] for name in before if before[name] == after.get(name)]
    assert sorted(place["area"]["at"][0] for place in kept) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            shaped("Point", [48.2, 116.3]),
            "feature 1 ('a'): 48.2, 116.3 is not a longitude and then",
        ),
        (shaped("Point", ["1", 2]), "two or three numbers"),
        (shaped("Circle", [1, 2]), "not 'Circle'"),
        (shaped("Polygon", [[0, 0], [1, 1], [0, 1]]), "expected a list of numbers"),
        (shaped("Polygon", [[[0, 0], [9, 9], [9, 0], [0, 9]]]), "('a'): area.polygon: the polygon"),
        (collection({"id": 1}, {"id": "1"}), "feature 2 ('1'): feature 1 ('1') has the id '1' too"),
        ('{"type": "Feature", "crs": {"properties": {"name": "EPSG:3857"}}}', "WGS 84"),
        ('{"type": "Topology"}', "neither GeoJSON nor a Tiled map"),
        ('{"type":\n"Point",\n}', "m.geojson:3: not valid JSON"),
    ],
    ids=range(9),
)
def test_an_error_names_the_file_and_the_feature(text, said):
    assert said in error("m.geojson", text, geo=True)
