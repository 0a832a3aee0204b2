"""A game's webhooks, and their latest deliveries."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.once import form_key
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend

from spawnworker.operations import games
from spawnworker.operations.running.write_instance import Call
from spawnworker.operations.webhooks import managing
from spawnworker.operations.webhooks.managing import NewWebhook
from spawnworker.operations.webhooks.wanted import KINDS

blueprint = Blueprint("webhooks", __name__, url_prefix="/games/<game>/webhooks")


@blueprint.get("")
@needs("admin")
def show(game: str) -> str:
    backend = current_backend()
    found = [
        (webhook, managing.recent_deliveries(backend, game, webhook.id))
        for webhook in managing.list_webhooks(backend, game)
    ]
    return render_template("webhooks/game.html", game=game, webhooks=found)


@blueprint.route("/new", methods=["GET", "POST"])
@needs("admin")
def new(game: str) -> ResponseReturnValue:
    form, on = Form(), request.form.getlist("on")
    if form.accepted and not on:
        form.errors["on"] = "Choose at least one kind of event."
    _, revision = games.current(current_backend(), game)
    form.one_of("spawner", revision.named)
    form.one_of("type", revision.game.world.types)
    if form.accepted:
        with form.checking():
            tags = [either.split(",") for either in form.text("tagged").replace(", ", ",").split()]
            fields = form.filled("format", "spawner", "type", "instance")
            fields |= {"url": form.text("url"), "on": on, "tagged": tags or None}
            made = managing.create(current_backend(), game, NewWebhook(**fields), _call())
            page = render_template(
                "people/secret.html",
                title=f"The secret of webhook {made.id}",
                text="A program checks signatures with it; a chat needs none. "
                "Copy it now: it cannot be shown again.",
                secret=made.secret,
            )
            return page, {"HX-Trigger": "refresh"}
    return form.render("webhooks/new.html", kinds=KINDS, on=on if form.errors else ["spawned"])


@blueprint.post("/<int:number>/test")
@needs("admin")
def send_test(game: str, number: int) -> ResponseReturnValue:
    managing.send_test(current_backend(), game, number, _call())
    return done("Queued a test. Its outcome appears among the deliveries.")


@blueprint.route("/<int:number>/delete", methods=["GET", "POST"])
@needs("admin")
def delete(game: str, number: int) -> ResponseReturnValue:
    if request.method == "POST":
        managing.delete(current_backend(), game, number, current_actor().name)
        return done(f"Deleted webhook {number}.")
    return render_template(
        "confirm.html",
        title=f"Delete webhook {number}?",
        text="What it has yet to send is dropped. This cannot be undone.",
        submit="Delete webhook",
    )


def _call() -> Call:
    return Call(current_actor().name, form_key())
