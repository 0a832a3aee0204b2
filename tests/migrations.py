"""Drafts the next migration from the difference between the tables and the migrations so far."""

import subprocess
import sys

from alembic import command
from alembic.script import ScriptDirectory

from spawnworker.settings import Settings
from spawnworker.store.database import connect, transaction
from spawnworker.store.migrate import alembic_config
from tests.servers import running_servers


def draft(message):
    with running_servers() as servers:
        engine = connect(Settings(database_url=servers.database_url, redis_url=servers.redis_url))
        with transaction(engine) as connection:
            config = alembic_config(connection)
            command.upgrade(config, "head")
            number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
            script = command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
    for mend in (["check", "--fix-only"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *mend, "--quiet", script.path], check=True)


if __name__ == "__main__":
    draft(sys.argv[1] or sys.exit('Say what it does: make migration MESSAGE="Add ..."'))
