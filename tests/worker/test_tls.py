"""Our own Redis client and Celery's both verify a rediss:// server."""

import pytest
from kombu.exceptions import OperationalError

from spawnworker.errors import Unavailable
from spawnworker.local.folder import free_port
from spawnworker.local.programs import redis_program
from spawnworker.local.supervisor import Child, Supervisor
from spawnworker.store.redis_keys import require_redis
from spawnworker.worker.app import TICK, create_app
from tests.servers import certify


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """The port of a Redis whose self-signed certificate names only localhost, and that file."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    cert = certify(folder)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    files = ["--tls-cert-file", "cert", "--tls-key-file", "key"]
    command = [redis_program(), *options.split(), *files]
    with Supervisor() as supervisor:
        redis = supervisor.start(Child("redis", command, folder / "log", options={"cwd": folder}))
        redis.wait_until(lambda: "Ready to accept" in redis.log.read_text())
        yield port, cert


def send_tick(settings):
    app = create_app(settings)
    with app.connection_for_write() as connection:  # kombu's pools ignore TLS options
        return app.send_task(TICK, connection=connection, ignore_result=True)


@pytest.fixture
def settings_for(settings, tls_redis):
    port, cert = tls_redis
    return lambda url: settings.model_copy(update={"redis_url": url.format(port=port, cert=cert)})


@pytest.mark.parametrize(
    "url",
    [
        "rediss://localhost:{port}/0?ssl_ca_certs={cert}",
        "rediss://127.0.0.1:{port}/0?ssl_cert_reqs=none",
    ],
)
def test_a_trusted_server_is_used(settings_for, url):
    require_redis(settings_for(url))
    assert send_tick(settings_for(url)).id


@pytest.mark.parametrize(
    "url", ["rediss://localhost:{port}/0", "rediss://127.0.0.1:{port}/0?ssl_ca_certs={cert}"]
)
def test_an_unknown_certificate_or_a_wrong_name_is_refused(settings_for, url):
    with pytest.raises(Unavailable, match="certificate verify failed"):
        require_redis(settings_for(url))
    with pytest.raises(OperationalError, match="certificate verify failed"):
        send_tick(settings_for(url))


def test_sentinel_is_verified_too(settings_for, tls_redis, tmp_path):
    (port, cert), own_port = tls_redis, free_port()
    (tmp_path / "sentinel.conf").write_text(
        f"bind 127.0.0.1\nport 0\ntls-port {own_port}\ntls-auth-clients no\ntls-replication yes\n"
        f"tls-cert-file {cert}\ntls-key-file {cert.with_name('key')}\ntls-ca-cert-file {cert}\n"
        "sentinel resolve-hostnames yes\nsentinel announce-hostnames yes\n"
        f"sentinel monitor spawns localhost {port} 1\n"
    )
    command = [redis_program(), tmp_path / "sentinel.conf", "--sentinel"]
    url = f"rediss+sentinel://localhost:{own_port}/spawns/0"
    with Supervisor() as supervisor:
        sentinel = supervisor.start(Child("sentinel", command, tmp_path / "log"))
        sentinel.wait_until(lambda: "+monitor" in sentinel.log.read_text())
        require_redis(settings_for(url + "?ssl_ca_certs={cert}"))
        assert send_tick(settings_for(url + "?ssl_ca_certs={cert}")).id
        with pytest.raises(Unavailable, match="certificate verify failed"):
            require_redis(settings_for(url))
