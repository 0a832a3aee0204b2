"""The promises of saves, in random games with copies and players who come and go."""

from collections import Counter
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given

from spawnworker.definition import check_document
from tests.engine.harness import InMemory, game_file, moment, ms, overlaid, yaml
from tests.engine.histories import examples
from tests.engine.test_promises_of_saves import BATS, SEEDS, story
from tests.operations.harness import Stored
from tests.operations.open_worlds.conftest import ISLAND

RESPAWN, KEEP, TOTAL = "10m", 2, 5
SPOTS = [[1000, 8000], [1090, 8000], [1110, 8000], [8000, 4000], [1000, 1000], [4000, 4000]]
SHAPES = yaml("""
    - {scene: park, where: {at: [1000, 8000], radius: 20}}
    - {scene: [park, forest-1], where: {at: [50, 50], radius: 20}}
    - {scene: '*', where: {at: [50, 50], radius: 20}}
    - {scene: 'forest-*'}
    - {scene: park, for_each: {tagged: camp}}
    - {scene: park, for_each: player, where: {near_players: 5-20}}
""")
MANNERS = yaml("""
    - {}
    - {only_while: [{player_within: 100}], otherwise: despawn}
    - {only_while: [{player_within: 100}]}
    - {despawn_beyond: 150}
    - {away_from_players: 30}
    - {only_while: [{fact: open}], otherwise: despawn}
""")


class Island:
    """Deals a game and what happens to it. Each spawner keeps a type of its own."""

    def __init__(self, seed):
        self.dealer, self.past, self.deleted = Random(seed), [], {}
        spawners = {type: self.spawner(type) for type in ("wolf", "gem")}
        base = game_file(base=yaml(ISLAND))
        self.document = base | {"spawners": spawners, "shards": self.dealer.choice([1, 3])}
        if check_document(deepcopy(self.document)).errors:
            self.__init__(seed + 1)

    def spawner(self, type):
        rules = [{"type": type, "keep": KEEP, "respawn": RESPAWN}]
        shape, manner = self.dealer.choice(SHAPES), self.dealer.choice(MANNERS)
        return shape | manner | {"rules": rules, "limits": {"total": TOTAL}}

    def play(self):
        """A function, so that several games can go through the same."""
        pick = self.dealer.choice
        player, spot, wait = pick(["ann", "bob"]), pick(SPOTS), pick(["3s", "1m", "4m", "6m"])
        type, open = pick(["wolf", "gem"]), pick([True, True, False])
        return pick(
            [lambda game: game.stand(**{player: spot})] * 4
            + [lambda game: game.wait(wait), lambda game: game.kill(type)] * 3
            + [
                lambda game: game.stand("forest-1", **{player: [50, 50]}),
                lambda game: game.report(left=[player]),
                lambda game: game.report(facts={"open": open}),
            ]
        )

    def save(self, game):
        """A document and the flags to apply it with."""
        dealer, document = self.dealer, deepcopy(game.document)
        self.past.append((game.document, game.rulebook.revision))
        spawners, saved = document["spawners"], game.rulebook.revision.spawners
        flags = {"prune": True, "despawn": dealer.random() < 0.4, "upgrade": True}
        name = dealer.choice(sorted(spawners)) if spawners else None
        kind = dealer.choice(["shape", "shape", "delete", "restore", "rename", "back", "world"])
        if kind == "back":
            document, then = dealer.choice(self.past)
            flags |= {"despawn": True, "known": {n: saved[s.id] for n, s in then.named.items()}}
        elif kind == "restore":
            spawners |= {saved[id].name: s for id, s in self.deleted.items() if saved[id].deleted}
        elif kind == "world":
            east = document["world"]["scenes"]["park"]["places"]["east"]
            east |= dealer.choice(
                [{"tags": "ruin"}, {"tags": "camp"}, {"area": {"at": dealer.choice(SPOTS)}}]
            )
        elif name and kind == "shape":
            spawners[name] = self.spawner(spawners[name]["rules"][0]["type"])
        elif name and kind == "delete":
            self.deleted[game.rulebook.named(name).id] = spawners.pop(name)
        elif name:
            spawners[f"{name[0]}{len(self.past)}"] = spawners.pop(name) | {"renamed_from": name}
        return (game.document if check_document(deepcopy(document)).errors else document), flags


def copy_of(thing):
    """Whose seat it has. A spawner without copies counts as the copy of its scene."""
    return thing.type, thing.scene, thing.owner or thing.place


