import json

import pytest
from click.testing import CliRunner

from spawnworker.cli import main
from spawnworker.operations import people


@pytest.fixture
def run(own_backend):
    settings = own_backend.settings
    environment = {
        "DATABASE_URL": settings.database_url,
        "REDIS_URL": settings.redis_url,
        "SPAWNWORKER_URL": "http://127.0.0.1:8000",
    }
    runner = CliRunner(env=environment, catch_exceptions=False)
    return lambda command, **options: runner.invoke(main, command, **options)


def test_a_token_is_created_listed_and_revoked(run, own_backend):
    token = run("token create eu --game park --role viewer").stdout.strip()
    assert people.authenticate_token(own_backend, token) == people.Actor(
        "token eu", "viewer", "park", None, 1
    )
    assert token not in run("token list").output

    run("token revoke 1")
    assert people.authenticate_token(own_backend, token) is None
    [listed] = json.loads(run("token list --json").stdout)
    assert listed["revoked_at"].endswith("Z")


def test_a_user_is_created_changed_and_deleted(run, own_backend):
    address, _, code = run("user create Ada").stdout.strip().rpartition("/")
    assert address == "http://127.0.0.1:8000/sign-in"
    assert people.sign_in_by_link(own_backend, code)

    run("user password ada", input="\ufeffsaved by Notepad\r\n")
    run("user role ada designer")
    session = people.sign_in(own_backend, "ada", "saved by Notepad", "here")
    assert people.authenticate_session(own_backend, session).role == "designer"

    run("user delete ada")
    assert people.authenticate_session(own_backend, session) is None
    assert json.loads(run("user list --json").stdout) == []


def test_mistakes_get_one_line_and_change_nothing(run, own_backend):
    for command, said in [
        ("user link nobody", "no user named nobody"),
        ("user create ada --password", "10 to 1,000 characters"),
        ("token revoke 7", "No token in force"),
        ("token create eu --game 'two words'", "not a name"),
        ("token create eu --game park --instances 'eu-[12]'", "not a pattern"),
        ("token create eu --game park --instances 'eu-*' --role designer", "whole game"),
    ]:
        result = run(command, input="short\n")
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert said in result.stderr
    assert (people.list_users(own_backend), people.list_tokens(own_backend)) == ([], [])


def test_a_token_is_a_game_servers_unless_more_is_asked_for(run, own_backend):
    for unclear in ("", "--game park --all-games"):
        assert "--all-games" in run(f"token create eu {unclear}").stderr
    run("token create eu --game park --instances 'eu-*'")
    assert "is in force" in run("token create eu --all-games").stderr
    run("token create all --all-games")
    assert [(t.name, t.role, t.game, t.instances) for t in people.list_tokens(own_backend)] == [
        ("all", "game_server", None, None),
        ("eu", "game_server", "park", "eu-*"),
    ]


@pytest.mark.parametrize("name", ["प्रिया", "தமிழ்", "น้ำ", "zoë"])
def test_a_name_may_be_in_any_script(run, name):
    assert run(f"user create {name}").exit_code == run(f"user link {name}").exit_code == 0
