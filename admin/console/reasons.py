"""How each reason for not spawning is labelled and coloured. The most worrying come first."""

from typing import NamedTuple

from spawnworker.engine.model.views import Code


class Reason(NamedTuple):
    label: str
    tone: str


REASONS: dict[Code, Reason] = {
    "error": Reason("Error", "bad"),
    "late": Reason("Late", "bad"),
    "missing": Reason("Missing", "bad"),
    "no_location": Reason("No location", "bad"),
    "ceiling": Reason("At the ceiling", "warn"),
    "paused": Reason("Paused", "warn"),
    "limit": Reason("At a limit", "warn"),
    "condition": Reason("Condition", "warn"),
    "respawning": Reason("Respawning", "info"),
    "scheduled": Reason("Scheduled", "good"),
    "full": Reason("Full", "good"),
    "waiting_for_event": Reason("Awaits event", "idle"),
    "finished": Reason("Finished", "idle"),
    "disabled": Reason("Disabled", "idle"),
}
