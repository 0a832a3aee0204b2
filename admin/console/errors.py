"""What a browser is shown when a request fails."""

import logging
from contextlib import suppress

from flask import g, render_template
from flask_wtf.csrf import CSRFError  # type: ignore[import-untyped]
from spawnworker_admin.api.problems import status_of
from spawnworker_admin.console.access import identify
from spawnworker_admin.console.replies import failed, from_htmx
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES

from spawnworker.errors import SpawnworkerError, Unavailable

log = logging.getLogger(__name__)


def error_page(error: SpawnworkerError | HTTPException) -> Response:
    if isinstance(error, CSRFError):
        status, text = 400, "This form is out of date. Reload the page and try again."
    elif isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or ""
    elif isinstance(error, Unavailable):
        log.warning("%s", error)  # it may name hosts and users, and anyone can try to sign in
        status, text = status_of(error), "The database is busy or out of reach. The log says why."
    else:
        status, text = status_of(error), str(error)
    if from_htmx():
        return failed(text, status)

    def page() -> Response:
        title = HTTP_STATUS_CODES[status].capitalize()
        html = render_template("error.html", title=title, text=text)
        return Response(html, status, mimetype="text/html")

    if status < 500:
        with suppress(Unavailable):
            identify()
            return page()
    g.actor = None  # the page's header would ask the database
    return page()
