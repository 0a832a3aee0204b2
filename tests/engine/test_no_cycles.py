"""A step's pages are freed when it ends. Left to the collector, they halved the workers' speed."""

import gc
import weakref

from spawnworker.memory import collector_paused
from tests.engine.harness import play

SPAWNERS = """
herd: {announce: 1s, rules: [{type: wolf, keep: 3, respawn: 1m}]}
loot: {when: {every: 1m}, lifetime: 90s, rules: [{type: chest, contains: [{type: coin}]}]}
"""


def test_a_step_is_in_no_reference_cycle():
    gc.collect()
    with collector_paused():
        game = play(SPAWNERS)
        game.kill(type="wolf")
        game.wait("5m")
        context = weakref.ref(game._step.context)
        del game
        assert context() is None
