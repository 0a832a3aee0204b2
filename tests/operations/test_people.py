"""Users, sign-ins and tokens."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import select, update

from spawnworker.errors import Conflict, Invalid, NotFound
from spawnworker.operations import games, people
from spawnworker.operations.people import Actor, TooManyAttempts, sessions, users
from spawnworker.store import people as tables
from spawnworker.store.audit import audit
from spawnworker.store.database import transaction

PASSWORD = "correct horse battery"


@pytest.fixture
def ada(backend, game_name):
    return people.create_user(backend, f"ada-{game_name}", "designer", PASSWORD)


@pytest.fixture
def quick_hashes(monkeypatch):
    quick = partial(users.generate_password_hash, method="pbkdf2:sha256:1")
    monkeypatch.setattr(users, "generate_password_hash", quick)


def let_expire(backend, table, *which):
    with transaction(backend.db) as connection:
        connection.execute(update(table).where(*which).values(expires_at=0))


def test_a_new_database_lets_nobody_in(own_backend):
    assert (people.list_users(own_backend), people.list_tokens(own_backend)) == ([], [])
    people.ensure_user(own_backend, "admin", "admin")
    assert people.sign_in(own_backend, "admin", "", "here") is None
    assert people.sign_in(own_backend, "admin", PASSWORD, "here") is None


def test_no_secret_is_stored(backend, ada):
    secrets = [
        PASSWORD,
        people.sign_in(backend, ada, PASSWORD, ada),
        people.one_time_link(backend, ada).rpartition("/")[2],
        people.create_token(backend, ada, "viewer"),
    ]
    with transaction(backend.db) as connection:
        kept = (tables.users, tables.passes, tables.tokens, audit)
        stored = repr([connection.execute(select(table)).all() for table in kept])
    assert ada in stored
    assert [secret for secret in secrets if secret in stored] == []


def test_names_and_passwords_are_the_same_from_any_keyboard(backend, game_name, quick_hashes):
    name = people.create_user(backend, f" Zoé-{game_name} ", "viewer", "mot de passé")
    session = people.sign_in(backend, f"ZOE\u0301-{game_name}", "mot de passe\u0301", name)
    assert people.authenticate_session(backend, session) == Actor(name, "viewer")
    with pytest.raises(Conflict):
        people.create_user(backend, name.upper(), "admin")


@pytest.mark.parametrize("name", ["", "command line", "token local", "a/b", "a\0", "x" * 101])
def test_a_user_cannot_pass_for_something_else(backend, name):
    with pytest.raises(Invalid):
        people.create_user(backend, name, "viewer")


def test_guesses_sent_at_once_are_all_counted(backend, quick_hashes, ada):
    def guess(number):
        try:
            return people.sign_in(backend, ada, f"wrong guess {number}", f"{ada} {number}")
        except TooManyAttempts:
            return "refused"

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(guess, range(25)))
    assert answers.count(None) == sessions.MOST_FAILURES_PER_NAME
    with pytest.raises(TooManyAttempts):
        people.sign_in(backend, ada, PASSWORD, ada)

    let_expire(backend, tables.sign_in_attempts)
    assert people.sign_in(backend, ada, PASSWORD, ada)


def test_an_address_is_limited_over_all_names_and_successes_are_free(
    backend, quick_hashes, ada, monkeypatch
):
    monkeypatch.setattr(sessions, "MOST_FAILURES_PER_ADDRESS", 2)
    assert all(people.sign_in(backend, ada, PASSWORD, ada) for _ in range(12))
    for name in ("nobody", "no-one"):
        assert people.sign_in(backend, name, PASSWORD, ada) is None
    with pytest.raises(TooManyAttempts):
        people.sign_in(backend, ada, PASSWORD, ada)
    assert people.sign_in(backend, ada, PASSWORD, f"{ada} elsewhere")


def test_links_and_sessions_expire_and_do_not_stand_in_for_each_other(backend, quick_hashes, ada):
    session = people.sign_in(backend, ada, PASSWORD, ada)
    code = people.one_time_link(backend, ada).rpartition("/")[2]
    assert people.authenticate_session(backend, code) is None
    assert people.sign_in_by_link(backend, session) is None

    let_expire(backend, tables.passes, tables.passes.c.user_name == ada)
    assert people.authenticate_session(backend, session) is None
    assert people.sign_in_by_link(backend, code) is None


def test_an_admin_cannot_lock_themselves_out(backend, quick_hashes, ada):
    with pytest.raises(Conflict):
        people.set_role(backend, ada.upper(), "viewer", Actor(ada, "admin"))
    with pytest.raises(Conflict):
        people.delete_user(backend, ada, Actor(ada, "admin"))


def test_a_token_has_its_scope_until_it_is_revoked(backend, game_name):
    text = people.create_token(backend, game_name, "game_master", game_name)
    actor = people.authenticate_token(backend, text)
    assert (actor.sees(game_name), actor.sees("another")) == (True, False)
    assert (actor.may("game_master"), actor.may("designer")) == (True, False)

    [token] = (each for each in people.list_tokens(backend) if each.name == game_name)
    people.revoke_token(backend, token.id)
    assert people.authenticate_token(backend, text) is None
    with pytest.raises(NotFound):
        people.revoke_token(backend, token.id)


def test_every_change_is_audited(own_backend, quick_hashes):
    backend, by = own_backend, Actor("grace", "admin")
    people.create_user(backend, "ada", "viewer", by=by)
    people.set_role(backend, "ada", "designer", by)
    people.set_password(backend, "ada", PASSWORD, by)
    people.one_time_link(backend, "ada", by)
    people.sign_in(backend, "ada", PASSWORD, "here")
    people.delete_user(backend, "ada", by)
    people.create_token(backend, "eu", "viewer", by=by)
    people.revoke_token(backend, 1, by)
    assert [f"{e.actor} {e.action} {e.subject}" for e in reversed(games.audit(backend, None))] == [
        "grace create user ada",
        "grace set role ada",
        "grace set password ada",
        "grace create link ada",
        "ada sign in ada",
        "grace delete user ada",
        "grace create token eu",
        "grace revoke token eu",
    ]


def test_a_password_that_is_replaced_while_it_is_checked_opens_no_session(own_backend, monkeypatch):
    people.create_user(own_backend, "ada", "admin", "the stolen password")
    check = sessions.check_password_hash

    def check_during_a_reset(*arguments):
        people.set_password(own_backend, "ada", "the replacement")
        return check(*arguments)

    monkeypatch.setattr(sessions, "check_password_hash", check_during_a_reset)
    assert people.sign_in(own_backend, "ada", "the stolen password", "address") is None
