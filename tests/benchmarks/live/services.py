"""The two contenders of live play, each with its instances running."""

import signal
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

from tests.benchmarks import games
from tests.benchmarks.harness.aging import age
from tests.benchmarks.harness.api import Api, instance_names, side_by_side
from tests.benchmarks.peers import live_play
from tests.benchmarks.peers.deployment import deployed


@dataclass
class Service:
    api: Api
    game: str
    instances: list[str]
    path_of: Callable[[str], str]
    programs: list  # all that serve it
    clock: object  # the program that sends its ticks
    catch_up: Callable[[], float] = float  # does the work that it puts off, and gives its CPU time

    @contextmanager
    def ticking(self):
        """Its clock is frozen at other times, so that it costs the other contender nothing."""
        self.clock.process.send_signal(signal.SIGCONT)
        try:
            yield
        finally:
            self.clock.process.send_signal(signal.SIGSTOP)

    def snapshots(self):
        """The ids of each instance's mobs."""

        def ids(instance):
            objects = self.api.call("GET", f"{self.path_of(instance)}/objects")["objects"]
            return instance, [each["id"] for each in objects]

        return dict(side_by_side(ids, self.instances))


def spawnworker(lab, product=None):
    product = product or lab.product
    game = product.apply(games.hunting_ground("hunt"))
    names = game.start_many(lab.scaled(games.LIVE_INSTANCES))
    age(lab, game, names)
    product.fold_statistics()
    product.database.settle()
    product.hold_ticks()
    programs = [*product.spawning, product.web]
    return Service(
        product.api, game.name, names, game.at, programs, product.beat, product.fold_statistics
    )


@contextmanager
def the_peer(lab):
    names = instance_names(lab.scaled(games.LIVE_INSTANCES))
    with deployed(lab, live_play.Base) as peer:
        peer.database.run("INSERT INTO worlds SELECT unnest(%s::text[]), 0", [names])
        mobs = "SELECT name, random(), random() FROM worlds, generate_series(1, %s) ORDER BY name"
        peer.database.run(f"INSERT INTO mobs (world, x, y) {mobs}", [games.MOBS])
        peer.database.settle()
        clock = peer.start("peer-clock", live_play.__name__)
        peer.start_worker(live_play)
        api = peer.start_web(f"{live_play.__name__}:web", processes=2)
        programs = [*lab.server_programs, *peer.programs]
        clock.process.send_signal(signal.SIGSTOP)
        try:
            yield Service(api, "", names, "/{}".format, programs, clock)
        finally:
            clock.process.send_signal(signal.SIGCONT)  # a frozen one cannot stop
