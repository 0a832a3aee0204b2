"""Who may do what: users of the console, their sign-ins, and API tokens."""

from spawnworker.operations.people.actors import COMMAND_LINE, ROLES, Actor, Role
from spawnworker.operations.people.sessions import (
    TooManyAttempts,
    authenticate_session,
    check_password,
    one_time_link,
    sign_in,
    sign_in_by_link,
    sign_out,
)
from spawnworker.operations.people.tokens import (
    REMEMBERED_SECONDS,
    Token,
    authenticate_token,
    create_token,
    list_tokens,
    revoke_token,
)
from spawnworker.operations.people.users import (
    User,
    create_user,
    delete_user,
    ensure_user,
    has_password,
    list_users,
    set_password,
    set_role,
)

__all__ = [
    "COMMAND_LINE",
    "REMEMBERED_SECONDS",
    "ROLES",
    "Actor",
    "Role",
    "Token",
    "TooManyAttempts",
    "User",
    "authenticate_session",
    "authenticate_token",
    "check_password",
    "create_token",
    "create_user",
    "delete_user",
    "ensure_user",
    "has_password",
    "list_tokens",
    "list_users",
    "one_time_link",
    "revoke_token",
    "set_password",
    "set_role",
    "sign_in",
    "sign_in_by_link",
    "sign_out",
]
