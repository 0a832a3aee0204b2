"""A game of several files, through the command line and a real server."""

from tests.servers import eventually

MAIN = """# The name is not the first key.
include: spawners.yaml
game: {}
world:
  types: {{chest: }}
  scenes: {{park: {{places_from: park.csv}}}}
"""
SPAWNERS = """spawners:
  chests:
    scene: park
    rules: [{type: chest, keep: 3, respawn: 1h, where: {spots: {tagged: loot}}}]
"""
PARK = "name,x,y,tags\nwell,1,1,loot\nmill,2,2,loot\nruin,3,3,loot\n"


def test_an_edited_map_ends_no_timer_and_its_export_changes_nothing(remote, tmp_path):
    main, park = tmp_path / "main.yaml", tmp_path / "park.csv"
    main.write_text(MAIN.format(remote.game))
    (tmp_path / "spawners.yaml").write_text(SPAWNERS)
    park.write_text(PARK)
    remote("apply", main)
    remote("instance start GAME one")

    def chests():
        return {each["place"]: each for each in remote.json("objects GAME one")["objects"]}

    def timers():
        return remote.json("why GAME one chests")["timers"]

    remote("report GAME one --removed", chests()["well"]["id"])
    before, (timer,) = chests(), timers()
    park.write_text(PARK.replace("well,1,1", "gate,0,0,loot\nwell,9,9"))
    remote("apply --upgrade", main)
    eventually(lambda: remote.json("instance show GAME one")["version"] == 2)
    assert (chests(), timers()) == (before, [timer])

    for name in ("back.csv", "back.geojson"):
        remote("export GAME -o", tmp_path / name)
        main.write_text(MAIN.format(remote.game).replace("park.csv", name))
        assert remote("apply", main).startswith("Nothing changed")

    (tmp_path / name).write_text("{}")
    assert f"{name}: this is neither GeoJSON" in remote.error("apply", main)
