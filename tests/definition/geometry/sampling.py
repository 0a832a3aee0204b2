from random import Random

from spawnworker.definition.geometry import surface


def positions(area, count=8000):
    ground, roll = surface(area), Random(7).random
    assert not ground.empty
    return [ground.draw(roll)[0] for _ in range(count)]
