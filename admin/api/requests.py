"""Reading a request into the arguments that its route asks for."""

import hashlib
import json
from typing import Any

from flask import Request
from spawnworker_admin.api.conditions import expected_by
from spawnworker_admin.api.routing import Route
from werkzeug.exceptions import RequestEntityTooLarge

from spawnworker.definition import read_document
from spawnworker.definition.parsing import parse
from spawnworker.definition.wording import show, unknown
from spawnworker.errors import Invalid, TooLarge
from spawnworker.operations.people import Actor
from spawnworker.operations.running.write_instance import Call

MOST_VALUES = 400_000  # forty for each entry of the longest report
_in_order = json.JSONEncoder(sort_keys=True).encode


def read_arguments(
    request: Request, route: Route, actor: Actor, in_path: dict[str, str]
) -> dict[str, Any]:
    arguments = dict(parse(route.address, _query(request, route) | in_path))
    document = None
    if "body" in route.parameters:
        data = _body(request, route.most_bytes)
        if route.types["body"] is bytes:
            arguments["body"] = data
        else:
            document = read_json(data)
            arguments["body"] = parse(route.types["body"], document)
    if "actor" in route.parameters:
        arguments["actor"] = actor
    if "call" in route.parameters:
        arguments["call"] = _call(request, actor, in_path.get("instance"), document)
    if "if_match" in route.parameters:
        arguments["if_match"] = expected_by(request)
    return arguments


def _query(request: Request, route: Route) -> dict[str, str]:
    """A misspelt `dry_run` must not be passed over. `?flag` is true, and `?scene=` is no scene."""
    values = {}
    for name, (value, *others) in request.args.lists() if request.query_string else ():
        if name not in route.in_query:
            raise Invalid(unknown("query parameter", name, route.in_query))
        if others:
            raise Invalid(f"The query parameter {show(name)} is given twice.")
        if value or route.parameters[name].default is False:
            values[name] = value or "true"
    return values


def _body(request: Request, most_bytes: int) -> bytes:
    # One more, since Werkzeug cuts a chunked body off at its limit without a word.
    request.max_content_length = most_bytes + 1
    try:
        if len(data := request.get_data(cache=False)) <= most_bytes:
            return data
    except RequestEntityTooLarge:
        pass
    raise TooLarge(f"The body of this call is at most {most_bytes >> 20} MB.")


def read_json(data: bytes) -> object:
    # Before anything is built of it: each value that is wrong costs hundreds of bytes to report.
    if data.count(b",") > MOST_VALUES:
        raise TooLarge(f"A body holds at most {MOST_VALUES:,} values, counted by its commas.")
    return read_document(data, "body.json") if data.strip() else {}


def _call(request: Request, actor: Actor, instance: str | None, document: object) -> Call:
    key = request.headers.get("Idempotency-Key") if request.method == "POST" else None
    query = request.args.to_dict() if request.query_string else {}
    return keyed_call(actor, instance, key, request.path, query, document)


def keyed_call(
    actor: Actor,
    instance: str | None,
    key: str | None,
    path: str,
    query: dict[str, str],
    document: object,
) -> Call:
    if not key:
        return Call(actor.name)
    # Each instance has its own keys: their servers may well number their requests alike.
    return Call(actor.name, _digest([instance, key]).hex(), _digest([path, query, document]))


def _digest(data: object) -> bytes:
    """By meaning: a retry that spaces or orders its keys differently is the same request."""
    return hashlib.sha256(_in_order(data).encode()).digest()[:16]
