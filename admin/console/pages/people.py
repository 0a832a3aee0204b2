"""Users and API tokens."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form, parser
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.operations import games, people
from spawnworker.operations.people.tokens import check_narrowing

blueprint = Blueprint("people", __name__, url_prefix="/people")

ALL_GAMES = "*"

_role, _token_role = parser(people.UserRole), parser(people.Role)


@blueprint.get("")
@needs("admin")
def everyone() -> str:
    backend = current_backend()
    return render_template(
        "people/everyone.html", users=people.list_users(backend), tokens=people.list_tokens(backend)
    )


@blueprint.route("/new-user", methods=["GET", "POST"])
@needs("admin")
def new_user() -> ResponseReturnValue:
    form = Form()
    if form.accepted:
        with form.checking("name"):
            role = _role(form.text("role"))
            name = people.create_user(
                current_backend(), form.text("name"), role, by=current_actor()
            )
            return _show_link(name)
    return form.render("people/new_user.html")


@blueprint.route("/users/<user>/role", methods=["GET", "POST"])
@needs("admin")
def change_role(user: str) -> ResponseReturnValue:
    form = Form()
    if form.accepted:
        with form.checking("role"):
            people.set_role(current_backend(), user, _role(form.text("role")), current_actor())
            return done(f"Changed the role of {user}.")
    return form.render("people/role.html", user=user)


@blueprint.post("/users/<user>/link")
@needs("admin")
def new_link(user: str) -> ResponseReturnValue:
    return _show_link(user)


@blueprint.route("/users/<user>/delete", methods=["GET", "POST"])
@needs("admin")
def delete_user(user: str) -> ResponseReturnValue:
    if request.method == "POST":
        people.delete_user(current_backend(), user, current_actor())
        return done(f"Deleted {user}.")
    return render_template(
        "confirm.html",
        title=f"Delete {user}?",
        text="They are signed out at once. The tokens that they made go on working.",
        submit="Delete user",
    )


@blueprint.route("/new-token", methods=["GET", "POST"])
@needs("admin")
def new_token() -> ResponseReturnValue:
    backend, form = current_backend(), Form()
    game, instances = form.text("game"), form.text("instances") or None
    if form.accepted:
        if not game:
            form.errors["game"] = "Choose a game, or all of them."
        with form.checking("instances"):
            role = _token_role(form.text("role"))
            if instances is not None:
                check_narrowing(role, instances)
    if form.accepted:
        with form.checking("name"):
            name, only = form.text("name"), None if game == ALL_GAMES else game
            secret = people.create_token(
                backend, name, role, only, current_actor(), instances=instances
            )
            return _show_once("Your new token", "Copy it now: it cannot be shown again.", secret)
    names = [game.name for game in games.list_games(backend)]
    return form.render("people/new_token.html", games=names, all_games=ALL_GAMES)


@blueprint.route("/tokens/<int:token_id>/revoke", methods=["GET", "POST"])
@needs("admin")
def revoke_token(token_id: int) -> ResponseReturnValue:
    if request.method == "POST":
        name = people.revoke_token(current_backend(), token_id, current_actor())
        return done(f"Revoked the token {name}.")
    token = people.token_in_force(current_backend(), token_id)
    return render_template(
        "confirm.html",
        title=f"Revoke token {token.id}, {token.name}?",
        text="Whatever uses it is refused from then on. This cannot be undone.",
        submit="Revoke token",
    )


def _show_link(user: str) -> ResponseReturnValue:
    backend = current_backend()
    address = backend.settings.public_url or request.origin or request.host_url
    return _show_once(
        f"A sign-in link for {user}",
        "It works once, within a day, and lets them choose a password. Any earlier link has ended.",
        address.rstrip("/") + people.one_time_link(backend, user, current_actor()),
    )


def _show_once(title: str, text: str, secret: str) -> ResponseReturnValue:
    page = render_template("people/secret.html", title=title, text=text, secret=secret)
    return page, {"HX-Trigger": "refresh"}
