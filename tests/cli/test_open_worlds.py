from tests.admin.api.test_open_worlds import camps


def test_positions_blocked_areas_and_copies(remote, stack):
    stack.api.put(f"/games/{remote.game}", json=camps(remote.game)).raise_for_status()
    remote("instance start GAME one")
    remote("report GAME one --blocked", 'wild:base={"at": [-400, 0], "radius": 20}')
    remote("report GAME one --position ada:wild=400,0 --position bob:wild=-400,0")
    assert "--copy" in remote("why GAME one packs")
    assert remote("why GAME one packs --copy east").startswith("full")
    assert remote("why GAME one packs --copy west").startswith("no_location")
    assert "1 spawner" in remote("status GAME one --scene wild")

    assert remote("objects GAME one --scene wild --near 400,0 --radius 9").count("wolf") == 2
    assert "Removed 2" in remote("despawn GAME one packs --copy east")
    assert "--copy" in remote.error("timer GAME one packs --in 5m")
    remote("timer GAME one packs --copy east --in 5m")
    remote("pause GAME one packs --copy west")
    assert "Placed 2" in remote("run GAME one packs --copy east")
    remote("report GAME one --left ada --left bob --blocked wild:base=null")
    assert "PLAYER:SCENE=POINT" in remote.error("report GAME one --position ada=1,2")
