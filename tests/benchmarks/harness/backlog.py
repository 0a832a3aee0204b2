"""Work that is all due at once, set up once and then timed as often as wanted."""

import time

from tests.benchmarks.harness.api import instance_names
from tests.benchmarks.harness.figures import compared
from tests.benchmarks.harness.measuring import Trial, cpu_seconds, interleaved

HOUR = 3600


class Backlog:
    def __init__(self, product, file, work, *, age=HOUR, prepare=None, **start):
        """Instances that started `age` seconds ago. `prepare(game, names)` may play in them."""
        self._product, self.work = product, work
        product.hold_ticks()
        product.database.empty()
        self.game = product.apply(file)
        names = instance_names(work.instances)
        product.start_in_the_past(self.game, names, age, **start)
        if prepare:
            prepare(self.game, names)
        self._cursors = self.game.cursors(names)
        product.fold_statistics()
        self._saved = product.database.save()
        self.trial()  # the workers parse the game and warm up

    def trial(self, *, with_statistics=False):
        """From beat's next tick to the last commit. It leaves no games, and the ticks held."""
        product = self._product
        product.hold_ticks()
        product.database.restore(self._saved)
        before, started = cpu_seconds(product.spawning), time.time()
        product.release_ticks()
        product.wait_until_done(started)
        cpu = cpu_seconds(product.spawning) - before
        product.hold_ticks()
        if with_statistics:
            cpu["statistics"] = product.fold_statistics()
        seconds = product.database.last_commit("shards") - started
        self.work.check(self.game.events_after(self._cursors), self.game.live())
        product.database.empty()  # or autovacuum would run in the next contender's time
        return Trial(seconds, cpu)

    def cpu_per_event(self):
        return self.trial().cpu.total() / self.work.events


def costs_against(lab, plain, variants, **target):
    """For each of the named backlogs, its CPU time an event over that of the plain one."""
    contenders = [each.cpu_per_event for each in (plain, *variants.values())]
    usual, *others = interleaved(lab.few_trials, *contenders)
    for what, own in zip(variants, others, strict=True):
        yield compared(what, own, usual, **target)
