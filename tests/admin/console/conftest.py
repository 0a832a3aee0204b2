"""The console on real servers, through Flask's test client or through Chromium."""

import re
import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from spawnworker_admin.app import create_app
from spawnworker_admin.context import backend_of
from werkzeug.serving import WSGIRequestHandler, make_server

from spawnworker.local.folder import free_port
from spawnworker.operations import people
from tests import chromium
from tests.admin.console.network import Network
from tests.admin.console.park import Park, signed_in

expect.set_options(timeout=20_000)  # only keeps a failure from hanging


class QuietHandler(WSGIRequestHandler):
    def log_request(self, *_):
        pass


@pytest.fixture(scope="session")
def console(settings):
    app = create_app(settings)
    for role in people.ROLES:
        people.ensure_user(backend_of(app), role, role)
    yield app
    backend_of(app).db.dispose()


@pytest.fixture
def console_with(settings):
    """Makes another console, with some settings changed."""
    with ExitStack() as stack:

        def make(**changes):
            app = create_app(settings.model_copy(update=changes))
            stack.callback(backend_of(app).db.dispose)
            return app

        yield make


@pytest.fixture
def client_as(console):
    """A test client signed in as the user named after a role, or not at all for None."""
    return lambda role: signed_in(console, role)


@pytest.fixture
def park(backend, game_name):
    return Park(backend, game_name)


@pytest.fixture(scope="session")
def serve():
    """Serves a WSGI app on a free port, and returns its address."""
    with ExitStack() as stack:

        def start(app):
            server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler)
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.port}"

        yield start


@pytest.fixture(scope="session")
def _network(console):
    return Network(console)


@pytest.fixture
def network(_network):
    """What lies between `visit` and the console: `slow()`, `drop_next_reply()` and `cut()`."""
    yield _network
    _network.mend()


@pytest.fixture(scope="session")
def console_url(_network, serve):
    return serve(_network)


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not chromium.on_path() and not chromium.is_present():
        pytest.skip("no Chromium: `make browser` installs one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.on_path())


@pytest.fixture
def visit(browser, console, console_url, network):
    """Opens a path in a new browser. Script errors and blocked content fail the test."""
    complaints = []

    def note(message):
        # The browser also calls each answer of 400 or more an error, and forms mean those.
        meant = "status of 4" in message.text
        lost = network.is_disturbed and re.search("net::ERR_|^htmx:", message.text)
        if message.type == "error" and not (meant or lost):
            complaints.append(message.text)

    with ExitStack() as stack:

        def open_page(path, role="admin", **options):
            context = stack.enter_context(browser.new_context(base_url=console_url, **options))
            if role is not None:
                cookie = signed_in(console, role).get_cookie("spawnworker")
                context.add_cookies(
                    [{"name": cookie.key, "value": cookie.value, "url": console_url}]
                )
            page = context.new_page()
            page.on("console", note)
            page.on("pageerror", lambda error: complaints.append(error.stack))
            page.on("dialog", lambda dialog: complaints.append(f"alert: {dialog.message}"))
            page.goto(path)
            return page

        yield open_page
        assert not complaints


@pytest.fixture
def visit_in_firefox(console, console_url, network, tmp_path):
    """Opens a path in the system's Firefox, and returns its Marionette driver."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("no Firefox on PATH")
    marionette = pytest.importorskip("marionette_driver.marionette", exc_type=ImportError)
    driver = marionette.Marionette(
        bin=path,
        port=free_port(),
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "gecko.log"),
    )
    driver.start_session()
    driver.timeout.implicit = 20

    def open_page(path, role="admin"):
        driver.navigate(f"{console_url}/no-such-page")
        cookie = signed_in(console, role).get_cookie("spawnworker")
        driver.add_cookie({"name": cookie.key, "value": cookie.value})
        driver.navigate(console_url + path)
        return driver

    yield open_page
    driver.cleanup()
