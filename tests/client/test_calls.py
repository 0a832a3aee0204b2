import asyncio
import inspect
import subprocess
import sys
from typing import get_type_hints

import httpx
import pytest

from spawnworker.client import (
    AsyncClient,
    Awaiting,
    Blocking,
    Client,
    ClientError,
    Conflict,
    Denied,
    Invalid,
    NotFound,
    Refused,
    StaleCursor,
    Synced,
    Unreachable,
    data,
    resource,
)
from spawnworker.local.folder import free_port
from tests.client.worlds import farm, live


@pytest.fixture
def sleeps(monkeypatch):
    """The pauses between tries, which take no time."""
    asked = []

    async def sleep(_, seconds):
        asked.append(seconds)

    for mode in (Blocking, Awaiting):
        monkeypatch.setattr(mode, "sleep", sleep)
    return asked


def test_importing_the_client_loads_nothing_of_the_server():
    code = "import sys, spawnworker.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"celery", "sqlalchemy", "flask", "psycopg", "redis", "pydantic"} & set(loaded)
    ours = {name.split(".")[1] for name in loaded if name.startswith("spawnworker.")}
    assert ours == {"client"}


def test_a_call_whose_answer_is_lost_has_one_effect(relay, relayed, sleeps):
    relay.faults = ["lose", "lose"]
    one = relayed.instance("one")

    (basket,) = one.load({"type": "basket"}, scene="yard")

    assert [each.id for each in one.snapshot(type="basket").objects] == [basket.id]
    assert len(relay.to("/load")) == 3


def test_pauses_grow_and_honour_retry_after(relay, relayed, sleeps):
    relay.faults = [(502, {})] * 8 + [(429, {"Retry-After": "20"}), (503, {"Retry-After": "30"})]

    assert len(live(relayed.instance("one"))) == 7
    assert sleeps[:6] == sorted(sleeps[:6]) and sleeps[0] <= 0.1 and 2.5 <= sleeps[7] <= 5
    assert sleeps[8] >= 20 and sleeps[9] >= 30


def test_follow_outlasts_the_clients_patience(connect, stack, relay, game, sleeps):
    impatient = connect(relay.url, stack.token, patience=0).game(game.name)
    world = impatient.mirror("one")
    world.on(Synced)(lambda _: impatient.stop_following())
    relay.faults = ["lose", (503, {"Retry-After": "7"}), (500, {})]

    impatient.follow()

    assert len(world.objects) == 7
    assert sleeps[1] >= 7


def test_a_server_that_is_away_is_named_without_its_password(connect):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(Unreachable, match=f"^Cannot reach http://{address}: "):
        connect(f"http://me:secret@{address}", "token", patience=0).games()


def test_a_proxys_404_is_not_a_stopped_instance(relay, relayed):
    world = relayed.mirror("one")
    relay.faults = [(404, {"Content-Type": "text/html"})]

    with pytest.raises(Refused, match="not as Spawnworker does"):
        relayed.poll()
    assert not world.stopped


def test_refusals_have_their_own_errors(connect, stack, game):
    one = game.instance("one")
    with pytest.raises(Denied):
        connect(stack.url, "wrong").games()
    with pytest.raises(NotFound, match="ducks"):
        one.run("ducks")
    with pytest.raises(Conflict):
        one.start(seed=1)
    with pytest.raises(Invalid) as caught:
        game.apply(f"game: {game.name}\nspawner: {{}}\n".encode(), source="farm.yaml")
    assert ("farm.yaml", 2) in [(e["file"], e["line"]) for e in caught.value.problem["errors"]]

    cursor = one.snapshot().cursor
    assert one.feed(cursor).events == []
    one.stop()
    one.start()
    with pytest.raises(StaleCursor):
        one.feed(cursor)


def test_a_spawner_is_edited_only_at_the_revision_that_was_read(game):
    hens = game.spawner("hens")
    edited = {**hens["definition"], "notes": "Brown ones."}
    game.save_spawner("hens", edited, revision=hens["revision"])

    with pytest.raises(Conflict):
        game.save_spawner("hens", hens["definition"], revision=hens["revision"])
    assert game.export()["spawners"]["hens"] == edited
    assert game.contents("hens")["items"][0]["type"] == "hen"

    game.delete_spawner("hens", despawn=True)
    assert "hens" not in [each["name"] for each in game.spawners()]


