"""A backup by pg_dump, and its restore under the feet of the running processes."""

import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit


def back_up(cluster):
    return _run(cluster, "pg_dump", cluster.database, "--format=custom", "--compress=0")


def restore(cluster, backup):
    with cluster.connect() as connection:
        connection.execute("CREATE DATABASE restored")
        _run(cluster, "pg_restore", "restored", "--single-transaction", input=backup)
        connection.execute(f"DROP DATABASE {cluster.database} WITH (FORCE)")
        connection.execute(f"ALTER DATABASE restored RENAME TO {cluster.database}")


def _run(cluster, program, database, *arguments, **options):
    url = urlsplit(cluster.primary_url)
    beside_the_server = Path(cluster.command("postgres")[0]).with_name(program)
    where = ["-h", url.hostname, "-p", str(url.port), "-U", url.username, "-d", database]
    environment = {"PATH": os.environ["PATH"], "PGPASSWORD": url.password}
    return subprocess.check_output(
        [beside_the_server, *where, *arguments], env=environment, **options
    )
