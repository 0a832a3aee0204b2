"""What needs no connection: which addresses are refused, and how chat messages read."""

import json
import re
from ipaddress import ip_network

import pytest

from spawnworker.definition.parsing import parse_world
from spawnworker.engine.model.events import Removed
from spawnworker.operations.webhooks.addresses import is_allowed
from spawnworker.operations.webhooks.messages import body_of
from spawnworker.operations.webhooks.wanted import Failing

TIME = "2027-01-04T08:00:00.000Z"
NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16
    169.254.169.254 172.16.0.1 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0
    fec0::1 ff0e::1
"""


def test_only_public_addresses_are_allowed():
    assert [address for address in NOT_PUBLIC.split() if is_allowed(address)] == []
    public = ["1.1.1.1", "172.32.0.1", "2606:4700::1", "::ffff:1.1.1.1", "64:ff9b::1.1.1.1"]
    assert all(map(is_allowed, public))


def test_a_listed_network_opens_only_itself():
    listed = [ip_network("10.0.0.0/24"), ip_network("fc00::/64")]
    allowed = [address for address in NOT_PUBLIC.split() if is_allowed(address, listed)]
    assert allowed == ["10.0.0.1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "fc00::1"]


def messages(format, text):
    world = parse_world({"types": {"troll": {"name": text}}, "scenes": {"pit": {"name": text}}})
    events = Removed(TIME, "id", "reported", "pit", "troll", None, text), Failing(TIME, text, 0)
    return [json.loads(body_of(format, "mine", world, "eu-1", event)) for event in events]


def test_a_message_is_a_sentence():
    assert messages("slack", "Ada")[0]["text"] == "[mine / eu-1] Ada was taken by Ada in Ada."


TEXTS = ["@everyone <@1> <!channel> <https://a.example|b> [a](https://b.example) **c** `d`\n# e"]
TEXTS += [each * 900 for each in "&*\\😀"]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_names_stay_text_mention_nobody_and_fit(text):
    for message in messages("discord", text):
        assert len(message["content"].encode("utf-16-le")) <= 2 * 2_000
        assert message["allowed_mentions"] == {"parse": []}
        assert not re.search(r"[\\@<>*`\[\]#:\n]", re.sub(r"\\.", "", message["content"]))
    for message in messages("slack", text):
        shown = message["blocks"][0]["text"]
        assert shown["type"] == "plain_text" and len(shown["text"]) <= 3_000
        assert message["mrkdwn"] is False and not set("<>") & set(message["text"] + shown["text"])
