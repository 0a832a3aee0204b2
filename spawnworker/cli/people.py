"""`token` and `user`. They go straight to the database, so that the first of each can be made."""

import os
import sys
from dataclasses import asdict

import click

from spawnworker.cli.output import json_option, note, print_json, print_table, say
from spawnworker.definition.calendar import rfc3339
from spawnworker.operations import people
from spawnworker.operations.backend import Backend
from spawnworker.settings import PREFIX, load_settings

ROLE = click.Choice(people.USER_ROLES)


def _backend() -> Backend:
    return Backend(load_settings())


@click.group()
def token() -> None:
    """Create, list and revoke API tokens.

    \b
    Examples:
      spawnworker token create eu-servers --game my-game --instances 'eu-*'
      spawnworker token create deploys --role designer --all-games
      spawnworker token revoke 2
    """


@token.command("create")
@click.argument("name")
@click.option("--role", type=click.Choice(people.ROLES), default="game_server", show_default=True)
@click.option("--game", help="The one game that it may reach.")
@click.option("--all-games", is_flag=True, help="Let it reach every game, also later ones.")
@click.option("--instances", metavar="PATTERN", help="Only these instances, such as 'eu-*'.")
def create_token(
    name: str, role: people.Role, game: str | None, all_games: bool, instances: str | None
) -> None:
    """Print a new token. NAME is what the audit log calls it."""
    if all_games == (game is not None):
        raise click.UsageError("Give either --game NAME or --all-games.")
    say(people.create_token(_backend(), name, role, game, instances=instances))
    note("Keep it safe: it cannot be shown again.")


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    found = people.list_tokens(_backend())
    _print_records(
        ["id", "name", "role", "game", "instances", "created_by", "created_at", "revoked_at"],
        [asdict(each) for each in found],
        as_json,
    )


@token.command("revoke")
@click.argument("token_id", metavar="ID", type=int)
def revoke_token(token_id: int) -> None:
    """Make a token stop working, at once."""
    say(f"Revoked token {token_id}, {people.revoke_token(_backend(), token_id)}.")


@click.group()
def user() -> None:
    """Manage who can sign in to the console.

    \b
    Examples:
      spawnworker user create ada --role admin
      spawnworker user link ada
      spawnworker user password ada < password.txt
    """


@user.command("create")
@click.argument("name")
@click.option("--role", type=ROLE, default="viewer", show_default=True)
@click.option("--password", "ask", is_flag=True, help="Ask for a password instead.")
def create_user(name: str, role: people.Role, ask: bool) -> None:
    """Add a user, and print a link that signs them in once."""
    backend = _backend()
    name = people.create_user(backend, name, role, _read_password() if ask else None)
    note(f"Created the user {name}.")
    if not ask:
        _print_link(backend, name)


@user.command("list")
@json_option
def list_users(as_json: bool) -> None:
    """List the users."""
    found = people.list_users(_backend())
    _print_records(
        ["name", "role", "has_password", "created_at"], [asdict(each) for each in found], as_json
    )


@user.command()
@click.argument("name")
def link(name: str) -> None:
    """Print a link that signs a user in once. It ends any earlier one."""
    _print_link(_backend(), name)


@user.command()
@click.argument("name")
def password(name: str) -> None:
    """Set a password, typed or piped in, and sign the user out everywhere."""
    people.set_password(_backend(), name, _read_password())
    say("Set the password.")


@user.command("role")
@click.argument("name")
@click.argument("role", type=ROLE)
def set_role(name: str, role: people.Role) -> None:
    """Change a user's role."""
    people.set_role(_backend(), name, role)
    say(f"{name} now has the role {role}.")


@user.command("delete")
@click.argument("name")
def delete_user(name: str) -> None:
    """Delete a user. The tokens that they made go on working."""
    people.delete_user(_backend(), name)
    say(f"Deleted the user {name}.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.buffer.readline().decode("utf-8-sig", "surrogateescape").rstrip("\r\n")


def _print_link(backend: Backend, name: str) -> None:
    address = backend.settings.public_url or os.environ.get(f"{PREFIX}URL")
    say((address or "").rstrip("/") + people.one_time_link(backend, name))
    note("It works once, within a day." + ("" if address else " Put the console's address first."))


def _print_records(keys: list[str], records: list[dict[str, object]], as_json: bool) -> None:
    def spell(key: str, value: object) -> object:
        return rfc3339(value) if key.endswith("_at") and isinstance(value, int) else value

    rows = [[spell(key, record[key]) for key in keys] for record in records]
    if as_json:
        print_json([dict(zip(keys, row, strict=True)) for row in rows])
    else:
        print_table([key.replace("_", " ") for key in keys], rows)
