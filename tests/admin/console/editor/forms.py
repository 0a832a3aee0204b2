"""The editor's form, filled in and sent as a browser would, without one."""

import msgspec
from flask import g, render_template
from lxml import html
from spawnworker_admin.console.editor.edit import Edit
from spawnworker_admin.console.editor.sheet import Blank, Button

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


def post(edit, do="", **typed):
    """The edit after a button is pressed, with nothing but `typed` changed."""
    form = {"state": state_of(edit), "name": edit.name, "do": do}
    return Edit.posted(edit.revision, edit.original, form | typed)


def post_page(app, edit, do):
    """The same, but with every field read from the HTML."""
    with app.test_request_context():
        g.actor = Actor("ada", "designer")
        page = render_template("editor/form.html", edit=edit, state=state_of(edit), areas={})
    # As HTML's parser and a form's encoding treat line ends.
    form = html.fromstring(page.replace("\r\n", "\n").replace("\r", "\n"))
    values = {}
    for field in form.inputs:
        value = field.value or ""
        if field.tag == "textarea":
            value = value.removeprefix("\n").replace("\n", "\r\n")
        values[field.name] = value.replace("\n", "") if field.tag == "input" else value
    return Edit.posted(edit.revision, edit.original, values | {"do": do})
