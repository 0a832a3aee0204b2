"""The JSON Schema of a game file, made from the model."""

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from spawnworker.definition.model import Game
from spawnworker.definition.values import Document

_ONE_KEY_OF = {
    "Area": ("at", "box", "polygon", "one_of"),
    "Rule": ("type", "kit", "pick"),
    "Entry": ("type", "kit", "pick", "nothing"),
}
_MAY_BE_EMPTY = ("ObjectType", "Slot", "Scene", "Place")


class _AsWritten(GenerateJsonSchema):
    """Describes what a file may hold, rather than what it is read into."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        # Any optional key may be left empty.
        written = self.get_union_of_schemas(
            [self.generate_inner(schema["schema"]), {"type": "null"}]
        )
        default = schema.get("default")
        return {**written, "default": default} if isinstance(default, str | int) else written

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"enum": [True, False, "yes", "no", "on", "off"]}

    def frozenset_schema(self, schema: core_schema.FrozenSetSchema) -> JsonSchemaValue:
        return {"type": "array", "items": self.generate_inner(schema["items_schema"])}

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        values = self.generate_inner(schema["values_schema"])
        return {"type": "object", "additionalProperties": values}


def json_schema() -> Document:
    schema = TypeAdapter(Game).json_schema(schema_generator=_AsWritten)
    for name, record in [("Game", schema), *schema["$defs"].items()]:
        if name in _ONE_KEY_OF:
            record["anyOf"] = [{"required": [key]} for key in _ONE_KEY_OF[name]]
        if name in _MAY_BE_EMPTY:
            record["type"] = ["object", "null"]
    schema["properties"]["$schema"] = {"type": "string", "description": "Where this schema is."}
    return {"$schema": _AsWritten.schema_dialect, **schema}
