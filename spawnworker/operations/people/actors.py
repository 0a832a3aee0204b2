"""Roles, and what whoever acts in one may reach."""

from dataclasses import dataclass
from typing import Literal, get_args

from spawnworker.errors import NotFound, SpawnworkerError
from spawnworker.operations.patterns import matches

UserRole = Literal["viewer", "game_master", "designer", "admin"]
Role = Literal["viewer", "game_server", "game_master", "designer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that those before it may
USER_ROLES: tuple[Role, ...] = get_args(UserRole)


class Forbidden(SpawnworkerError):
    """The caller is known, and may not do this."""


@dataclass(frozen=True, slots=True)
class Actor:
    """A user or a token. The name is what the audit log shows."""

    name: str
    role: Role
    game: str | None = None
    instances: str | None = None  # a pattern
    token_id: int | None = None

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def sees(self, game: str) -> bool:
        return self.game in (None, game)

    def reaches(self, instance: str) -> bool:
        return matches(self.instances, instance)

    def require(self, role: Role, game: str | None = None, instance: str | None = None) -> None:
        """Raises unless it may act in that role there. No refusal tells what exists."""
        if not self.may(role):
            raise Forbidden(f"This needs the role {role}, and the token has {self.role}.")
        if game is not None and not self.sees(game):
            raise NotFound(f"There is no game {game!r}.")
        if instance is not None and not self.reaches(instance):
            raise Forbidden(f"This token reaches only the instances {self.instances}.")

    def require_every_instance(self) -> None:
        if self.instances is not None:
            raise Forbidden(
                f"This concerns every instance, and the token reaches only {self.instances}."
            )

    def require_to_stop(self, instance: str, started_by_token: int | None) -> None:
        if not self.may("game_master") and started_by_token != self.token_id:
            raise Forbidden(
                f"This token did not start {instance}. Stopping it needs the role game_master."
            )


# Whoever can reach the database needs no sign-in. No user can have this name: it holds a space.
COMMAND_LINE = Actor("command line", "admin")
