"""Logs as JSON Lines on standard error. Whatever is passed as `extra=` becomes a key."""

import json
import logging
import re
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_URL_PASSWORD = re.compile(r"(://[^:/@\s]*:)[^@\s]+@")
_SIGN_IN_CODE = re.compile(r"(/sign-in/)[\w-]+")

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
            "message": _without_secrets(record.getMessage()),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            line["traceback"] = _without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


def configure_logs(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))


def _without_secrets(text: str) -> str:
    return _SIGN_IN_CODE.sub(r"\1***", _URL_PASSWORD.sub(r"\1***@", text))
