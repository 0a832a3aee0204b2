"""Work that is all due at once, set up once and then timed as often as wanted."""

import itertools
import time

from tests.benchmarks.harness.measuring import Trial, cpu_seconds

HOUR = 3600


class Backlog:
    def __init__(self, product, file, work, *, age=HOUR, prepare=None):
        """Instances that started `age` seconds ago. `prepare(game, names)` may play in them."""
        self._product, self.work = product, work
        product.hold_ticks()
        product.database.empty()
        self.game = product.apply(file)
        names = [f"i{number}" for number in range(work.instances)]
        product.start_in_the_past(self.game, names, itertools.repeat(age))
        if prepare:
            prepare(self.game, names)
        self._cursors = self.game.cursors(names)
        self._saved = product.database.save()
        self.trial()  # the workers parse the game and warm up

    def trial(self):
        """From beat's next tick to the last commit."""
        product = self._product
        product.hold_ticks()
        product.database.restore(self._saved)
        before, started = cpu_seconds(product.spawning), time.time()
        product.release_ticks()
        product.wait_until_done(started)
        cpu = cpu_seconds(product.spawning) - before
        product.hold_ticks()
        seconds = product.database.last_commit("shards") - started
        self.work.check(self.game.events_after(self._cursors), self.game.live())
        product.database.empty()  # or autovacuum would run in the next contender's time
        return Trial(seconds, cpu)
