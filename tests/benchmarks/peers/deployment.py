"""A peer's own database and programs, on the servers that the product uses too."""

from contextlib import ExitStack, contextmanager

from spawnworker.local.folder import LOOPBACK, free_port
from tests.benchmarks.harness.database import Database
from tests.benchmarks.peers import orm


class Deployment:
    def __init__(self, lab, database, ending):
        self._lab, self._ending = lab, ending
        self.database, self.programs = database, []
        self.redis_url = lab.servers.redis_url.removesuffix("/0") + "/1"

    def start(self, name, *module_and_arguments):
        urls = {"PEER_DATABASE_URL": self.database.url, "PEER_REDIS_URL": self.redis_url}
        program = self._lab.start(name, *module_and_arguments, environment=urls)
        self._ending.callback(self._lab.stop, program)
        self.programs.append(program)
        return program

    def start_worker(self, module):
        quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
        worker = ("celery", "--app", f"{module.__name__}:app", "worker", "--concurrency=2")
        return self.start("peer-worker", *worker, *quiet)

    def start_web(self, application, processes):
        """Under the same gunicorn worker as the product. Returns its API."""
        port = free_port()
        server = self.start(
            "peer-web",
            *("gunicorn", f"--bind={LOOPBACK}:{port}", f"--workers={processes}"),
            *("--worker-class=gevent", "--keep-alive=75", "--graceful-timeout=1"),
            *("--no-control-socket", application),
        )
        return self._lab.api_once_ready(server, port, "/")


@contextmanager
def deployed(lab, model=None):
    """`model` is the base class of the peer's tables."""
    with ExitStack() as ending:
        database = Database(lab.servers.new_database("template0"))
        ending.callback(lab.servers.drop_database, database.url)
        ending.callback(database.close)
        if model:
            engine = orm.connect(database.url)
            model.metadata.create_all(engine)
            engine.dispose()
        yield Deployment(lab, database, ending)
