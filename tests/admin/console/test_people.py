"""Signing in, sessions, users and tokens."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from spawnworker.operations import people
from spawnworker.operations.people import sessions
from tests.admin.console.park import (
    HOSTILE,
    message_beside,
    refresh,
    signed_in,
    toast,
    with_csrf_token,
)

PASSWORD = "correct horse battery"


@pytest.fixture
def user(backend, game_name):
    return people.create_user(backend, f"ada-{game_name}", "viewer", PASSWORD)


def sign_in(client, name, password=PASSWORD, **options):
    return client.post("/sign-in", data={"name": name, "password": password}, **options)


def with_password(console, user):
    client = signed_in(console, None)
    assert sign_in(client, user).status_code == 303
    return with_csrf_token(client)


def test_signing_in_leads_to_the_page_asked_for_and_signing_out_leaves_it(visit, park, user):
    page = visit(f"{park.url}?q=wolf", role=None)
    page.get_by_label("Name").fill(user.upper())
    page.get_by_label("Password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    expect(page.get_by_label("Name")).to_have_value(user.upper())
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{park.url}?q=wolf")

    cookies = page.context.cookies()
    page.get_by_label("Account").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url("/sign-in")
    page.context.add_cookies(cookies)
    page.goto("/")
    expect(page).to_have_url("/sign-in")


def test_an_admin_adds_promotes_and_deletes_a_user(visit, game_name):
    name = f"grace-{game_name}"
    admin = visit("/people")
    admin.get_by_role("button", name="Add user").click()
    admin.get_by_label("Name").fill(name)
    admin.keyboard.press("Enter")
    link = admin.locator("#secret").inner_text()
    admin.get_by_role("button", name="Close").click()

    page = visit(link, role=None)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("navigation", name="Main")).to_have_text(re.compile(r"Fleet\s*API"))
    row = admin.get_by_role("row", name=name)
    row.get_by_role("button", name="Change role").click()
    admin.get_by_label("Role", exact=True).select_option("admin")
    admin.locator("#dialog").get_by_role("button", name="Change role").click()
    expect(row).to_contain_text("Admin")
    assert page.goto("/people").ok

    row.get_by_role("button", name="Delete").click()
    admin.get_by_role("button", name="Delete user").click()
    expect(row).to_have_count(0)
    page.evaluate("htmx.trigger(document.body, 'refresh')")
    expect(page).to_have_url("/sign-in?next=/people")


def test_a_token_is_shown_once_and_can_be_revoked(visit, park):
    page = visit("/people")
    page.get_by_role("button", name="Create token").click()
    page.get_by_label("Name").fill(HOSTILE)
    page.get_by_label("Game", exact=True).select_option(park.name)
    page.get_by_label("Role").select_option("viewer")
    page.get_by_label("Name").press("Enter")
    token = page.locator("#secret").inner_text()
    page.keyboard.press("Escape")
    expect(page.locator("#secret")).to_have_count(0)
    refresh(page)
    assert token not in page.content()
    api, headers = f"/api/v1{park.url}", {"Authorization": f"Bearer {token}"}
    assert page.request.get(api, headers=headers).status == 200
    assert page.request.delete(api, headers=headers).status == 403

    row = page.get_by_role("row").filter(has_text=HOSTILE).first
    row.get_by_role("button", name="Revoke").click()
    expect(page.locator("#dialog-title")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Revoke token").click()
    expect(page.locator("#toasts")).to_contain_text("Revoked")
    assert page.request.get(api, headers=headers).status == 401


def test_a_link_works_once_and_a_preview_does_not_use_it_up(console, backend, user):
    link = people.one_time_link(backend, user)
    preview, person, another = (signed_in(console, name) for name in (None, None, "admin"))
    assert user in preview.get(link).text
    assert preview.get("/").status_code == 303
    assert "signed in as admin" in another.get(link).text

    person.get(link)
    assert person.post(link).location == "/"
    for client in (preview, person, another):
        assert (client.get(link).status_code, client.post(link).status_code) == (410, 410)


def test_a_new_link_ends_the_earlier_one(client_as, backend, user):
    earlier, later = (people.one_time_link(backend, user) for _ in range(2))
    assert [client_as(None).post(link).status_code for link in (earlier, later)] == [410, 303]


def test_a_new_user_chooses_a_password_on_a_slow_network(visit, network, backend, game_name):
    name = people.create_user(backend, f"प्रिया-{game_name}", "viewer")
    page = visit(people.one_time_link(backend, name), role=None)
    network.slow()
    page.get_by_label("Choose a password").fill("short")
    page.keyboard.press("Enter")
    expect(page.locator(".error")).to_contain_text("10 to")
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").dblclick()
    expect(page).to_have_url("/")
    assert people.check_password(backend, name, PASSWORD, "here")


@pytest.mark.parametrize("password", ["", PASSWORD])
def test_a_link_survives_a_lost_reply(visit, network, backend, game_name, password):
    name = people.create_user(backend, f"ada-{game_name}", "viewer")
    link = people.one_time_link(backend, name)
    page = visit(link, role=None)
    page.get_by_label("Choose a password").fill(password)
    network.drop_next_reply()
    with suppress(Error), page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()
    assert network.dropped.is_set()
    assert page.request.get(link).status == 200
    assert people.user_of_link(backend, link.rpartition("/")[2]) is None

    page = page.context.new_page()
    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url("/")


def test_a_token_whose_reply_was_lost_is_not_made_twice(visit, network, backend, park):
    page = visit("/people")
    page.get_by_role("button", name="Create token").click()
    page.get_by_label("Name").fill(park.name)
    network.drop_next_reply()
    page.get_by_label("Name").press("Enter")
    expect(page.locator("#dialog").get_by_role("alert")).to_be_visible()
    page.get_by_label("Name").press("Enter")
    expect(page.locator("#about-name")).to_contain_text("is in force")
    assert [t.role for t in people.list_tokens(backend) if t.name == park.name] == ["game_server"]


def test_a_second_sign_in_tab_still_works(client_as, user):
    tabs = client_as(None)  # both carry the token of the first page
    assert [sign_in(tabs, user).status_code for _ in range(2)] == [303, 303]
    assert tabs.post("/sign-out").status_code == sign_in(tabs, user).status_code == 303


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_a_form_on_another_site_is_refused(client_as, user, site):
    assert sign_in(client_as(None), user, headers={"Sec-Fetch-Site": site}).status_code == 400


@pytest.mark.parametrize("width", [390, 800, 1280])
def test_long_names_push_nothing_off_the_page(visit, backend, width):
    people.ensure_user(backend, "w" * 100, "viewer")
    people.create_token(backend, f"{width:W<100}", "viewer", "g" * 60, instances="i" * 60)
    page = visit("/people", viewport={"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    "target", ["//other.invalid", "/\\other.invalid", "https://other.invalid", "/\t/other.invalid"]
)
def test_signing_in_leads_to_no_other_site(client_as, target):
    assert client_as("viewer").get("/sign-in", query_string={"next": target}).location == "/"


def test_too_many_failures_are_told_when_to_come_back(client_as, user, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_FAILURES_PER_NAME", 1)
    client = client_as(None)
    assert sign_in(client, user, "not the password").status_code == 422
    response = sign_in(client, user)
    assert response.status_code == 429
    assert 0 < int(response.headers["Retry-After"]) <= 301


def test_changing_the_password_takes_the_old_one_and_ends_other_sessions(console, user):
    here, elsewhere = with_password(console, user), signed_in(console, user)
    wrong = here.post("/password", data={"current": "not the password", "password": "x" * 10})
    assert "not your current" in message_beside(wrong, "current")
    short = here.post("/password", data={"current": PASSWORD, "password": "short"})
    assert "10 to" in message_beside(short, "password")
    assert PASSWORD not in short.text

    toast(here.post("/password", data={"current": PASSWORD, "password": "x" * 10}))
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 303)


def test_a_link_lets_a_lost_password_be_replaced_once(console, user):
    client = signed_in(console, user)
    toast(client.post("/password", data={"password": "a new password"}))
    assert message_beside(client.post("/password", data={"password": "y" * 10}), "current")
    assert sign_in(signed_in(console, None), user, "a new password").status_code == 303


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_and_pages_are_guarded(console, backend, scheme):
    link = people.one_time_link(backend, "viewer")
    headers = console.test_client().get(link, base_url=f"{scheme}://localhost").headers
    cookie = set(headers["Set-Cookie"].split("; "))
    assert {"HttpOnly", "SameSite=Lax"} <= cookie
    assert ("Secure" in cookie) == ("Strict-Transport-Security" in headers) == (scheme == "https")
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
