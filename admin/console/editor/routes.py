"""The blueprint that the editor's modules add their pages to."""

from flask import Blueprint, request

from spawnworker.definition.limits import MOST_FILE_BYTES

MOST_FILES = 20_000

blueprint = Blueprint("editor", __name__, template_folder="templates")


@blueprint.before_app_request
def allow_large_forms() -> None:
    """It has to come before the console's check of the CSRF token, which reads the form."""
    if request.blueprint == "console.editor":
        request.max_form_memory_size, request.max_form_parts = MOST_FILE_BYTES, MOST_FILES
