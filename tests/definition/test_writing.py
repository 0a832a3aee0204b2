import json

import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spawnworker.definition import read_document, write_yaml

TEXT = (
    st.text() | st.text("a1e0x.:#-, '\n") | st.sampled_from(["no", "null", "<<", "type", "rules"])
)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.dictionaries(TEXT, DATA, max_size=4))
@example({"k" * 2000: {"é" * 600: ["long " * 50, [[1.5e300] * 30]]}, "rules": [{"\x01" * 300: 1}]})
@example({"type": 1e22, "keep": 10**25, "name": "\x85\u2028\ufeff😀", "0123": "0123", "7": "7"})
def test_what_is_written_reads_back(document):
    again = read_document(write_yaml(document).encode(), "game")
    assert json.dumps(again) == json.dumps(document)


def test_short_rules_take_one_line():
    text = """\
game: g
spawners:
  7:
    scene: park
    when: {every: 5m}
    rules:
      - {type: coin, count: 2-4, where: {at: [1, -2.5]}}
      - type: chest
        contains:
          - {type: coin}
"""
    assert write_yaml(read_document(text.encode(), "game")) == text


def test_text_stays_text_for_readers_of_yaml_1_1():
    document = {"a": ["no", "On", "12:30", "2027-10-24", "1_000", "0b11", "08:00-20:00"]}
    assert yaml.safe_load(write_yaml(document)) == document
