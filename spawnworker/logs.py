"""Logs as JSON Lines on standard error. Whatever is passed as `extra=` becomes a key."""

import json
import logging
import re
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
# Each keeps its first group, and hides the rest.
_SECRETS = [
    re.compile(r"(://[^:/@\s]*:)[^/\s]+(?=@)"),  # the password in a URL
    re.compile(r"(password=)[^&\s]+"),  # the same, as a parameter
    re.compile(r"(/sign-in/)[\w-]+"),
    re.compile(r"(\bsw_)[\w-]{20,}"),  # an API token
]

# At "info" these would write several lines for every tick.
_TALKATIVE = ("alembic", "celery", "kombu")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {
            "time": time.replace("+00:00", "Z"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({key: _without_secrets(value) for key, value in line.items()})


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))


def _without_secrets(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    for secret in _SECRETS:
        text = secret.sub(r"\1***", text)
    return text
