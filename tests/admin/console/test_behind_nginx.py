"""The console behind a real nginx that ends TLS and sends its default Host, the upstream's."""

import socket
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from spawnworker.local.folder import free_port
from spawnworker.operations import people
from tests.servers import certify, eventually, program

PASSWORD = "correct horse battery"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert; ssl_certificate_key key;
        location / {{
            proxy_pass {upstream};
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


@pytest.fixture
def public_url(console_with, serve, tmp_path):
    port = free_port()
    url = f"https://localhost:{port}"
    upstream = serve(console_with(trusted_proxies=1, public_url=url))
    certify(tmp_path)
    (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(port=port, upstream=upstream))

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            eventually(is_listening)
            yield url
        finally:
            nginx.terminate()


def test_signing_in_and_forms_work(visit, public_url, backend, game_name):
    name = people.create_user(backend, f"ada-{game_name}", "admin", PASSWORD)
    page = visit(f"{public_url}/people", role=None, ignore_https_errors=True)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{public_url}/people")
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]

    page.get_by_role("row", name=name).get_by_role("button", name="Sign-in link").click()
    link = page.locator("#secret").inner_text()
    assert link.startswith(f"{public_url}/sign-in/")
    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url(f"{public_url}/")


def test_a_browser_that_does_not_say_where_its_form_is_signs_in(public_url, backend, game_name):
    name = people.create_user(backend, f"ada-{game_name}", "viewer", PASSWORD)
    with httpx.Client(base_url=public_url, verify=False, trust_env=False) as client:
        token = client.get("/sign-in").text.split('name="csrf_token" value="')[1].split('"')[0]
        form = {"name": name, "password": PASSWORD}
        assert client.post("/sign-in", data=form).status_code == 400
        answer = client.post("/sign-in", data=form | {"csrf_token": token})
        assert (answer.status_code, answer.headers["Location"]) == (303, "/")
