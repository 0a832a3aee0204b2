"""The blueprint that the editor's modules add their pages to, and what those share."""

from flask import Blueprint, request
from spawnworker_admin.console.editor.steps import read_posted

from spawnworker.definition.limits import MOST_FILE_BYTES

MOST_FILES = 20_000
IN_DIALOG = {"HX-Retarget": "#dialog", "HX-Reswap": "innerHTML"}

blueprint = Blueprint("editor", __name__, template_folder="templates")


@blueprint.before_app_request
def allow_large_forms() -> None:
    """It has to come before the console's check of the CSRF token, which reads the form."""
    if request.blueprint == "console.editor":
        request.max_form_memory_size, request.max_form_parts = MOST_FILE_BYTES, MOST_FILES


def opened_in_url() -> dict[str, int]:
    """Which item of each long list is in view. A viewer turns pages by links, and posts nothing."""
    return read_posted(request.args, "opened", dict[str, int], "{}")
