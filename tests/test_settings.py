import json
import logging
from pathlib import Path

import pytest

from spawnworker.errors import Invalid
from spawnworker.logs import JsonFormatter
from spawnworker.settings import Settings, load_settings
from spawnworker.store.database import connect

DATABASE_URL = "postgres://game:hunter2@127.0.0.1/spawns"
REDIS_URL = "redis://:hunter2@127.0.0.1/0"


@pytest.fixture
def environment(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", DATABASE_URL)
    monkeypatch.setenv("REDIS_URL", REDIS_URL)
    return monkeypatch


def test_settings_come_from_the_environment(environment):
    environment.setenv("SPAWNWORKER_FEED_HOURS", "0.5")
    environment.setenv("SPAWNWORKER_LOG_LEVEL", "DEBUG")
    environment.setenv("SPAWNWORKER_POOL_SIZE", "")
    environment.setenv("SPAWNWORKER_SECRET_KEY", "hunter2" * 5)
    settings = load_settings()
    assert (settings.feed_retention, settings.history_retention) == (1_800_000, 86_400_000)
    assert (settings.log_level, settings.pool_size) == ("debug", 10)
    assert "hunter2" not in f"{settings} {settings!r}"


def test_all_missing_settings_are_named():
    with pytest.raises(Invalid, match="DATABASE_URL is not set; REDIS_URL is not set"):
        load_settings()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://game:hunter2@127.0.0.1/spawns"),
        ("DATABASE_URL", "postgres://game:hunter2%zz@127.0.0.1/spawns"),
        ("DATABASE_URL", "postgres://game:a@hunter2@127.0.0.1/spawns"),
        ("DATABASE_URL", "postgres://game:hunter2/x@127.0.0.1/spawns"),
        ("REDIS_URL", "hunter2@127.0.0.1"),
        ("REDIS_URL", "redis://:hunter2/x@127.0.0.1"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1/first"),
        ("SPAWNWORKER_SECRET_KEY", "hunter2"),
        ("SPAWNWORKER_POOL_SIZE", "0"),
        ("SPAWNWORKER_FEED_HOURS", "nan"),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(environment, name, value):
    environment.setenv(name, value)
    with pytest.raises(Invalid, match=name) as refused:
        connect(load_settings())
    assert "hunter2" not in str(refused.value)


def test_a_log_record_is_one_line_of_json_without_secrets():
    error = OSError(f"no way to {REDIS_URL}")
    record = logging.getLogger("engine").makeRecord(
        "engine",
        logging.ERROR,
        __file__,
        1,
        "GET /sign-in/hunter2 failed\non %s?password=hunter2, with Bearer %s",
        (DATABASE_URL, "sw_" + "hunter2" * 6),
        (OSError, error, None),
        extra={"game": "park", "instance": "eu-1", "spawner": "\x1b[2J\ud800", "url": REDIS_URL},
    )
    written = JsonFormatter().format(record)
    assert written.isprintable() and "hunter2" not in written
    line = json.loads(written)
    assert (line["level"], line["game"], line["instance"]) == ("error", "park", "eu-1")
    assert line["spawner"] == "\x1b[2J\ud800"
    assert "OSError: no way to redis://:***@127.0.0.1/0" in line["traceback"]


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if f"{name.upper()}` |" not in manual] == []
