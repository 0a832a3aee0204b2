"""What a load balancer or an orchestrator asks, with no token."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from spawnworker_admin import metrics
from spawnworker_admin.api import problems
from spawnworker_admin.context import current_backend

from spawnworker.errors import SpawnworkerError
from spawnworker.operations.upkeep.health import require_ready

blueprint = Blueprint("probes", __name__)
blueprint.register_blueprint(metrics.blueprint)


@blueprint.get("/healthz")
def alive() -> ResponseReturnValue:
    """Asks no server: restarting this process would not bring one back."""
    return {"status": "ok"}


@blueprint.get("/readyz")
def ready() -> ResponseReturnValue:
    try:
        require_ready(current_backend())
    except SpawnworkerError as error:
        problems.log.warning("Not ready: %s", error)  # it names hosts, and anyone may ask
        return problems.respond(503, "The database is not ready. The log says why.")
    return {"status": "ok"}
