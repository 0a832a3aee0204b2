"""The OpenAPI spec, made from the routes' signatures and docstrings."""

import inspect
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from pydantic.json_schema import models_json_schema
from spawnworker_admin.api import problems
from spawnworker_admin.api.examples import ANSWERS, EXAMPLES, PATH_PARTS
from spawnworker_admin.api.feed import FeedEnd
from spawnworker_admin.api.replies import JSON, YAML
from spawnworker_admin.api.routing import PATH_PART, PREFIX, REFERENCE, Route, Routes, reference

from spawnworker.definition.point_schemas import with_named_points
from spawnworker.definition.schema import json_schema
from spawnworker.operations.people import ROLES

Json = dict[str, Any]

_INTRODUCTION = (
    "Spawnworker decides what appears in a game world, where and when. A game server starts an "
    "instance, takes a snapshot, follows the feed, and reports what its players do. Times are "
    "RFC 3339 in UTC, and every failure is an RFC 9457 problem."
)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Sent again within 24 hours with the same key, the request has no second "
    "effect and gets the first answer. The same key with another request is a conflict.",
    "schema": {"type": "string", "examples": ["7f3c9b1e"]},
}
_PRECONDITIONS = [
    {
        "name": "If-Match",
        "in": "header",
        "description": "ETags as they were read, or * for any. The call fails unless one holds.",
        "schema": {"type": "string", "examples": ['"3"']},
    },
    {
        "name": "If-None-Match",
        "in": "header",
        "description": "ETags, or * for any. If one holds, a read gets 304 and a save fails.",
        "schema": {"type": "string", "examples": ["*"]},
    },
]


def describe(groups: Sequence[Routes]) -> Json:
    routes = [route for group in groups for route in group.all]
    bodies, inputs = _input_schemas(routes)
    answers, outputs = _output_schemas(routes)
    schemas = _components(_game_file_schemas(), inputs, outputs)
    paths: dict[str, Json] = {}
    for route in routes:
        path = PREFIX + PATH_PART.sub(r"{\1}", route.path)
        operation = _operation(route, bodies.get(route.name), answers.get(route.name))
        paths.setdefault(path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Spawnworker",
            "version": version("spawnworker"),
            "description": _INTRODUCTION,
        },
        "servers": [{"url": "/"}],
        "security": [{"token": []}],
        "tags": [{"name": group.tag, "description": group.description} for group in groups],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": dict(sorted(schemas.items())),
        },
    }


def _components(*sources: dict[str, Json]) -> dict[str, Json]:
    schemas: dict[str, Json] = {}
    for source in sources:
        if shared := schemas.keys() & source.keys():
            raise TypeError(f"two schemas are named {', '.join(shared)}")
        schemas |= source
    # The rule in a load is read apart from the rest, so its keys are not on the model.
    for key, field in schemas["Rule"]["properties"].items():
        if key not in ("keep", "respawn"):
            schemas["Load"]["properties"][key] = field
    schemas["Load"]["additionalProperties"] = False
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            field.pop("default", None)  # generators take a key with a default to be required
            field.pop("title", None)
    for name, example in EXAMPLES.items():
        schemas[name]["examples"] = [example]
    schemas["InstanceView"]["properties"]["origin"]["anyOf"][0] = reference("Origin")
    return with_named_points(schemas, REFERENCE.format(name=""))


def _game_file_schemas() -> dict[str, Json]:
    published = msgspec.json.encode(json_schema()).decode()
    game = msgspec.json.decode(published.replace("#/$defs/", REFERENCE.format(name="")))
    del game["$schema"]
    return {**game.pop("$defs"), "Game": game}


def _input_schemas(routes: list[Route]) -> tuple[dict[str, Json], dict[str, Json]]:
    """The body of each route that has one, and the named schemas of those that are not files."""
    bodies = {r.name: r.takes or r.types["body"].__name__ for r in routes if "body" in r.parameters}
    _, named = models_json_schema(
        [(r.types["body"], "validation") for r in routes if r.name in bodies and not r.takes],
        ref_template=REFERENCE.format(name="{model}"),
    )
    del named["$defs"]["Area"]  # a blocked area is the game file's
    return {route: reference(name) for route, name in bodies.items()}, named["$defs"]


