import os
import shutil
import subprocess
from math import pi
from xml.etree import ElementTree

import pytest
import shapely

from tests.formats.maps.maps import MAPS, error, places, remarks

VILLAGE = (MAPS / "village.tmx").read_text()
TEMPLATE = {"camp.tx": (MAPS / "camp.tx").read_text()}


def tmx(objects, before="", attributes='tilewidth="16" tileheight="16"', layer=""):
    return f"<map {attributes}>{before}<objectgroup {layer}>{objects}</objectgroup></map>"


def test_each_kind_of_object():
    found = places("m.tmx", VILLAGE, more=TEMPLATE)
    lake = shapely.Polygon(found.pop("lake")["area"]["polygon"])
    assert lake.area == pytest.approx(pi * 100 * 50, rel=0.002)
    assert (lake.centroid.x, lake.centroid.y) == pytest.approx((100, 50))
    assert {name: place["area"] for name, place in found.items()} == {
        "Old_Well": {"at": [10.5, 20]},
        "field-2": {"box": [[0, 0], [40, 30]]},
        "field-3": {"box": [[70, 100], [100, 140]]},
        "pond": {"at": [40, 50], "radius": 10},
        "wood": {"polygon": [[5, 5], [15, 5], [5, 15]]},
        "object-8": {"box": [[32, 32], [48, 48]]},
        "slant": {"polygon": [[0, 0], [7.071068, 7.071068], [0, 14.142136], [-7.071068, 7.071068]]},
        "camp": {"at": [1003, 7], "radius": 2},
        "big-camp": {"at": [1005, 9], "radius": 4},
    }
    assert "passed over polylines, which have no area: object 7" in remarks(
        "m.tmx", VILLAGE, more=TEMPLATE
    )


def test_names_tags_and_props():
    found = places("m.tmx", VILLAGE, more=TEMPLATE)
    said = {
        name: [each.get(key) for key in ("name", "tags", "props")] for name, each in found.items()
    }
    props = {"depth": 3, "odds": 0.25, "sign": "two\nlines"}
    assert said["Old_Well"] == ["Old Well", ["loot", "Spawn_Points"], props]
    assert said["object-8"] == [None, ["barrel", "Spawn_Points"], {"full": True}]
    assert said["big-camp"] == [None, ["bandits", "camps"], {"fire": "lit", "level": 9}]


@pytest.mark.skipif(not shutil.which("tiled"), reason="Tiled is not installed")
@pytest.mark.parametrize(
    ("name", "options"),
    [("m.tmj", []), ("m.tmx", ["--detach-templates", "--resolve-types-and-properties"])],
)
def test_what_tiled_writes_of_the_map_gives_the_same_places(tmp_path, name, options):
    shutil.copytree(MAPS, tmp_path, dirs_exist_ok=True)
    homes = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(tmp_path))
    kind = "json" if name.endswith("j") else "tmx"
    command = ["tiled", *options, "--export-map", kind, "village.tmx", name]
    environment = os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    written = places(name, (tmp_path / name).read_bytes(), more=TEMPLATE)
    assert written == places("m.tmx", VILLAGE, more=TEMPLATE)


def test_real_maps(shared):
    for path in (shared / "data/tiled").glob("*.tmx"):
        corners = sorted(
            [float(each.get("x")), float(each.get("y"))]
            for each in ElementTree.parse(path).iter("object")
        )
        areas = [each["area"] for each in places("m.tmx", path.read_bytes()).values()]
        assert sorted(area.get("at") or area["box"][0] for area in areas) == corners


@pytest.mark.parametrize(
    ("tileset", "box"),
    [
        ('objectalignment="center"', [[-8, -8], [8, 8]]),
        ('objectalignment="topright"', [[-16, 0], [0, 16]]),
        ('source="there.tsx"', [[-16, -32], [16, 0]]),
        ('source="missing.tsx"', [[0, -16], [16, 0]]),
    ],
)
def test_a_tile_object_is_aligned_as_its_tileset_says(tileset, box):
    there = {"there.tsx": '<tileset objectalignment="bottom" tilewidth="32" tileheight="32"/>'}
    text = tmx('<object id="1" gid="1"/>', f'<tileset firstgid="1" {tileset}/>')
    assert places("m.tmx", text, more=there)["object-1"]["area"] == {"box": box}


def test_an_isometric_layer_is_shifted_on_the_screen():
    grid = 'orientation="isometric" tilewidth="64" tileheight="32"'
    text = tmx('<object id="1" x="5" y="5" width="2" height="3"/>', "", grid, 'offsetx="64"')
    assert places("m.tmx", text)["object-1"]["area"] == {"box": [[37, -27], [39, -24]]}


def test_an_old_map_and_one_with_a_huge_tile_layer():
    layer = f"<layer><data>{'0,' * 5_100_000}</data></layer>"
    text = '<!DOCTYPE map SYSTEM "map.dtd">' + tmx('<object name="a" x="1" y="2"/>', layer)
    assert places("m.tmx", text) == {"a": {"area": {"at": [1, 2]}}}


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (tmx('\n<object id="4" x="far"/>'), "m.tmx:2: object 4: x must be a number, not 'far'"),
        (
            tmx('<object id="4" template="gone.tx"/>'),
            "object 4: cannot read its template 'gone.tx'",
        ),
        (
            tmx('\n<object id="4"><polygon points="0,0 9,9 9,0 0,9"/></object>'),
            "m.tmx:2: object 4: area.polygon: the polygon crosses itself",
        ),
        ("<tileset/>", "this is not a Tiled map"),
        ("<map>", "m.tmx:1: not well-formed XML"),
        ('<!DOCTYPE map [<!ENTITY e "x">]><map/>', "entities are not read"),
        (f'<!DOCTYPE map [<!ENTITY e0 "x">{LAUGHS}]><map a="&e10;"/>', "not well-formed"),
    ],
    ids=range(7),
)
def test_an_error_names_the_file_and_the_object(text, said):
    assert said in error("m.tmx", text)


def test_pixels_are_no_place_on_the_globe():
    assert "in pixels" in error("m.tmx", VILLAGE, geo=True)
