"""Each test plays one island: in memory, and through PostgreSQL in one shard and in several."""

import pytest

from tests.engine.harness import InMemory, game_file, yaml
from tests.operations.harness import Stored

ISLAND = """
game: test
world:
  types: {coin: {}, gem: {}, heli: {kind: structure}, wolf: {kind: mob}, bat: {kind: mob}}
  scenes:
    park:
      area: {box: [[0, 0], [9000, 9000]]}
      places:
        north: {tags: camp, area: {at: [1000, 8000], radius: 20}}
        east: {tags: camp, area: {at: [8000, 4000], radius: 20}}
        south: {tags: camp, area: {at: [1000, 1000], radius: 20}}
        well: {area: {at: [4000, 4000]}}
    forest-1: {area: {box: [[0, 0], [100, 100]]}}
    forest-2: {area: {box: [[0, 0], [100, 100]]}}
"""


@pytest.fixture(params=["memory", 1, 5])
def island(request):
    started = []

    def start(spawners, rest="", **options):
        shards = 3 if request.param == "memory" else request.param
        document = game_file(spawners, rest, yaml(ISLAND)) | {"shards": shards}
        if request.param == "memory":
            return InMemory(document, **options)
        started.append(Stored(request.getfixturevalue("timeless_backend"), document, **options))
        return started[-1]

    yield start
    for game in started:
        game.stop()
