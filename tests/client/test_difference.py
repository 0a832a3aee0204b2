from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert, structs

from spawnworker.client import GameObject
from spawnworker.client.difference import difference


@st.composite
def worlds(draw):
    """Some of eight objects, nested at random, in any order."""
    objects = []
    for id in draw(st.lists(st.sampled_from("abcdefgh"), unique=True)):
        parent = draw(st.sampled_from([None, *(each.id for each in objects)]))
        props, x = {"n": draw(st.integers(0, 1))}, draw(st.integers(0, 1))
        objects.append(GameObject(id, "box", "game", "", props, at=[x, 0], parent=parent))
    return {each.id: each for each in draw(st.permutations(objects))}


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(worlds(), worlds())
def test_the_difference_leads_to_the_snapshot_and_never_leaves_an_orphan(held, fresh):
    objects = dict(held)
    for event in difference(held, fresh, "missed"):
        if event["kind"] == "removed":
            del objects[event["id"]]
        elif event["kind"] == "updated":
            objects[event["id"]] = structs.replace(objects[event["id"]], props=event["props"])
        else:
            new = convert(event["object"], GameObject)
            assert (new.id in objects) == (event["kind"] == "moved")
            objects[new.id] = new
        assert all(each.parent in (None, *objects) for each in objects.values())
    assert objects == fresh
    assert not list(difference(objects, fresh, "missed"))


def test_an_id_that_names_another_object_now_is_removed_and_spawned():
    old, new = (GameObject("g-1", type, "game", "", {}) for type in ("box", "hat"))
    events = difference({"g-1": old}, {"g-1": new}, "missed")
    assert [event["kind"] for event in events] == ["removed", "spawned"]
