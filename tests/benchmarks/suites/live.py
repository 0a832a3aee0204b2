"""What a fleet does all day: report a death, hear of it, and hear of its respawn."""

from functools import partial

from tests.benchmarks.harness.checks import require
from tests.benchmarks.harness.figures import Figure, duration, number, ratios
from tests.benchmarks.harness.measuring import interleaved, total_cpu
from tests.benchmarks.harness.registry import quick_benchmark
from tests.benchmarks.live import game_servers, services
from tests.benchmarks.live.play import play

HTTP_RATE = 60
_PROBE_SECONDS = 3

# How the shipped client connects, and how many times the peer's rate that should carry.
_CLIENTS = {
    "one connection for each instance": (game_servers.client_for_each, 10),
    "one host for all instances": (game_servers.one_host, 50),
}


@quick_benchmark
def live_http(lab):
    """200 instances of 200 mobs, each on the manual's HTTP loop. 60 deaths a second in all."""
    ours = partial(_spell, lab, services.spawnworker(lab), game_servers.http_loop, HTTP_RATE)
    if lab.alone:
        yield _cost("CPU time of a death", *interleaved(lab.few_trials, ours))
        return
    with services.the_peer(lab) as peer:
        theirs = partial(_spell, lab, peer, game_servers.http_loop, HTTP_RATE)
        own, peers = interleaved(lab.few_trials, ours, theirs)
    yield Figure(
        "deaths a CPU second over the HTTP loop, against the peer",
        ratios(_seconds_a_death(peers), _seconds_a_death(own)),
        f"each: {_shares(own)}; the peer's: {_shares(peers)}",
        at_least=4,
    )


@quick_benchmark
def live_stream(lab):
    """The same world on the shipped client: the most deaths a second at a p99 of 200 ms."""
    ours = services.spawnworker(lab)
    if lab.alone:
        for how, (connect, times) in _CLIENTS.items():
            spell = _spell(lab, ours, connect, times * HTTP_RATE)
            yield _cost(f"CPU time of a death, {how}", [spell])
        return
    with services.the_peer(lab) as peer:
        theirs = _fastest(peer, game_servers.http_loop, HTTP_RATE)
    # On a busy machine the peer's limit is too low, which would flatter both ratios.
    require(theirs.cores > 0.6, True, f"whether the peer got a core, at {theirs.rate:.0f} a second")
    for how, (connect, times) in _CLIENTS.items():
        own = _fastest(ours, connect, times * theirs.rate)
        yield Figure(
            f"deaths a second with {how}, against the peer",
            [own.rate / theirs.rate],
            f"{number(own.rate)} against {number(theirs.rate)}; {_details([own])}",
            at_least=times,
        )


def _spell(lab, service, connect, usual_rate):
    return play(service, connect, lambda hunt: hunt.whole_cost(lab.rate or usual_rate, lab.seconds))


def _fastest(service, connect, guess):
    return play(service, connect, lambda hunt: hunt.highest_rate(guess, _PROBE_SECONDS))


def _cost(what, spells):
    milliseconds = [1000 * each for each in _seconds_a_death(spells)]
    return Figure(
        what, milliseconds, f"at {number(spells[0].rate)} a second; {_details(spells)}", " ms"
    )


def _seconds_a_death(spells):
    return [spell.cpu.total() / spell.deaths for spell in spells]


def _details(spells):
    own = sum(spell.own_cpu for spell in spells) / sum(spell.deaths for spell in spells)
    slowest = duration(max(spell.p99 for spell in spells))
    return f"p99 {slowest}; each: {_shares(spells)}, and {duration(own)} in the game servers"


def _shares(spells):
    cpu, deaths = total_cpu(spells), sum(spell.deaths for spell in spells)
    shares = (f"{name} {duration(used / deaths)}" for name, used in cpu.most_common())
    return f"{duration(cpu.total() / deaths)} ({', '.join(shares)})"
