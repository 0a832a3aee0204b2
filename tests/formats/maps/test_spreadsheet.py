import pytest

from tests.formats.maps.maps import MAPS, error, places, remarks

CLEAN = (MAPS / "markers.csv").read_text("utf-8")
HEADER, _, ROWS = CLEAN.partition("\n")
GERMAN = CLEAN.replace(", ", "\0").replace(",", ";").replace(".", ",").replace("\0", ", ")


def test_the_columns():
    assert places("m.csv", CLEAN) == {
        "well": {
            "area": {"at": [10.5, -20, 3]},
            "heading": 90,
            "tags": ["water", "north"],
            "props": {"loot": "rope", "odds": 0.25},
        },
        "Café_Ruin": {
            "name": "Café Ruin",
            "area": {"at": [1200.25, 7, 0], "radius": 12.5},
            "weight": 2,
            "tags": ["camp"],
            "props": {"loot": "gold, mostly", "odds": 1},
        },
        "007": {
            "area": {"at": [-3, 4.125, 1]},
            "heading": 180,
            "weight": 0.5,
            "props": {"loot": "key"},
        },
    }


SAVED = {
    "semicolons and decimal commas": GERMAN,
    "thousands": GERMAN.replace("1200,25", "1.200,25").replace("-20", "\u221220"),
    "spaces for thousands": GERMAN.replace("1200,25", "1\u202f200,25"),
    "tabs in UTF-16": GERMAN.replace(";", "\t").encode("utf-16"),
    "a mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "capitals": f"{HEADER.upper().replace(',', ' , ')}\n{ROWS}",
    "a title": f'sep=,\n12" map, of x\n,,,\n\n{CLEAN}',
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,\n\n"),
    "totals": CLEAN + "Total,1207.75,-8.875,4",
    "the header again": CLEAN + HEADER,
    "another order": "\n".join([HEADER, *reversed(ROWS.splitlines())]),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
def test_as_people_save_it(data):
    assert list(places("m.csv", data).items()) == list(places("m.csv", CLEAN).items())


def test_on_the_globe():
    found = places("m.csv", "ID;Name;Latitude;Lng\n4;Dome;48,208;16,373", geo=True)
    assert found == {"4": {"name": "Dome", "area": {"at": {"lat": 48.208, "lon": 16.373}}}}


def test_what_is_passed_over_is_listed():
    said = remarks("m.csv", "name,x,y,\na,1,2,stray\nTotal: 1,,")
    assert "cells under no header: line 2" in said
    assert "rows without a position: line 3" in said


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("x,y\n1,2\n\n3,north", "m.csv:4: y must be a number, not 'north'"),
        ("x,y\n1,", "m.csv:2: y is empty"),
        ("x,y\n1,5,2,5", "m.csv:2: 4 cells stand under 2 columns"),
        ("x;y\n1,234;2", "m.csv:2: x '1,234' may mean 1.234 or 1234"),
        ("x;y\n1.234;2,5", "m.csv:2: x '1.234' may mean 1.234 or 1234"),
        ("x,y,radius\n1,2,-3", "m.csv:2: area.radius: must be 0 or more"),
        ("x,y\n1,1e999", "m.csv:2: area.at: expected a number within"),
        ("id,x,y\na,1,2\na,3,4", "m.csv:3: line 2 has the id 'a' too"),
        ('name,x,y\n"a,1,2\nb,3,4', "m.csv:2: a quote is not closed"),
        ("x,y,X\n1,2,3", "the column 'x' is there twice"),
        ("lat,lon\n1,2", "set coordinates: geo"),
        ("1,2\n3,4", "no header names the columns x and y"),
        ("name,x,y\ncafé,1,2".encode("cp1252"), "m.csv:2: this is not UTF-8 text; save it as CSV"),
    ],
)
def test_an_error_names_the_line_and_the_cause(data, said):
    assert said in error("m.csv", data)
