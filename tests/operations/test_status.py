"""Questions about running instances."""

import pytest

from spawnworker.errors import NotFound
from spawnworker.operations.running import status
from tests.engine.harness import as_json

PACK = "s: {rules: [{type: wolf, keep: 3, respawn: 10m}]}"


def lines(game, id):
    return [
        {key: value for key, value in line.items() if key != "time"}
        for line in game.history(id).history
    ]


def test_an_object_s_history_names_the_run_that_placed_it_and_who_removed_it(start):
    game = start("s: {when: {every: 1m}, rules: [{type: coin}]}", "shards: 2")
    game.wait("2m")
    id = game.live()[-1].id
    game.report(moved=[{"id": id, "scene": "town"}], updated=[{"id": id, "props": {}}], by="eu-1")
    assert game.history(id).live
    game.report(removed=[id], by="ann")
    game.edit("t: {renamed_from: s, rules: [{type: gem}]}\ns: null")
    assert not game.history(id).live
    assert lines(game, id) == [
        {"kind": "spawned", "spawner": "t", "run": 3},
        {"kind": "updated", "by": "eu-1"},
        {"kind": "moved", "by": "eu-1", "scene": "town"},
        {"kind": "removed", "by": "ann", "reason": "reported"},
    ]


def test_history_says_why_each_object_went(start):
    game = start("""
        a: {lifetime: 1m, rules: [{type: chest, contains: [{type: coin}]}]}
        b: {rules: [{type: wolf}]}
    """)
    ids = list(game.objects)
    game.despawn("b")
    game.wait("1m")
    ends = [lines(game, id)[-1] for id in ids]
    assert [(end["reason"], end.get("by")) for end in ends] == [
        ("expired", None),
        ("parent", None),
        ("despawned", "gm"),
    ]


@pytest.mark.parametrize("id", ["", "g-1", "0" * 17, "f" * 200, "a\0b"])
def test_an_unknown_object_has_no_history(start, id):
    with pytest.raises(NotFound):
        start(PACK).history(id)


@pytest.mark.parametrize("keys", ["lifetime: 1m", "when: {every: 1m}"])
def test_any_overdue_work_is_late(start, keys):
    game = start(f"s: {{{keys}, rules: [{{type: wolf, keep: 1}}]}}")
    game.stall("65s")
    assert game.why("s")[0] == "full"
    game.stall("1s")
    assert game.why("s")[0] == "late"
    game.work()
    assert game.why("s")[0] != "late"


def test_the_list_gives_each_spawner_the_same_answer_as_its_detail(start):
    game = start(PACK + "\nt: {scene: town, when: {every: 1h}, rules: [{type: gem}]}", "shards: 2")
    game.kill("wolf", 1)
    listed = as_json(status.spawners(*game.address))
    assert [(each.name, each.live, each.why.code) for each in listed] == [
        ("s", 2, "respawning"),
        ("t", 1, "scheduled"),
    ]
    assert all(each.items() <= game.detail(each.name).items() for each in listed)


def test_one_spawner_across_instances_is_grouped_by_reason_with_trouble_first(start):
    one = start(PACK)
    two, three = (start(game=one.game, name=name) for name in ("two", "three"))
    two.kill()
    three.pause("s")
    across = status.across_instances(one.backend, one.game, "s")
    assert [(group.code, list(group.instances)) for group in across.groups] == [
        ("paused", ["three"]),
        ("respawning", ["two"]),
        ("full", ["one"]),
    ]


@pytest.mark.parametrize(
    ("edit", "flags", "affected"),
    [
        ("s: {rules: [{type: wolf, keep: 1}]}", {}, (2, 3, 0)),
        ("s: {rules: [{type: wolf, keep: 2}]}", {}, (2, 1, 0)),
        ("s: {rules: [{type: bat, keep: 2}]}", {}, (2, 5, 4)),
        ("s: {notes: hello}", {}, (0, 0, 0)),
        ("s: null", {"prune": True, "despawn": True}, (2, 5, 0)),
    ],
)
def test_a_preview_counts_what_the_save_then_does(start, edit, flags, affected):
    one = start(PACK)
    two = start(game=one.game, name="two")
    two.kill("wolf", 1)
    one.events.clear(), two.events.clear()
    preview = one.edit(edit, dry_run=True, **flags).affected
    assert (preview.instances, preview.removed, preview.spawned) == affected
    assert (one.events, two.due()) == ([], [])
    one.edit(edit, **flags)
    two.work()
    kinds = [event.kind for event in one.events + two.events]
    assert (kinds.count("removed"), kinds.count("spawned")) == affected[1:]


def test_a_preview_leaves_out_work_that_was_due_anyway(start):
    game = start("s: {when: {every: 1m}, lifetime: 1m, rules: [{type: coin, count: 5}]}")
    game.stall("61s")
    preview = game.edit("s: {notes: hello}", dry_run=True, work=False).affected
    assert (preview.removed, preview.spawned) == (0, 0)
