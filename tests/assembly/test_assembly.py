import os

import pytest

from spawnworker.assembly import load_path, load_upload
from spawnworker.definition import check_document, load

FILES = {
    "main.yaml": """game: g
include: [world/*.yaml, "spawners/**/*.yaml"]
world: {types: {coin: }}
caps: {few: {of: coin, in_scene: 9}}
""",
    "world/park.yaml": """game: of-its-own
time_zone: Europe/Vienna
include: ../main.yaml
world:
  types: {007: }
  scenes:
    park: {places_from: ..\\maps\\park.csv, places: {gate: }}
""",
    "spawners/north/coins.yaml": """caps: {rare: {of: 007, in_scene: 1}}
spawners:
  coins: {scene: park, rules: [{type: 007, keep: 1, where: {spots: {tagged: loot}}}]}
""",
    "spawners/.draft.yaml": "not: [valid",
    "maps/park.csv": "name,x,y,tags\nwell,1,2,loot\n",
}


@pytest.fixture(params=["disk", "upload"])
def assemble(request, tmp_path, monkeypatch):
    def assembled(changes=()):
        files = {name: text.encode() for name, text in (FILES | dict(changes)).items()}
        if request.param == "upload":
            return load_upload(files)
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)
        monkeypatch.chdir(tmp_path)
        return load_path("main.yaml")

    return assembled


def test_files_merge_into_a_game_that_stands_alone(assemble):
    checked = assemble()
    game = checked.valid()
    assert (game.name, game.time_zone, list(game.spawners)) == ("g", "Europe/Vienna", ["coins"])
    assert list(game.world.types) == ["coin", "007"]
    assert list(game.caps) == ["few", "rare"]
    assert list(game.world.scenes["park"].places) == ["gate", "well"]
    assert check_document(checked.document).game == game


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "world/z.yaml",
            "world:\n  types: {coin: }",
            "z.yaml:2: world.types.coin: 'coin' is also given in main.yaml",
        ),
        (
            "world/z.yaml",
            "time_zone: UTC",
            "z.yaml:1: time_zone: world/park.yaml gives this another",
        ),
        (
            "world/z.yaml",
            "kits:\n  k: [{type: con}]",
            "z.yaml:2: kits.k[0].type: unknown type 'con'",
        ),
        ("world/z.yaml", "\nspawner: {}", "z.yaml:2: spawner: unknown key"),
        ("world/z.yaml", "kits: {}\nkits: {}", "z.yaml:2: kits: the key 'kits' is given twice"),
        ("world/z.yaml", "kits: [", "z.yaml:2: not valid YAML"),
        ("world/z.yaml", "[]", "z.yaml:1: a game file is a mapping"),
        ("world/z.yaml", "spawners: []", "z.yaml"),
        (
            "world/z.yaml",
            "include:\n- z.yaml\n- no.yaml",
            "z.yaml:3: include[1]: there is no file 'world/no.yaml'",
        ),
        ("world/z.yaml", "include: {a: b}", "z.yaml:1: include: expected text"),
        (
            "maps/park.csv",
            "name,x,y\ngate,1,2",
            "park.csv:2: the place 'gate' is also given in world/park.yaml",
        ),
    ],
    ids=range(11),
)
def test_an_error_names_the_file_that_holds_it(assemble, name, text, said):
    (error,) = assemble({name: text}).errors
    assert said in str(error)


def test_files_that_were_picked_one_by_one_need_no_folders():
    files = {
        "main.yaml": "game: g\ninclude: world/park.yaml",
        "park.yaml": "game: p\nworld: {scenes: {park: {places_from: [../maps/*.csv]}}}",
        "park.csv": FILES["maps/park.csv"],
        "notes.txt": "",
    }
    checked = load_upload({name: text.encode() for name, text in files.items()})
    assert list(checked.valid().world.scenes["park"].places) == ["well"]
    assert str(checked.remarks[0]).endswith("does not refer to: notes.txt")


def test_an_upload_holds_one_game():
    (error,) = load_upload({"a.yaml": b"game: a", "b.yaml": b"game: b"}).errors
    assert "a.yaml and b.yaml are each a game" in str(error)


@pytest.mark.parametrize("key", ["include: FILE", "world: {scenes: {s: {places_from: FILE}}}"])
def test_the_server_opens_no_path(tmp_path, key):
    path = tmp_path / ("secret.yaml" if key.startswith("include") else "secret.csv")
    path.write_text("{}" if key.startswith("include") else "x,y\n1,2")
    data = f"game: g\n{key.replace('FILE', str(path))}".encode()
    assert load_path("g.yaml", data).game
    assert [each.line for each in load(data, "g.yaml").errors] == [2]
    assert "the server opens no files" in load(data, "g.yaml").errors[0].text
    assert "there is no file" in load_upload({"g.yaml": data}).errors[0].text


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.tx")
    (tmp_path / "m.tmx").write_text(
        '<map><objectgroup><object template="pipe.tx"/></objectgroup></map>'
    )
    data = b"game: g\nworld: {scenes: {s: {places_from: m.tmx}}}"
    assert "not a plain file" in load_path(tmp_path / "g.yaml", data).errors[0].text


def test_a_part_does_not_pass_for_a_game_whose_main_file_is_broken():
    (error,) = load_upload({"a.yaml": b"game: a\ninclude: [b.yaml", "b.yaml": b"game: b"}).errors
    assert error.file == "a.yaml"
