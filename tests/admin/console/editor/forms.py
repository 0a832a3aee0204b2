"""The editor's form, filled in and sent as a browser would, without one."""

import json

import msgspec
from flask import g, render_template
from lxml import html
from spawnworker_admin.console.editor.edit import Edit
from spawnworker_admin.console.editor.sheet import Blank, Button

from spawnworker.definition.schema import json_schema
from spawnworker.operations.people import Actor


def parts_of(edit, kind):
    def within(line):
        yield from (*line.parts, *line.tools, *line.additions)
        for inner in line.below:
            yield from within(inner)

    return [p for section in edit.sheet.sections for p in within(section) if isinstance(p, kind)]


def blanks_of(edit):
    return parts_of(edit, Blank)


def buttons_of(edit):
    return parts_of(edit, Button)


def state_of(edit):
    return msgspec.json.encode(edit.state).decode()


def take(edit, *steps, **fields):
    """The edit after these steps, each a button's name or a blank's name and text."""
    steps = [[step] if isinstance(step, str) else step for step in steps]
    form = {"state": state_of(edit), "name": edit.name, "steps": json.dumps(steps)}
    return Edit.posted(edit.revision, edit.original, form | fields)


def post(edit, do=None, yaml=None, **typed):
    """The edit after something is typed, and then a button is pressed."""
    fields = {} if yaml is None else {"yaml": yaml}
    return take(edit, *typed.items(), *filter(None, [do]), **fields)


def post_page(app, edit, do):
    """The same, with the fields that are always sent read from the HTML."""
    with app.test_request_context():
        g.actor = Actor("ada", "designer")
        page = render_template("editor/form.html", edit=edit, state=state_of(edit), areas={})
    # As HTML's parser treats line ends.
    fields = dict(html.fromstring(page.replace("\r\n", "\n").replace("\r", "\n")).fields)
    sent = {"yaml": fields["yaml"].removeprefix("\n")} if "yaml" in fields else {}
    return take(edit, do, state=fields["state"], **sent)


def keys_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {*(value if isinstance(value, dict) else ()), *(k for v in inner for k in keys_in(v))}


def keys_under(record, apart=()):
    """Every key that the JSON Schema allows in a record or the game. Points are typed whole."""
    whole, keys = dict(json_schema()), set()
    definitions = whole.pop("$defs")
    pending, seen = [definitions.get(record, whole)], {record, *apart}
    for schema in pending:
        if isinstance(schema, list):
            pending += schema
        elif isinstance(schema, dict):
            keys |= schema.get("properties", {}).keys()
            pending += schema.values()
            if (name := str(schema.get("$ref")).rpartition("/")[2]) in definitions.keys() - seen:
                seen.add(name)
                pending.append(definitions[name])
    return keys - {"lat", "lon"}
