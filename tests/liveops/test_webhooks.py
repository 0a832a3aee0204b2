"""Webhooks, against receivers of the tests' own on loopback."""

import ssl
from ipaddress import ip_network

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from spawnworker.definition.calendar import rfc3339
from spawnworker.definition.times import HOUR, MINUTE
from spawnworker.engine.spawning import runs
from spawnworker.operations.upkeep.bookkeeping import read_ledgers, settle
from spawnworker.operations.webhooks import delivering, posting, relaying
from spawnworker.store import shards
from spawnworker.store.database import transaction
from tests.liveops.receiver import PATH, receiving
from tests.servers import certify

LOOPBACK = [ip_network("127.0.0.1/32")]


def events(receiver):
    return [each.json["event"] for each in receiver.got]


def test_it_gets_the_feed_from_its_creation_on_signed(mine, receiver):
    mine.start("earlier")
    secret = mine.hook(receiver, "spawned removed given announced")["secret"]
    mine.start()
    mine.take("troll")
    read_ledgers(mine.backend)
    mine("POST I/events", {"name": "payday", "player": {"id": "ada"}})
    feed = mine.whole_feed("one")
    mine("DELETE I", expect=204)
    mine.deliver()
    mine.deliver()

    assert sorted(events(receiver), key=str) == sorted(feed, key=str)
    assert len({each.id for each in receiver.got}) == len(feed)
    for each in receiver.got:
        verified = Webhook(secret).verify(each.body, each.headers)
        assert (each.path, verified["game"], verified["instance"]) == (PATH, mine.game, "one")
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(each.body + b" ", each.headers)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"type": "troll"}, ["spawned"] * 2 + ["removed", "announced"]),
        ({"spawner": "wages"}, ["given"]),
        ({"tagged": ["rare", ["ore", "other"]], "spawner": "wages"}, ["given"]),
        ({"tagged": "rare", "spawner": "carts"}, []),
        ({"instance": "tw?"}, []),
    ],
)
def test_filters(mine, receiver, filters, expected):
    mine.hook(receiver, "spawned removed given announced", **filters)
    mine.start()
    mine.take("troll", 1)
    mine("POST I/events", {"name": "payday", "player": {"id": "ada"}})
    mine.wait(26 * MINUTE)
    mine.deliver()
    assert [event["kind"] for event in events(receiver)] == expected


@pytest.mark.parametrize("failure", [500, 404, 302, 307, "hang", "trickle"])
def test_a_failed_message_is_sent_again_with_its_id_and_keeps_its_place(
    mine, receiver, monkeypatch, caplog, failure
):
    mine.hook(receiver, type="troll")
    mine.start()
    receiver.answers = [204, failure]
    post = posting.post

    def post_in_a_hurry(*arguments):
        stalls = receiver.answers[:1] in (["hang"], ["trickle"])
        monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.3 if stalls else 10)
        return post(*arguments)

    monkeypatch.setattr(posting, "post", post_in_a_hurry)
    mine.deliver()
    state = mine.webhook()
    assert state["failures"] == 1 and state["failing_since"] < state["next_attempt_at"]

    mine.deliver(skip_pauses=True)
    first, failed, again = receiver.got
    assert first.id != failed.id == again.id and failed.body == again.body
    assert (mine.webhook()["failures"], mine.webhook()["waiting_since"]) == (0, None)
    told = mine(f"GET G/webhooks/{state['id']}/deliveries")["deliveries"]
    assert [each["error"] is None for each in told] == [True, False, True]
    assert "hunter2" not in f"{told}{state}{caplog.text}{mine('GET G/audit')}{mine('GET G')}"


def test_pauses_grow_and_heed_retry_after(mine, receiver):
    pauses = [delivering.pause_after(failures) for failures in (*range(1, 11), 10**6)]
    assert pauses == sorted(set(pauses)) and pauses[-1] == HOUR
    mine.hook(receiver)
    mine.start()
    receiver.usual = 429
    mine.deliver()
    mine.deliver()
    state = mine.webhook()
    with transaction(mine.backend.db) as connection:
        soon = rfc3339(delivering.now(connection) + 5 * MINUTE)
    assert len(receiver.got) == 1 and state["next_attempt_at"] > soon

    receiver.usual = 204
    message = mine(f"POST G/webhooks/{state['id']}/test")["id"]
    mine.deliver()
    assert (receiver.got[1].id, events(receiver)[1]["kind"]) == (message, "test")
    assert receiver.got[2].id == receiver.got[0].id


