"""The shortcut that counts a large world's reasons agrees with the full explanation."""

from hypothesis import given

from spawnworker.engine.queries import explain
from tests.engine.harness import InMemory, play
from tests.engine.histories import Director, examples, scenarios


def taken_for_full(game):
    def ask(context):
        simple = explain.only_keeps(context.rulebook)
        if context.version != context.rulebook.revision.version:
            return []
        return [
            context.peek(id).blueprint.name
            for id in simple
            if explain.at_rest(context.peek(id).state)
        ]

    return game._step.look(ask)


def test_a_spawner_that_only_keeps_takes_the_shortcut_until_it_has_a_loss():
    game = play("coins: {rules: [{type: coin, keep: 2, respawn: 1h}]}")
    assert taken_for_full(game) == ["coins"]
    game.kill("coin", 1)
    assert taken_for_full(game) == []


@examples(40)
@given(scenarios(15))
def test_whatever_takes_the_shortcut_is_full(scenario):
    document, history = scenario
    game = InMemory(document)
    for step in history:
        Director(game).play(*step)
        for name in taken_for_full(game):
            assert game.detail(name).why.code == "full"
