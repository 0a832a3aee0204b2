"""The ways to answer that the console's script understands."""

import json

from flask import redirect, request
from werkzeug import Response

LONGEST_TOAST = 300  # it travels in a header, which proxies keep small


def from_htmx() -> bool:
    return "HX-Request" in request.headers


def done(message: str, tone: str = "good") -> Response:
    """Closes the dialog, shows a toast and refreshes the live region."""
    event = {"done": {"value": message[:LONGEST_TOAST], "tone": tone, "target": "body"}}
    return Response(status=204, headers={"HX-Trigger": json.dumps(event)})


def failed(message: str, status: int) -> Response:
    """Shows the message in the open dialog or as a toast, and leaves the page as it is."""
    return Response(message, status, {"HX-Reswap": "none"}, mimetype="text/plain")


def go_to(url: str) -> Response:
    if from_htmx():
        return Response(status=204, headers={"HX-Redirect": url})
    return redirect(url, 303)
