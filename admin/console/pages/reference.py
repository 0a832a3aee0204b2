"""The OpenAPI spec, as a page."""

from flask import Blueprint, render_template
from spawnworker_admin.api import specification
from spawnworker_admin.console.access import needs

blueprint = Blueprint("reference", __name__)


@blueprint.get("/reference")
@needs("viewer")
def api() -> str:
    spec = specification()
    calls = [
        operation | {"method": method.upper(), "path": path}
        for path, operations in spec["paths"].items()
        for method, operation in operations.items()
    ]
    return render_template("reference.html", spec=spec, calls=calls)
