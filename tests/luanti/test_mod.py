"""The example mod in a real Luanti server, with a player, against a whole `up`."""

import json
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from spawnworker.local.folder import free_port
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from tests.luanti.player import playing
from tests.servers import eventually

EXAMPLE = Path(__file__).parents[2] / "examples" / "luanti"
SETTINGS = """
bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
mg_name = singlenode
chunksize = 2
max_block_generate_distance = 2
active_block_range = 2
active_block_mgmt_interval = 0.2
static_spawnpoint = 0, 9, 0
secure.http_mods = spawnworker
"""


class Luanti:
    def __init__(self, program, folder, settings):
        self.program, self.world, self.port = program, folder / "world", free_port()
        mods = self.world / "game" / "mods"
        shutil.copytree(EXAMPLE / "spawnworker", mods / "spawnworker")
        shutil.copytree(Path(__file__).with_name("probe"), mods / "probe")
        (mods.parent / "game.conf").write_text("title = Stairs\n")
        (self.world / "world.mt").write_text("gameid = stairs\n")
        lines = "".join(f"{name} = {value}\n" for name, value in settings.items())
        (folder / "minetest.conf").write_text(SETTINGS + lines)

    @contextmanager
    def running(self, end=signal.SIGTERM):
        folder = self.world.parent
        (self.world / "seen").unlink(missing_ok=True)
        command = [self.program, "--world", self.world, "--config", folder / "minetest.conf"]
        command += ["--port", str(self.port), "--logfile", ""]
        with subprocess.Popen(command, env={"HOME": str(folder)}) as self.process:
            try:
                eventually(self.seen)
                yield
            finally:
                self.process.send_signal(end)

    def seen(self):
        assert self.process.poll() is None
        file = self.world / "seen"
        return file.exists() and json.loads(file.read_text())

    def entities(self):
        return sorted(
            (e["id"], *(round(n, 2) for n in e["at"])) for e in self.seen()["entities"] or ()
        )

    def order(self, text):
        done = self.seen()["done"]
        (self.world / "next").write_text(text)
        (self.world / "next").rename(self.world / "order")
        eventually(lambda: self.seen()["done"] > done)


@pytest.fixture
def luanti(stack, game_name, tmp_path):
    program = shutil.which("minetestserver", path="/usr/games") or pytest.skip("no Luanti server")
    game = (EXAMPLE / "glade.yaml").read_text().replace("glade", game_name).replace("30s", "1h")
    stack.api.put(f"/games/{game_name}", content=game).raise_for_status()
    backend = Backend(stack.settings)
    token = people.create_token(backend, game_name, "game_server", game_name, instances="luanti")
    backend.db.dispose()
    settings = {"spawnworker.url": stack.url, "spawnworker.game": game_name}
    return Luanti(program, tmp_path, settings | {"secure.spawnworker_token": token})


def test_it_plays_and_doubles_nothing_when_either_side_restarts(luanti, stack, game_name):
    instance = f"/games/{game_name}/instances/luanti"

    def get(path):
        return stack.api.get(instance + path).json()

    def agreed(type, number):
        """Waits until the entities are just that many objects, each on dry ground."""

        def objects():
            found = get(f"/objects?type={type}").get("objects", ())
            return sorted((each["id"], *(round(n, 2) for n in each["at"])) for each in found)

        def agree():
            entities = luanti.entities()
            same = [e[0] for e in entities] == [o[0] for o in objects()] and len(entities) == number
            return same and all(len(o) == 4 for o in objects())

        eventually(agree)
        for (_, *entity), (_, x, z, height) in zip(luanti.entities(), objects(), strict=True):
            assert entity == pytest.approx([x, z, height], abs=0.02)
        for each in get(f"/objects?type={type}")["objects"]:
            x, _, height = each["at"]
            assert round(x) <= 4 and height == round(x) % 32 // 4 + 1
        return [id for id, *_ in objects()]

    def players():
        return get("")["scenes"]["overworld"]["players"]

    with luanti.running(end=signal.SIGKILL), playing(luanti.port, "ada"):
        first, second, *others = agreed("boar", 5)
        luanti.order(f"kill {first}")
        eventually(lambda: luanti.seen()["loot"] == [f"{first} ada"])
        assert get(f"/objects/{first}/history")["history"][-1]["by"] == "ada"

        luanti.order("go -300")
        agreed("wisp", 2)
        luanti.order("go 0")
        eventually(lambda: not get("/objects?type=wisp")["objects"])
        assert agreed("boar", 4) == [second, *others]

        # A death that Spawnworker has not heard of when both sides crash.
        web = stack.child("web")
        frozen = [web, *web.children(recursive=True)]
        for process in frozen:
            process.suspend()
        try:
            luanti.order(f"kill {second}")
            luanti.process.kill()
        finally:
            for process in frozen:
                process.kill()

    with luanti.running():
        with playing(luanti.port, "bob"):
            eventually(lambda: luanti.seen()["loot"] == [f"{second} ada"])
            assert agreed("boar", 3) == others
            eventually(lambda: players() == 1)

            stack.api.delete(instance).raise_for_status()
            assert not set(agreed("boar", 5)) & set(others)
        eventually(lambda: players() == 0)
