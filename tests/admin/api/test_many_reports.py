"""Reports that are committed together do what they would have done one by one."""

import random

import pytest

from spawnworker.engine.commands import playing
from spawnworker.operations import people
from spawnworker.operations.running import group_commit
from tests.admin.api.harbour import SCENES, Api


def outcomes(api, *reports, **options):
    entries = [{"instance": name, "report": report} for name, report in reports]
    results = api("POST G/reports", {"reports": entries}, **options)["results"]
    assert [each["instance"] for each in results] == [name for name, _ in reports]
    return [each.get("receipt") or each["problem"]["status"] for each in results]


def test_each_report_succeeds_or_fails_alone(api):
    first, second, third = api.ids("crab")
    half_wrong = {"facts": {"spoilt": True}, "moved": [{"id": second, "scene": "moon"}]}

    assert outcomes(
        api,
        ("one", {"removed": [first]}),
        ("one", half_wrong),
        ("none", {}),
        ("one", {"remove": []}),
        ("one", {"removed": [first, second]}),
    ) == [{"removed": [first], "gone": []}, 422, 404, 422, {"removed": [second], "gone": [first]}]
    assert api.ids("crab") == [third]
    assert "spoilt" not in api("GET I")["facts"]


def test_a_report_that_breaks_the_transaction_fails_alone(api, monkeypatch):
    def audit(self, result):
        return playing.AuditNote("\0", {}) if self.report.by == "Mallory" else None

    monkeypatch.setattr(playing.TakeReport, "audit", audit)
    first, second, third = api.ids("crab")
    reports = [{"removed": [first]}, {"removed": [second], "by": "Mallory"}, {"removed": [third]}]

    assert outcomes(api, *(("one", report) for report in reports))[1] == 500
    assert api.ids("crab") == [second]


def test_an_instance_of_a_newer_release_asks_for_a_retry_and_fails_no_other(api):
    api("PUT G/instances/two", expect=201)
    with api.database() as connection:
        connection.execute("UPDATE shards SET format = 99 WHERE id = ANY(%s)", [api.shard_ids()])

    assert outcomes(api, ("one", {}), ("two", {})) == [503, {"removed": [], "gone": []}]
    api("GET I", expect=503)


def test_a_key_holds_within_a_call_and_across_carriers(api):
    report = {"removed": api.ids("crab")[:1]}
    entry, won = {"instance": "one", "key": "k", "report": report}, report | {"gone": []}

    results = api("POST G/reports", {"reports": [entry, entry, entry | {"report": {}}]})["results"]

    assert [each.get("receipt") or each["problem"]["status"] for each in results] == [won, won, 409]
    assert api("POST I/reports", report, headers={"Idempotency-Key": "k"}) == won


def test_the_key_of_the_call_covers_reports_that_have_none(api):
    reports = [("one", {"removed": [crab]}) for crab in api.ids("crab")]
    for _ in range(2):
        receipts = outcomes(api, *reports, headers={"Idempotency-Key": "all"})
        assert receipts == [report | {"gone": []} for _, report in reports]


def test_a_narrowed_token_reaches_only_its_instances(api):
    api("PUT G/instances/two", expect=201)
    token = people.create_token(api.backend, api.game, "game_server", api.game, instances="t*")
    pod = Api(api.app, api.game, token)

    assert outcomes(pod, ("one", {}), ("two", {})) == [403, {"removed": [], "gone": []}]
    pod("POST G/feed", {"cursors": {"one": api.cursor()}}, expect=403)


def test_too_many_are_refused_whole(api):
    entry = {"instance": "one", "report": {"removed": api.ids("crab")}}
    assert "1,000" in api("POST G/reports", {"reports": [entry] * 1001}, expect=413)["detail"]
    assert len(api.ids("crab")) == 3


def test_a_group_that_runs_out_of_time_leaves_the_rest_to_the_next_in_turn(api, monkeypatch):
    monkeypatch.setattr(group_commit, "LONGEST_GROUP_SECONDS", 0)
    applied, apply = [], playing.TakeReport.apply
    monkeypatch.setattr(
        playing.TakeReport, "apply", lambda *a: applied.append(a[0].report.by) or apply(*a)
    )
    api("PUT G/instances/two", expect=201)
    reports = [("one", {"by": f"one {number}"}) for number in range(40)]

    outcomes(api, *reports[:2], ("two", {"by": "two"}), *reports[2:])

    assert applied.index("two") < 40
    assert [by for by in applied if by != "two"] == [report["by"] for _, report in reports]


@pytest.mark.parametrize("seed", range(3))
def test_together_is_the_same_as_one_by_one(api, seed):
    rolls, ids = random.Random(seed), [f"g-{number}" for number in range(6)]

    def made_up():
        id, other, scene = rolls.choice(ids), rolls.choice(ids), rolls.choice([*SCENES, "moon"])
        return rolls.choice(
            [
                {"added": [{"id": id, "type": "pearl", "scene": scene}]},
                {"added": [{"id": id, "type": "crate", "parent": other}]},
                {"moved": [{"id": id, "scene": scene}]},
                {"moved": [{"id": id, "parent": other}]},
                {"updated": [{"id": id, "props": {"n": rolls.randrange(9)}}]},
                {"facts": {scene: rolls.choice([None, 1, 2])}, "players": {scene: 2}},
                {"removed": [id]},
            ]
        )

    def state(name):
        objects = api(f"GET G/instances/{name}/objects")["objects"]
        own = [each | {"spawned_at": None} for each in objects if each["id"] in ids]
        return own, {key: api(f"GET G/instances/{name}")[key] for key in ("facts", "scenes")}

    api("PUT G/instances/two", {"seed": 7}, expect=201)
    reports = [made_up() for _ in range(60)]

    apart = [api.send("POST G/instances/two/reports", report).json for report in reports]
    together = outcomes(api, *(("one", report) for report in reports))

    assert together == [answer.get("status", answer) for answer in apart]
    assert state("one") == state("two")
