"""The manual's page on the API says what the API does."""

import json
import re
from pathlib import Path

from spawnworker_admin.api import ROUTES, problems
from spawnworker_admin.api.routing import reference

from tests.admin.api.harbour import short_line, validator

PAGE = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
EXAMPLES = {
    name: json.loads(text)
    for name, text in re.findall(r"<!-- (\w+) -->\n```json\n(.*?)```", PAGE, re.DOTALL)
}


def test_it_lists_every_call_with_its_role():
    listed = re.findall(r"^\| `([A-Z]+ \S+)` \| (\w+) \|", PAGE, re.MULTILINE)
    assert {re.sub(r"\b(NAME|ID|N)\b", "x", line): role for line, role in listed} == {
        short_line(route): route.role for route in ROUTES
    }


def test_it_lists_every_failure():
    listed = re.findall(r"^\| (\d+) \| `(\w+)` \|", PAGE, re.MULTILINE)
    assert listed == [(str(status), code) for status, (code, _) in problems.MEANINGS.items()]


def test_its_examples_fit_the_spec():
    assert len(EXAMPLES) == PAGE.count("```json")
    for name, example in EXAMPLES.items():
        validator(reference(name)).validate(example)


def test_its_problem_is_a_real_one(api):
    assert api("POST I/reports", {"remove": []}, expect=422) == EXAMPLES["Problem"]
