"""An event as a webhook's body: JSON for a program, or a sentence for a chat."""

import html
import re

from spawnworker.definition.model import World
from spawnworker.engine.model.events import (
    Announced,
    Given,
    Moved,
    Removed,
    Spawned,
    Updated,
    encode,
)
from spawnworker.operations.webhooks.wanted import Failing, Format, Happening, Trial

# Escaped, a sentence of this length fits Discord's 2,000 UTF-16 units and Slack's 3,000 characters.
LONGEST_SENTENCE = 600
LONGEST_PART = 120
_NO_PREVIEWS = 4  # Discord's flag SUPPRESS_EMBEDS
_MARKDOWN = re.compile(r"[\\*_~`|<>#@:\[\]()-]")
_FATES = {"reported": "was taken", "expired": "expired", "rejected": "was rejected"}


def body_of(
    format: Format, game: str, world: World, instance: str | None, event: Happening
) -> bytes:
    if format == "json":
        return encode({"game": game, "instance": instance, "event": event})
    where = game if instance is None else f"{game} / {instance}"
    text = _cut(f"[{_cut(where)}] {_sentence(event, world)}", LONGEST_SENTENCE)
    if format == "discord":
        content = _MARKDOWN.sub(r"\\\g<0>", text)
        return encode(
            {"content": content, "allowed_mentions": {"parse": []}, "flags": _NO_PREVIEWS}
        )
    text = html.escape(text, quote=False)
    block = {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}
    plain = dict.fromkeys(["mrkdwn", "link_names", "unfurl_links", "unfurl_media"], False)
    return encode({"text": text, "blocks": [block], **plain})


def _sentence(event: Happening, world: World) -> str:
    def thing(type: str | None) -> str:
        return _cut(world.type_title(type)) if type else "An object"

    def scene(name: str | None) -> str:
        return _cut(world.scene_title(name or ""))

    match event:
        case Spawned(object=view):
            place = f", at {_cut(view.place)}" if view.place else ""
            return f"{thing(view.type)} spawned in {scene(view.scene)}{place}."
        case Removed():
            by = f" by {_cut(event.by)}" if event.by else ""
            fate = _FATES.get(event.reason, "was removed")
            return f"{thing(event.type)} {fate}{by} in {scene(event.scene)}."
        case Given():
            return f"{thing(event.object.type)} was given to {_cut(event.player)}."
        case Moved():
            return f"Object {_cut(event.id)} moved in {scene(event.scene)}."
        case Updated():
            return f"Object {_cut(event.id)} changed in {scene(event.scene)}."
        case Announced():
            due = f"{event.due_at[11:16]} UTC"
            return f"{_cut(event.spawner)} is due in {scene(event.scene)} at {due}."
        case Failing():
            what = _cut(event.spawner) if event.spawner else f"Shard {event.shard}"
            return f"{what} is failing: {event.error}"
        case Trial():
            return "This is a test of the webhook."


def _cut(text: str, length: int = LONGEST_PART) -> str:
    """On one line, without control characters."""
    line = "".join(each if each.isprintable() else " " for each in text[: length + 1])
    return line if len(line) <= length else line[: length - 1] + "…"
