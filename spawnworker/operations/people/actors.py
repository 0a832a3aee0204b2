"""Roles, and whoever acts in one."""

from dataclasses import dataclass
from typing import Literal, get_args

Role = Literal["viewer", "game_master", "designer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may


@dataclass(frozen=True, slots=True)
class Actor:
    """A user or a token. The name is what the audit log shows."""

    name: str
    role: Role
    game: str | None = None

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def sees(self, game: str) -> bool:
        return self.game in (None, game)


# Whoever can reach the database needs no sign-in. No user can have this name: it holds a space.
COMMAND_LINE = Actor("command line", "admin")
