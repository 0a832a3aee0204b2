import pytest

from spawnworker.definition import InvalidGame
from spawnworker.definition.parsing import parse
from spawnworker.definition.wording import nearest
from spawnworker.engine.model.inputs import Start
from tests.definition.games import check, only_error


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("cuont", "count"),
        ("Lifetime", "lifetime"),
        ("onlyIf", "only_if"),
        ("respawn_delay", "respawn"),
        ("max_count", "count"),
        ("labels", None),
        ("path", None),
        ("lon", None),
        ("at_most", None),
        ("disabled", None),
    ],
)
def test_only_a_likely_slip_gets_a_suggestion(word, meant):
    known = "count lifetime only_if respawn players at polygon at_least enabled"
    assert nearest(word, known.split()) == meant


def test_players_at_most_is_not_taken_for_its_opposite():
    error = only_error(check("only_while: [{players_at_most: 3}]"))
    assert error.endswith("write {not: {players_at_least: 4}}")


def test_a_path_is_not_a_spot():
    error = only_error(check("scene: keep, where: {spots: [{path: wet}]}"))
    assert "spots[0]: expected a place's name, or a mapping with the key at, box" in error


def test_an_unlike_key_is_one_error_that_lists_the_known_ones():
    with pytest.raises(InvalidGame) as caught:
        parse(Start, {"labels": {"region": "eu"}})
    (problem,) = caught.value.problems
    assert "unknown key 'labels'; expected version" in problem.text
