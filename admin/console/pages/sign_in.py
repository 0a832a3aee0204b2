"""Signing in and out, and one's own password."""

import re

from flask import Blueprint, g, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.replies import done, go_to
from spawnworker_admin.console.templating import now
from spawnworker_admin.context import current_backend

from spawnworker.definition.times import HOUR
from spawnworker.errors import Invalid
from spawnworker.operations import people
from spawnworker.operations.people.digests import new_secret

blueprint = Blueprint("sign_in", __name__)

LINK_PROVES_FOR = HOUR


@blueprint.route("/sign-in", methods=["GET", "POST"])
@needs(None)
def by_password() -> ResponseReturnValue:
    if request.method != "POST":
        return _go_on() if g.actor else render_template("sign_in.html")
    name, password = request.form.get("name", ""), request.form.get("password", "")
    try:
        secret = people.sign_in(current_backend(), name, password, request.remote_addr or "")
    except people.TooManyAttempts as error:
        page = render_template("sign_in.html", problem=str(error))
        return page, 429, {"Retry-After": str(error.seconds)}
    if secret is None:
        return render_template("sign_in.html", problem="The name or the password is wrong."), 422
    return _begin(secret)


@blueprint.route("/sign-in/<code>", methods=["GET", "POST"])
@needs(None)
def by_link(code: str) -> ResponseReturnValue:
    """Only the page's button uses the link up, so a chat's preview of it does not."""
    backend, form, browser = current_backend(), Form(), session.get("browser")
    user = people.user_of_link(backend, code, browser)
    if user is None:
        return _link_is_spent()
    if form.accepted:
        with form.checking("password"):
            chosen = request.form.get("password", "")
            if secret := people.sign_in_by_link(backend, code, browser, new_password=chosen):
                return _begin(secret, linked_at=0 if chosen else now())
            return _link_is_spent()
    session.setdefault("browser", new_secret())
    return form.render("link.html", user=user)


def _link_is_spent() -> ResponseReturnValue:
    problem = "That link was used, was replaced by a newer one, or has expired."
    if g.actor:
        problem += f" This browser is still signed in as {g.actor.name}."
    return render_template("sign_in.html", problem=problem), 410


@blueprint.post("/sign-out")
@needs("viewer")
def sign_out() -> ResponseReturnValue:
    people.sign_out(current_backend(), session["pass"])
    _empty_session()
    return go_to(url_for(".by_password"))


@blueprint.route("/password", methods=["GET", "POST"])
@needs("viewer")
def change_password() -> ResponseReturnValue:
    backend, actor, form = current_backend(), current_actor(), Form()
    # Whoever has lost their password gets a link, and cannot be asked for the old one.
    just_linked = now() - session.get("linked_at", 0) < LINK_PROVES_FOR
    asks_current = not just_linked and people.has_password(backend, actor.name)
    if form.accepted and asks_current:
        with form.checking("current"):
            _confirm_password(actor.name, request.form.get("current", ""))
    if form.accepted:
        with form.checking("password"):
            password = request.form.get("password", "")
            people.set_password(backend, actor.name, password, actor, in_session=session["pass"])
            session.pop("linked_at", None)
            return done("Changed your password.")
    return form.render("password.html", asks_current=asks_current)


def _confirm_password(name: str, password: str) -> None:
    try:
        right = people.check_password(current_backend(), name, password, request.remote_addr or "")
    except people.TooManyAttempts as error:
        raise Invalid(str(error)) from None
    if not right:
        raise Invalid("That is not your current password.")


def _begin(secret: str, linked_at: int = 0) -> ResponseReturnValue:
    if earlier := session.get("pass"):
        people.sign_out(current_backend(), earlier)
    _empty_session()
    session.update({"pass": secret, "linked_at": linked_at})
    session.permanent = True
    return _go_on()


def _empty_session() -> None:
    """Keeps the token that the forms in the browser's other tabs carry."""
    for key in session.keys() - {"csrf_token"}:
        del session[key]


def _go_on() -> ResponseReturnValue:
    """To the page that was asked for, if it is one of ours."""
    target = request.args.get("next", "")
    is_ours = target.isprintable() and re.fullmatch(r"/[^/\\].*", target)
    return go_to(target if is_ours else url_for("console.fleet.games"))
