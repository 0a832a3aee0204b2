"""`webhook`: where a game's events are sent."""

import sys
import time

import click

from spawnworker.cli.output import Coloured, json_option, note, print_json, print_table, say
from spawnworker.cli.remote.connection import RemoteGame, on_game
from spawnworker.cli.remote.wording import local_time
from spawnworker.client.data import Json

TEST_SECONDS = 45  # an attempt that is under way, and then the test's own

id_argument = click.argument("webhook_id", metavar="ID", type=click.IntRange(1))


@click.group()
def webhook() -> None:
    """Have events posted to a program or a chat. This takes the role admin.

    \b
    Examples:
      spawnworker webhook create my-game --on spawned --type boss --format discord < url.txt
      spawnworker webhook test my-game 1
      spawnworker webhook deliveries my-game 1
    """


@webhook.command("create")
@on_game
@click.argument("url", required=False)
@click.option(
    "--on",
    multiple=True,
    required=True,
    metavar="KIND",
    help="A kind of feed event, or failing. Repeat it, or use commas.",
)
@click.option(
    "--format", type=click.Choice(["json", "discord", "slack"]), default="json", show_default=True
)
@click.option("--spawner", help="Only this spawner.")
@click.option("--type", help="Only this type of object.")
@click.option(
    "--tagged",
    multiple=True,
    metavar="TAG",
    help="Only types with this tag; a,b means either. Repeat it for all of several.",
)
@click.option("--instance", metavar="PATTERN", help="Only these instances, such as 'eu-*'.")
@json_option
def create_webhook(
    game: RemoteGame,
    url: str | None,
    on: tuple[str, ...],
    format: str,
    tagged: tuple[str, ...],
    as_json: bool,
    **filters: str | None,
) -> None:
    """Create a webhook, and print the secret that signs its messages.

    Without URL, it is read from standard input, which keeps it out of the shell's history.
    """
    if url is None:
        stdin = sys.stdin
        url = click.prompt("URL", hide_input=True, err=True) if stdin.isatty() else stdin.readline()
    tags = [either.split(",") for either in tagged] or None
    made = game.create_webhook(url, ",".join(on).split(","), format=format, tagged=tags, **filters)
    if as_json:
        print_json(made)
    else:
        say(made["secret"])
        note(f"Created webhook {made['id']}. Keep its secret safe: it cannot be shown again.")


@webhook.command("list")
@on_game
@json_option
def list_webhooks(game: RemoteGame, as_json: bool) -> None:
    """List the webhooks, and say which are failing or have missed events."""
    found = game.webhooks()
    if as_json:
        print_json({"webhooks": found})
        return
    rows = [
        (w["id"], w["host"], w["format"], ",".join(w["on"]), _only(w), _state(w)) for w in found
    ]
    print_table(("id", "host", "format", "on", "only", "state"), rows)


def _only(hook: Json) -> str | None:
    parts = [f"{key} {hook[key]}" for key in ("spawner", "type", "instance") if hook[key]]
    parts += [f"tagged {' or '.join(either)}" for either in hook["tagged"] or ()]
    return ", ".join(parts) or None


def _state(hook: Json) -> Coloured:
    troubles = [
        f"{text} {local_time(hook[key])}"
        for key, text in (("failing_since", "failing since"), ("missed_at", "missed events up to"))
        if hook[key]
    ]
    return Coloured("; ".join(troubles) or "ok", "red" if troubles else "green")


@webhook.command()
@on_game
@id_argument
@json_option
def deliveries(game: RemoteGame, webhook_id: int, as_json: bool) -> None:
    """List a webhook's latest attempts, newest first."""
    found = game.deliveries(webhook_id)
    if as_json:
        print_json({"deliveries": found})
        return
    rows = (
        (local_time(d["time"]), d["id"], d["kind"], d["instance"], d["error"] or "delivered")
        for d in found
    )
    print_table(("time", "message", "kind", "instance", "outcome"), rows)


@webhook.command("test")
@on_game
@id_argument
def send_test(game: RemoteGame, webhook_id: int) -> None:
    """Send a test message, and wait for the outcome."""
    message, deadline = game.test_webhook(webhook_id), time.monotonic() + TEST_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.3)
        for delivery in game.deliveries(webhook_id):
            if delivery["id"] == message:
                if delivery["error"]:
                    raise click.ClickException(delivery["error"])
                say(f"Delivered. It answered {delivery['status']}.")
                return
    raise click.ClickException("The test is still waiting to be sent. Is a worker running?")


@webhook.command("delete")
@on_game
@id_argument
def delete_webhook(game: RemoteGame, webhook_id: int) -> None:
    """Delete a webhook, and what it has yet to send."""
    game.delete_webhook(webhook_id)
    say(f"Deleted webhook {webhook_id}.")
