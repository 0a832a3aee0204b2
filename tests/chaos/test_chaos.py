import psutil
import pytest

from spawnworker.engine.model.state import shard_of_scene
from tests.chaos import game
from tests.chaos.checker import check
from tests.chaos.faults import FAULTS
from tests.servers import eventually


def test_every_promise_holds_through_every_kind_of_fault(short_run):
    run, journal = short_run, short_run.bots.journal
    findings, evidence = check(journal)
    assert findings == []
    assert evidence["snapshots compared with the feed"] >= len(journal.instances)
    assert evidence["removals contested"] and journal.counts and journal.final_prizes
    if left_out := {fault.name for fault in FAULTS} - set(run.tally.faults):
        pytest.skip(f"passed, but without root or libfaketime it left out: {sorted(left_out)}")


def test_a_run_leaves_no_process_or_network_behind(short_run):
    ours = short_run.cluster.settings.redis_url.rpartition(":")[2]  # its port and number
    environments = (each.info["environ"] or {} for each in psutil.process_iter(["environ"]))
    assert not any(each.get("REDIS_URL", "").endswith(ours) for each in environments)
    if host := short_run.cluster.far_host:
        links = psutil.net_if_addrs().values()
        assert host.near_address not in {each.address for link in links for each in link}


def test_without_the_row_lock_the_checker_fails(start_run):
    def broken():
        return {finding.promise for finding in check(run.bots.journal).findings}

    with start_run(unfenced=True) as run, run.bots.following(), run.bots.playing():
        eventually(lambda: broken() & {"nothing lost", "nothing doubled"})


def test_the_games_scenes_lie_in_every_shard():
    assert [shard_of_scene(scene, game.SHARDS) for scene in game.SCENES] == [0, 1, 1, 2]
