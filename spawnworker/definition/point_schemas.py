"""One named schema for every point in an OpenAPI spec, so that generators make one type of it."""

import msgspec

from spawnworker.definition.values import FLAT_POINT, GEO_POINT, Document, Json

# The two forms of a point as requests have them, and as msgspec describes them in answers.
_SPELLED_OUT = [
    [FLAT_POINT, GEO_POINT],
    msgspec.json.schema(tuple[int | float, ...] | dict[str, int | float])["anyOf"],
    msgspec.json.schema(tuple[float, ...] | dict[str, float])["anyOf"],
]


def with_named_points(schemas: Document, prefix: str) -> Document:
    """The schemas, with references in place of points. `prefix` starts each reference."""
    point, flat, geo = ({"$ref": prefix + name} for name in ("Point", "FlatPoint", "GeoPoint"))

    def named(schema: Json) -> Json:
        if isinstance(schema, list):
            return list(map(named, schema))
        if not isinstance(schema, dict):
            return schema
        forms = schema.get("anyOf", [])
        if forms[:2] not in _SPELLED_OUT:
            return {key: named(value) for key, value in schema.items()}
        rest = {key: value for key, value in schema.items() if key != "anyOf"}
        return rest | ({"anyOf": [point, *forms[2:]]} if forms[2:] else point)

    return {name: named(schema) for name, schema in schemas.items()} | {
        "Point": {
            "description": "A position, in the one form that the world's coordinates call for.",
            "oneOf": [flat, geo],
        },
        "FlatPoint": {"description": "x, y and, if it has one, the height z.", **FLAT_POINT},
        "GeoPoint": {"description": "A position in a geo world.", **GEO_POINT},
    }
