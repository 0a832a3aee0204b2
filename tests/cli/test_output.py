from datetime import UTC, datetime, timedelta

import pytest

from spawnworker.cli.output import print_table, say, warn
from spawnworker.cli.remote.options import read_point, read_value
from spawnworker.cli.remote.wording import relative


def test_tables_line_up_in_any_script(capsys):
    print_table(("name", "live", "on"), [("狼", 1200, True), ("[bold]x", None, False)])
    assert capsys.readouterr().out.splitlines() == [
        "NAME      LIVE  ON",
        "狼       1,200  yes",
        "[bold]x      -  no",
    ]


@pytest.mark.parametrize("show", [say, warn, lambda text: print_table(["name"], [[text]])])
def test_users_text_cannot_steer_the_terminal(show, capsys):
    show("\x1b]0;title\x07 \x9b2J \r \u202e \ud800 \0")
    assert r"\x1b]0;title\x07 \x9b2J \r \u202e \ud800 \x00" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "now"), (7530, "in 2h5m"), (86_430, "in 1d"), (-3630, "1h ago")]
)
def test_relative_times(seconds, text, monkeypatch):
    now = datetime(2027, 1, 4, tzinfo=UTC)
    fixed = type("Fixed", (datetime,), {"now": lambda _: now})
    monkeypatch.setattr("spawnworker.cli.remote.wording.datetime", fixed)
    assert relative((now + timedelta(seconds=seconds)).isoformat()) == text


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("1,2", [1, 2]),
        ("[-1.5, 2, 3]", [-1.5, 2, 3]),
        ("lat=48.2,lon=16.37", {"lat": 48.2, "lon": 16.37}),
        ("{lon: 16, lat: 48}", {"lat": 48, "lon": 16}),
    ],
)
def test_points(text, point):
    assert read_point(text) == point


@pytest.mark.parametrize("text", ["", "1", "1,2,3,4", "a,b", "NaN,1", "true,1", "lat=1,lat=2"])
def test_what_is_not_a_point(text):
    with pytest.raises(ValueError, match="X,Y"):
        read_point(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [("true", True), ("False", False), ("3", 3), ('"3"', "3"), ("null", None), ("NaN", "NaN")],
)
def test_values(text, value):
    assert (read_value(text), type(read_value(text))) == (value, type(value))
