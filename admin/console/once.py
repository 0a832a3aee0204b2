"""A form that is sent again after a lost reply has no second effect, and gets the first reply.

`requests.js` gives each POST an `Idempotency-Key`, and repeats it until a reply has come. Replies
made by `done` and `go_to` are kept, with what was flashed. Pages are not: they may hold a secret.

A reply is kept after its effect was committed. So a view whose effect would add up if repeated
also hands `form_key()` to its operation, which commits the two together.
"""

import hashlib
from contextlib import suppress

import msgspec
from flask import Response, flash, g, request, session
from spawnworker_admin.context import current_backend

from spawnworker.errors import Unavailable
from spawnworker.operations import form_replies


class _Reply(msgspec.Struct):
    headers: dict[str, str]
    flashed: list[tuple[str, str]]


def form_key() -> str | None:
    """Stands for this sending of this form, with these values, by this user."""
    key: str | None = g.get("form_key")
    return key


def answer_repeat() -> Response | None:
    sent = request.headers.get("Idempotency-Key")
    if request.method != "POST" or not sent or g.actor is None:
        return None
    g.form_key = _digest(sent)
    return _first_reply()


def keep_reply(response: Response) -> Response:
    if (key := form_key()) is None or "is_repeat" in g:
        return response
    with suppress(Unavailable):  # what the view has to say matters more
        if response.status_code == 204:
            headers = {name: value for name, value in response.headers if name.startswith("HX-")}
            reply = _Reply(headers, session.get("_flashes", []))
            form_replies.remember(current_backend(), key, msgspec.json.encode(reply))
        else:
            # The first sending may have been under way still, and be what this one ran into.
            return _first_reply() or response
    return response


def _first_reply() -> Response | None:
    kept = form_replies.recall(current_backend(), g.form_key)
    if kept is None:
        return None
    g.is_repeat, reply = True, msgspec.json.decode(kept, type=_Reply)
    for tone, text in reply.flashed:
        flash(text, tone)
    return Response(status=204, headers={**reply.headers, "Idempotent-Replayed": "true"})


def _digest(sent: str) -> str:
    files = []
    for field, file in request.files.items(multi=True):
        files.append((field, file.filename, hashlib.sha256(file.read()).digest()))
        file.stream.seek(0)
    form = [sent, g.actor.name, request.full_path, list(request.form.items(multi=True)), files]
    return f"form:{hashlib.sha256(msgspec.msgpack.encode(form)).hexdigest()}"
