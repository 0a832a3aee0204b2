"""How a copy of a spawner is known: `SCENE/`, `SCENE/PLACE` or `SCENE/@PLAYER`. Keys are stored."""

from zlib import crc32

Ref = int | tuple[int, str]
"""A spawner's id; with the key of the copy, if it has copies."""

# Fixed, so that a copy stays in its page however many there are.
PAGES_FOR_COPIES = 4096


def of_scene(scene: str) -> str:
    return f"{scene}/"


def of_place(scene: str, place: str) -> str:
    return f"{scene}/{place}"


def of_player(scene: str, player: str) -> str:
    return f"{scene}/@{player}"


def scene_in(key: str) -> str:
    return key.partition("/")[0]


def place_in(key: str) -> str | None:
    rest = key.partition("/")[2]
    return rest if rest and rest[0] != "@" else None


def player_in(key: str) -> str | None:
    rest = key.partition("/")[2]
    return rest[1:] if rest.startswith("@") else None


def page_prefix(spawner_id: int) -> str:
    return f"r{spawner_id}."


def page_key(spawner_id: int, key: str) -> str:
    return f"r{spawner_id}.{crc32(key.encode()) % PAGES_FOR_COPIES:x}"


def roster_key(spawner_id: int) -> str:
    return f"q{spawner_id}"


def spawner_of_page(page_key: str) -> int:
    return int(page_key[1:].partition(".")[0])
