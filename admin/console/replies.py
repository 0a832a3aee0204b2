"""The ways to answer that the console's script understands."""

import json

from flask import redirect, request
from werkzeug import Response


def from_htmx() -> bool:
    return "HX-Request" in request.headers


def done(message: str) -> Response:
    """Closes the dialog, shows a toast and refreshes the live region."""
    return Response(status=204, headers={"HX-Trigger": json.dumps({"done": message})})


def failed(message: str, status: int) -> Response:
    """Shows the message in the open dialog or as a toast, and leaves the page as it is."""
    headers = {"HX-Trigger": json.dumps({"failed": message[:500]}), "HX-Reswap": "none"}
    return Response(message, status, headers, mimetype="text/plain")


def go_to(url: str) -> Response:
    if from_htmx():
        return Response(status=204, headers={"HX-Redirect": url})
    return redirect(url, 303)