def _output_schemas(routes: list[Route]) -> tuple[dict[str, Json], dict[str, Json]]:
    kinds = {route.name: route.answers or route.types["return"] for route in routes}
    kinds = {name: kind for name, kind in kinds.items() if kind is not type(None)}
    answers, schemas = msgspec.json.schema_components(
        [*kinds.values(), problems.Problem, FeedEnd], ref_template=REFERENCE
    )
    return dict(zip(kinds, answers, strict=False)), schemas


def _operation(route: Route, body: Json | None, answer: Json | None) -> Json:
    summary, _, details = (inspect.getdoc(route.view) or "").partition("\n\n")
    needs = f"Needs the role `{route.role}` or a higher one."
    operation: Json = {
        "operationId": re.sub("_(.)", lambda match: match[1].upper(), route.name),
        "tags": [route.tag],
        "summary": summary.removesuffix("."),
        "description": " ".join(f"{details} {needs}".split()),
        "x-role": route.role,
        "parameters": list(_parameters(route)),
        "responses": {str(status): each for status, each in sorted(_responses(route, answer))},
    }
    if body is not None:
        is_file = route.types["body"] is bytes
        content = {JSON: {"schema": body}} | ({YAML: {"schema": body}} if is_file else {})
        required = is_file or any(
            f.is_required() for f in route.types["body"].model_fields.values()
        )
        operation["requestBody"] = {"required": required, "content": content}
    return operation


def _parameters(route: Route) -> Iterator[Json]:
    address = route.address.model_json_schema()
    for name, schema in address.get("properties", {}).items():
        description = schema.pop("description", "")
        del schema["title"]
        if "anyOf" in schema:  # "or null" is said by leaving it out
            schema = schema["anyOf"][0]
        if isinstance(schema["type"], list):  # in a URL, a number is text too
            schema["type"] = "string"
        if name in route.in_path:
            description, example = PATH_PARTS[name]
            schema["examples"] = [example]
        yield {
            "name": name,
            "in": "path" if name in route.in_path else "query",
            "required": name in address.get("required", ()),
            "description": description,
            "schema": schema,
        }
    if _takes_key(route):
        yield _IDEMPOTENCY_KEY
    if "if_match" in route.parameters or 304 in route.statuses:
        yield from _PRECONDITIONS


def _takes_key(route: Route) -> bool:
    return route.method == "POST" and "call" in route.parameters


def _responses(route: Route, answer: Json | None) -> Iterator[tuple[int, Json]]:
    if answer is None:
        yield 204, {"description": "Done."}
    else:
        own = {"example": ANSWERS[route.name]} if route.name in ANSWERS else {}
        content = {JSON: {"schema": answer, **own}}
        if "format" in route.in_query:
            content[YAML] = {"schema": answer}
        for status, meaning in ({200: "Done."} | dict(route.statuses)).items():
            if meaning is not None:
                yield status, {"description": meaning, "content": content}
    if 304 in route.statuses:
        yield 304, {"description": "It is still at a revision that If-None-Match names."}
    applies = {
        403: route.role != ROLES[0] or bool(route.in_path),
        404: bool(route.in_path),
        409: _takes_key(route),
        412: "if_match" in route.parameters,
        413: "body" in route.parameters,
    }
    failures = {401, 422, 429, 503, *(status for status, does in applies.items() if does)}
    problem = {problems.MEDIA_TYPE: {"schema": reference("Problem")}}
    for status in failures | {status for status in route.statuses if status >= 400}:
        response: Json = {"description": problems.MEANINGS[status][1], "content": problem}
        if status in (429, 503):
            seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
            response["headers"] = {"Retry-After": seconds}
        yield status, response
