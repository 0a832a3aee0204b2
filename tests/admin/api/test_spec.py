"""The OpenAPI spec is sound, its examples play, and requests made up from it never fail."""

import os
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks
from spawnworker_admin.api import specification
from spawnworker_admin.api.examples import EXAMPLES, PATH_PARTS

from tests.admin.api.harbour import Api, validator

SPEC = specification()
SCHEMAS = SPEC["components"]["schemas"]
CALLS = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, operations in SPEC["paths"].items()
    for method, operation in operations.items()
}
PARTS = {name: example for name, (_, example) in PATH_PARTS.items()}
# Requests made up for each call. Raise it for a long run.
REQUESTS = int(os.environ.get("FUZZED_REQUESTS", 4))


def example_in(message):
    schema = next(iter(message["content"].values()))["schema"]
    return SCHEMAS[schema["$ref"].rpartition("/")[2]]["examples"][0]


@pytest.fixture
def orchard(app):
    """The examples' game, as they find it."""
    api = Api(app, PARTS["game"])
    instance = f"G/instances/{PARTS['instance']}"
    api("PUT G?force&prune", EXAMPLES["Game"])
    api.send(f"DELETE {instance}")
    api(f"PUT {instance}", EXAMPLES["Start"], expect=201)
    return api


def test_the_spec_is_served_without_a_token_and_is_valid(app):
    served = app.test_client().get("/openapi.json").json
    schemathesis.openapi.from_dict(served).validate()
    assert served == SPEC


def test_every_example_fits_its_schema():
    for name, example in EXAMPLES.items():
        validator(SCHEMAS[name]).validate(example)


def test_everything_is_described_and_has_an_example():
    for name, (_, _, operation) in CALLS.items():
        assert operation["summary"] and all(p["description"] for p in operation["parameters"]), name
        messages = [operation.get("requestBody", {}), *operation["responses"].values()]
        assert all(example_in(each) for each in messages if "content" in each), name


def test_the_examples_play(orchard):
    instance = f"G/instances/{PARTS['instance']}"
    cursor = orchard(f"GET {instance}/objects")["cursor"]
    parts = PARTS | {
        "webhook": orchard("POST G/webhooks", EXAMPLES["NewWebhook"], expect=201)["id"]
    }
    first, last = ["report"], ["stopInstance", "reviveInstance", "deleteSpawner"]
    for name in dict.fromkeys([*first, *(name for name in CALLS if name not in last), *last]):
        method, path, operation = CALLS[name]
        body = example_in(operation["requestBody"]) if "requestBody" in operation else None
        query = f"?cursor={cursor}" if name == "readFeed" else ""
        line = f"{method} {path.removeprefix('/api/v1').format(**parts)}{query}"
        assert orchard.send(line, body).status_code < 300, line


@pytest.fixture(scope="module")
def schema(app):
    return schemathesis.openapi.from_wsgi("/openapi.json", app)


@pytest.mark.parametrize("name", CALLS)
def test_made_up_requests_get_documented_answers(schema, orchard, monkeypatch, name):
    monkeypatch.setattr("spawnworker.operations.feed.waiting.LONGEST_WAIT_SECONDS", 0.01)
    method, path, _ = CALLS[name]
    # Names that exist, so that the requests get past the first lookup.
    known = {part: PARTS[part] for part in re.findall(r"{(game|instance|spawner)}", path)}

    @settings(
        max_examples=REQUESTS,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        schema[path][method].as_strategy(generation_mode=GenerationMode.POSITIVE)
        | schema[path][method].as_strategy(generation_mode=GenerationMode.NEGATIVE)
    )
    def answer_is_documented(case):
        case.path_parameters.update(known)
        case.call_and_validate(
            headers={"Authorization": f"Bearer {orchard.token}"},
            checks=[
                schemathesis.checks.not_a_server_error,
                checks.status_code_conformance,
                checks.content_type_conformance,
                checks.response_schema_conformance,
            ],
        )

    answer_is_documented()


def test_every_point_is_the_one_named_shape():
    point = {"$ref": "#/components/schemas/Point"}
    fields = [each["properties"].get("at") for each in SCHEMAS.values() if "properties" in each]
    points = [field for field in fields if field and "date-time" not in str(field)]
    assert len(points) >= 7
    assert all(point.items() <= field.items() or point in field["anyOf"] for field in points)
    assert SCHEMAS["GeoPoint"]["required"] == ["lat", "lon"]
