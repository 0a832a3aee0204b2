"""Idle time counts only while a call could have been answered."""

import pytest
from sqlalchemy import func, select

from spawnworker.operations.running import instances
from spawnworker.operations.upkeep.housekeeping import keep_house
from spawnworker.settings import HOUR
from spawnworker.store.database import NOW
from spawnworker.store.idleness import attend
from spawnworker.store.tables import deployment


@pytest.fixture
def hours_pass(fleet):
    """Returns the games that still run after a round of housekeeping."""
    timeouts = {"brief": "1h", "long": "3h", "lasting": None}
    for game, timeout in timeouts.items():
        fleet.start(game, 1, idle_timeout=timeout)
    attend(fleet.backend.db)

    def hours_pass(hours, *, answering):
        ago = round(hours * HOUR)
        fleet.change(f"UPDATE instances SET idle_at = idle_at - {ago}")
        attended_at = NOW if answering else f"attended_at - {ago}"
        fleet.change(f"UPDATE deployment SET attended_at = {attended_at}")
        keep_house(fleet.backend)
        return [game for game in timeouts if instances.list_instances(fleet.backend, game)]

    return hours_pass


def test_only_instances_past_their_idle_timeout_are_stopped(fleet, hours_pass):
    assert hours_pass(2, answering=True) == ["long", "lasting"]
    assert [each.stopped_by for each in instances.list_stopped(fleet.backend, "brief")] == [
        "idle timeout"
    ]


def test_an_outage_is_left_out_and_the_time_before_it_is_not(fleet, hours_pass):
    hours_pass(0.6, answering=True)
    assert len(hours_pass(50, answering=False)) == 3
    attend(fleet.backend.db)
    assert len(hours_pass(0.3, answering=True)) == 3
    assert hours_pass(0.2, answering=True) == ["long", "lasting"]


def test_a_call_just_after_an_outage_gains_no_more_than_its_timeout(fleet, hours_pass):
    hours_pass(50, answering=False)
    instances.describe(fleet.backend, "brief", "i0")
    attend(fleet.backend.db)
    assert hours_pass(1.1, answering=True) == ["long", "lasting"]


def test_a_revived_instance_has_its_whole_timeout_again(fleet, hours_pass):
    hours_pass(2, answering=True)
    instances.revive(fleet.backend, "brief", "i0", "tester")
    assert "brief" in hours_pass(0.9, answering=True)
    assert "brief" not in hours_pass(0.2, answering=True)


def test_attending_writes_nothing_while_no_instance_may_idle(fleet):
    fleet.start("lasting", 1)
    attend(fleet.backend.db)
    assert fleet.ask(select(func.max(deployment.c.attended_at))) == 0
