"""Answers go out as operations made them: they are encoded once, and not checked again."""

import msgspec
from flask import Response

JSON = "application/json"
YAML = "application/yaml"

_encode = msgspec.json.Encoder().encode


def as_bytes(answer: object) -> bytes:
    return answer if isinstance(answer, bytes) else _encode(answer)


def as_json(answer: object, status: int = 200) -> Response:
    return Response(as_bytes(answer), status, content_type=JSON)


def as_response(answer: object) -> Response:
    if answer is None:
        response = Response(status=204)
        del response.headers["Content-Type"]
        return response
    return answer if isinstance(answer, Response) else as_json(answer)