def test_a_courier_that_dies_loses_nothing_and_one_that_lost_its_lease_stops(mine, receiver):
    mine.hook(receiver, type="troll")
    mine.start()
    settle(mine.backend)
    [lapsed] = delivering.lease_due(mine.backend)
    assert delivering.lease_due(mine.backend) == []
    mine.deliver(skip_pauses=True)
    mine.start("two")
    settle(mine.backend)
    delivering.deliver(mine.backend, *lapsed)
    assert len(receiver.got) == 2


def test_a_message_that_is_always_refused_is_given_up_and_shown_as_missed(mine, receiver):
    mine.hook(receiver, type="troll")
    mine.start()
    receiver.answers = [413] * delivering.MOST_REFUSALS
    for _ in range(delivering.MOST_REFUSALS + 1):
        mine.deliver(skip_pauses=True)
    assert len({each.id for each in receiver.got}) == 2 and mine.webhook()["missed_at"]


@pytest.mark.parametrize(
    "pruned", ["DELETE FROM feed", "UPDATE webhook_backlog SET written_at = 1"]
)
def test_pruned_events_are_shown_as_missed(mine, receiver, pruned):
    mine.hook(receiver, type="troll")
    mine.start()
    settle(mine.backend)
    assert mine.webhook()["missed_at"] is None
    with mine.database() as connection:
        connection.execute(pruned)
    relaying.prune(mine.backend)
    mine.start("two")
    mine.deliver()
    assert mine.webhook()["missed_at"]
    assert [each.json["instance"] for each in receiver.got] == ["two", "two"]


def test_failing_is_told_once_when_it_begins(mine, receiver, monkeypatch):
    mine.hook(receiver, "failing")
    mine.start()
    monkeypatch.setattr(runs, "run_scheduled", lambda *_: 1 / 0)
    for _ in range(3):
        mine.wait(20 * MINUTE)
    for _ in range(2):
        with transaction(mine.backend.db) as connection:
            shards.put_off(connection, {mine.shard_ids()[1]: "It cannot be read"}, mine.now)
    mine.deliver()
    assert [(event.get("spawner"), event["error"]) for event in events(receiver)] == [
        ("carts", "ZeroDivisionError: division by zero"),
        (None, "It cannot be read"),
    ]


def test_loopback_is_refused_unless_listed(receiver):
    attempt = posting.post(receiver.url, {}, b"{}", [])
    assert "not public" in attempt.error and not receiver.got
    assert posting.post(receiver.url, {}, b"{}", LOOPBACK) == (204, None, 0)


def test_a_certificate_must_be_trusted_and_name_the_host(tmp_path, monkeypatch):
    certificate, tls = certify(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, tmp_path / "key")
    with receiving(tls) as receiver:
        assert "certificate" in posting.post(receiver.url, {}, b"{}", LOOPBACK).error
        monkeypatch.setattr(posting, "_tls", lambda: ssl.create_default_context(cafile=certificate))
        by_address = receiver.url.replace("localhost", "127.0.0.1")
        assert "certificate" in posting.post(by_address, {}, b"{}", LOOPBACK).error
        assert posting.post(receiver.url, {}, b"{}", LOOPBACK).status == 204
    assert len(receiver.got) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "ftp://hunter2.example/"},
        {"url": "https://ada:hunter2@chat.example/"},
        {"url": "https://chat.example:99999/hunter2"},
        {"url": "https://chat.example/hunter2\r\nX: y"},
        {"on": []},
        {"on": ["spawn"]},
        {"on": ["moved"], "type": "troll"},
        {"type": "trol"},
        {"spawner": "trols"},
        {"tagged": "rar"},
        {"instance": "eu-[1]"},
    ],
)
def test_a_mistake_is_refused_without_quoting_the_url(mine, receiver, wrong):
    answer = mine("POST G/webhooks", {"url": receiver.url, "on": ["spawned"]} | wrong, expect=422)
    assert "hunter2" not in str(answer) and mine("GET G/webhooks") == {"webhooks": []}


def test_it_is_created_once_and_deleted_only_through_its_game(mine, receiver):
    body, key = {"url": receiver.url, "on": ["spawned"]}, {"Idempotency-Key": "first"}
    first, again = (mine("POST G/webhooks", body, headers=key, expect=201) for _ in range(2))
    assert first == again and "secret" not in mine.webhook()
    other = f"{mine.game}-other"
    mine(f"PUT /games/{other}", mine.document() | {"game": other})
    mine(f"DELETE /games/{other}/webhooks/{first['id']}", expect=404)
    mine.start()
    settle(mine.backend)
    mine(f"DELETE G/webhooks/{first['id']}", expect=204)
    mine.deliver()
    assert not receiver.got