def check_feed(game):
    """At each spawn, the living and the recently killed leave it a seat, and the total is kept."""
    born, live, deaths = {}, Counter(), []
    for event in game.events:
        if event.kind == "removed":
            live[born[event.id]] -= 1
            if event.reason == "reported":
                deaths.append((born[event.id], moment(event.time)))
        elif event.kind == "spawned":
            copy = born[event.object.id] = copy_of(event.object)
            live[copy] += 1
            own = [time for each, time in deaths if each == copy]
            timed = sum(time + ms(RESPAWN) > moment(event.time) for time in own)
            assert live[copy] <= KEEP, f"{copy} has doubled"
            assert live[copy] + timed <= KEEP, f"a timer of {copy} has ended early"
            assert live[copy] + len(own) <= TOTAL, f"the total of {copy} has started afresh"


@examples(40)
@given(SEEDS)
def test_no_player_and_no_save_ends_a_timer_or_doubles_a_copy(seed):
    island = Island(seed)
    game = InMemory(island.document)
    for _ in range(30):
        island.play()(game)
        if island.dealer.random() < 0.4:
            document, flags = island.save(game)
            game.apply(document, **flags)
        for name, spawner in game.document["spawners"].items():
            assert game.detail(name).live == game.count(spawner["rules"][0]["type"])
    check_feed(game)


@examples(20)
@given(SEEDS)
def test_an_edit_leaves_the_copies_of_other_spawners_alone(seed):
    island = Island(seed)
    plain, edited = InMemory(island.document), InMemory(island.document)
    for _ in range(20):
        step, pick = island.play(), island.dealer.choice
        bats = {"scene": "park", "for_each": pick([None, {"tagged": "camp"}]), "rules": [BATS]}
        notes = {"notes": str(island.dealer.random())}
        patch, behind = pick([{"x": bats}, {"x": None}, {"wolf": notes}]), pick(["0s", "2s"])
        for game in (plain, edited):
            step(game)
            game.stall(behind)
            if game is edited:
                document = overlaid(game.document, {"spawners": patch}, 3)
                game.apply(document, prune=True, work=False)
            game.stall(behind)
            game.work()
    assert story(edited) == story(plain)


@examples(20)
@given(SEEDS)
def test_workers_that_miss_saves_of_copies_do_just_what_prompt_ones_do(seed):
    island = Island(seed)
    prompt, behind = InMemory(island.document), InMemory(island.document)
    for _ in range(8):
        for step in [island.play() for _ in range(2)]:
            step(prompt), step(behind)
        for _ in range(3):
            document, flags = island.save(prompt)
            for game in (prompt, behind):
                game.stall("1.001s")
                game.apply(document, work=game is prompt, **flags)
        behind.work()
    assert story(behind) == story(prompt)


@pytest.mark.parametrize("seed", [1000, 2000])
def test_they_hold_through_the_database_too(timeless_backend, seed):
    island = Island(seed)
    model, game = InMemory(island.document), Stored(timeless_backend, island.document)
    for _ in range(20):
        island.play()(game)
        document, flags = island.save(model)
        if "known" not in flags:
            model.apply(document, **flags)
            game.apply(document, work=island.dealer.random() < 0.5, **flags)
    game.work()
    check_feed(game)
    assert {each.id for each in game.snapshot()} == set(game.objects)
    game.stop()


@pytest.mark.parametrize(
    "scenes", [["park", "'forest-*'", "'*'"], ["'*'", "'forest-*'", "park"]], ids=["out", "in"]
)
def test_a_scene_that_is_dropped_and_taken_up_again_keeps_its_timers(island, scenes):
    files = [f"s: {{scene: {s}, rules: [{{type: wolf, keep: 1, respawn: 1h}}]}}" for s in scenes]
    game = island(files[0])
    game.kill(scene="park")
    for file in files[1:]:
        game.edit(file)
    assert game.count(scene="park") == 0
    game.wait("1h")
    assert game.count(scene="park") == 1


def test_a_preview_counts_the_timers_of_every_copy(timeless_backend):
    camps = "camps: {for_each: {tagged: camp}, rules: [{type: wolf, keep: 2, respawn: 10m}]}"
    game = Stored(timeless_backend, game_file(camps, base=yaml(ISLAND)) | {"shards": 3})
    game.kill()
    assert game.edit(camps.replace("keep: 2", "keep: 1"), dry_run=True).affected.timers == 3
    game.stop()
