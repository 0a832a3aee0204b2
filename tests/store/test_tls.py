"""PostgreSQL's certificate is verified when DATABASE_URL asks for that."""

import os
import shutil

import psycopg
import pytest

from spawnworker.errors import Unavailable
from spawnworker.store.database import connect, transaction
from tests.servers import certify, eventually


@pytest.fixture(scope="module")
def reach(servers, settings, tmp_path_factory):
    """Connects by a host name, trusting the "right" certificate or another. Tells if TLS is on."""
    folders = {name: tmp_path_factory.mktemp(name) for name in ("right", "other")}
    certificates = {name: certify(folder) for name, folder in folders.items()}
    data = servers.folder.path / "postgres"
    for source, name in (("cert", "server.crt"), ("key", "server.key")):
        shutil.copy(folders["right"] / source, data / name)
        os.chown(data / name, data.stat().st_uid, -1)

    def switch(statement, wanted):
        with psycopg.connect(servers.database_url, autocommit=True) as connection:
            connection.execute(statement)
            connection.execute("SELECT pg_reload_conf()")
            eventually(lambda: connection.execute("SHOW ssl").fetchone() == (wanted,))

    def reach(host, trusted):
        query = f"?sslmode=verify-full&sslrootcert={certificates[trusted]}"
        url = settings.database_url.replace("127.0.0.1", host) + query
        with transaction(connect(settings.model_copy(update={"database_url": url}))) as connection:
            return connection.connection.driver_connection.pgconn.ssl_in_use

    switch("ALTER SYSTEM SET ssl = on", "on")
    yield reach
    switch("ALTER SYSTEM RESET ssl", "off")


def test_a_trusted_server_is_used(reach):
    assert reach("localhost", "right")


@pytest.mark.parametrize(
    ("host", "trusted", "cause"),
    [("localhost", "other", "certificate verify failed"), ("127.0.0.1", "right", "not match host")],
)
def test_an_unknown_certificate_or_a_wrong_name_is_refused(reach, host, trusted, cause):
    with pytest.raises(Unavailable, match=cause):
        reach(host, trusted)