def test_paged_lists_are_read_as_far_as_asked(game, monkeypatch):
    monkeypatch.setattr(resource, "PAGE_SIZE", 3)
    assert [each["name"] for each in game.spawners()] == ["hens", "market", "rooster", "welcome"]
    assert [each["action"] for each in game.audit(most=1)] == ["start"]


@pytest.mark.parametrize("name", ["", ".", "..", "one/spawners/hens", "a\0b", "\ud800"])
def test_a_name_cannot_lead_to_another_path(name):
    with (
        Client("http://127.0.0.1:1", "token") as client,
        pytest.raises(ClientError, match="not a name"),
    ):
        client.game("farm").instance(name)


def test_names_in_any_script_work(game):
    far = game.instance("мир-1.東")
    far.start()
    far.report(added=[{"id": "g-a/b?é", "type": "egg", "scene": "barn"}])

    assert far.history("g-a/b?é")["live"]
    assert "мир-1.東" in [each["name"] for each in game.instances()]


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        (None, None, "SPAWNWORKER_URL and SPAWNWORKER_TOKEN are not set"),
        ("http://127.0.0.1:1", " ", "SPAWNWORKER_TOKEN is not set"),
        ("127.0.0.1:8000", "token", "SPAWNWORKER_URL must look like"),
        ("http://127.0.0.1:port", "token", "SPAWNWORKER_URL must look like"),
        ("http://127.0.0.1:99999", "token", "SPAWNWORKER_URL must look like"),
        ("http://127.0.0.1:1", "to\nken", "SPAWNWORKER_TOKEN holds characters"),
    ],
)
def test_bad_settings_are_named(url, token, cause):
    with pytest.raises(ClientError, match=cause):
        Client(url, token)


@pytest.mark.parametrize("ending", ["/", "/api/v1", "/api/v1/", "\r\n"])
def test_the_address_may_be_written_as_people_paste_it(stack, ending):
    with Client(stack.url + ending, stack.token + "\r\n") as client:
        assert isinstance(client.games(), list)


def test_callbacks_may_be_coroutines_and_follow_may_be_cancelled(stack, game_name):
    async def play():
        async with AsyncClient(stack.url, stack.token) as client:
            game = client.game(game_name)
            await game.apply(farm(game_name))
            await game.instance("one").start()
            world, names = game.mirror("one"), asyncio.Queue()

            @world.on(Synced)
            async def ask(_):
                await names.put((await world.instance.describe())["name"])

            following = asyncio.create_task(game.follow())
            name = await names.get()
            receipt = await asyncio.wrap_future(world.report(removed=["nobody"]))
            following.cancel()
            await asyncio.wait([following])
            return name, receipt.gone, len(asyncio.all_tasks())

    assert asyncio.run(play()) == ("one", ["nobody"], 1)


def test_a_type_checker_tells_the_two_clients_apart(tmp_path):
    api = pytest.importorskip("mypy.api")
    (tmp_path / "use.py").write_text("""
from typing import assert_type
from spawnworker.client import AsyncClient, Client, Receipt, Spawned

async def use(blocking: Client, awaited: AsyncClient) -> None:
    assert_type(blocking.game("g").instance("i").report(removed=["a"]), Receipt)
    assert_type(await awaited.game("g").instance("i").report(removed=["a"]), Receipt)
    blocking.game("g").instance("i").report(players=3)  # type: ignore[arg-type]
    blocking.game("g").mirror("i").on(Spawned)(lambda change: change.object.at)
""")
    report, _, status = api.run(["--strict", "--no-error-summary", str(tmp_path / "use.py")])
    assert (report, status) == ("", 0)


def test_the_clients_types_have_the_keys_of_the_servers(stack):
    schemas = httpx.get(f"{stack.url}/openapi.json").json()["components"]["schemas"]
    renamed = {"GameObject": "ObjectView", "StartOptions": "Start", "Position": "Whereabouts"}
    for name, kind in inspect.getmembers(data, inspect.isclass):
        if kind.__module__ == data.__name__:
            described = schemas[renamed.get(name, name)]["properties"]
            assert get_type_hints(kind).keys() == described.keys(), name
