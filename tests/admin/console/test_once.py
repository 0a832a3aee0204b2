"""Each form has its effect once, whatever the network and the mouse do."""

from playwright.sync_api import expect

from tests.admin.console.finding import button
from tests.admin.console.park import refresh, toast


def test_a_load_sent_again_after_a_lost_reply_loads_once(visit, park, network):
    page = visit(park.url)
    dialog = page.locator("#dialog")

    def fill_in():
        button(page, "Load").click()
        page.get_by_label("Type or kit").fill("wolf")
        page.get_by_label("How many").fill("3")
        dialog.get_by_label("Scene").select_option("park")

    fill_in()
    network.drop_next_reply()
    button(dialog, "Load").click()
    expect(dialog.get_by_role("alert")).to_contain_text("will not be done twice")
    assert len(park.objects(scene="park", type="wolf")) == 3
    button(dialog, "Load").click()
    expect(page.locator("#toasts")).to_contain_text("Loaded 3 objects")
    assert len(park.objects(scene="park", type="wolf")) == 3

    fill_in()
    button(dialog, "Load").click()
    expect(dialog).to_be_hidden()
    assert len(park.objects(scene="park", type="wolf")) == 6


def test_a_repeat_gets_the_first_reply_and_what_was_flashed(client_as, park):
    client, key = client_as("admin"), {"Idempotency-Key": "k", "HX-Request": "true"}
    first = client.post(f"{park.url}/stop", headers=key)
    park.start("one")
    client = client_as("admin")  # the first reply's cookie was lost with it
    again = client.post(f"{park.url}/stop", headers=key)
    assert again.headers["HX-Redirect"] == first.headers["HX-Redirect"]
    assert "Stopped one." in client.get(park.url).text


def test_a_key_belongs_to_one_user_and_one_filling_of_a_form(client_as, park):
    def load(role, count):
        form = {"type": "wolf", "scene": "park", "count": count}
        reply = client_as(role).post(
            f"{park.url}/load", data=form, headers={"Idempotency-Key": "k"}
        )
        return toast(reply)

    assert load("admin", 2) == load("admin", 2) == load("designer", 2)
    load("admin", 1)
    assert len(park.objects(scene="park", type="wolf")) == 5


def test_firefox_sends_the_same_key_again(visit_in_firefox, park, network):
    firefox = visit_in_firefox(f"{park.url}?scene=park")
    firefox.find_element("xpath", "//button[.='Load']").click()
    firefox.find_element("id", "field-type").send_keys("wolf")
    network.drop_next_reply()
    firefox.find_element("css selector", "#dialog .primary").click()
    firefox.find_element("css selector", "#dialog [role=alert]:not([hidden])")
    firefox.find_element("css selector", "#dialog .primary").click()
    assert "Loaded 1 object" in firefox.find_element("css selector", "#toasts p").text
    assert len(park.objects(scene="park", type="wolf")) == 1


def test_a_button_that_waits_for_its_reply_takes_no_second_press(visit, park, network):
    page, posts = visit(park.url), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    network.slow()
    button(page, "Run wolves").evaluate("(button) => { button.click(); button.click(); }")
    expect(page.locator("#toasts")).to_contain_text("wolves placed nothing")
    refresh(page)
    assert len(posts) == 1


def test_a_late_reply_leaves_a_dialog_that_was_opened_since(visit, park):
    page, held = visit(park.url), []
    page.route("**/pause?*", lambda route: held.append(route))
    button(page, "Pause wolves").click()
    button(page, "Load").click()
    page.get_by_label("Type or kit").fill("co")
    held[0].continue_()
    expect(page.locator("#toasts")).to_contain_text("Paused wolves.")
    expect(page.get_by_label("Type or kit")).to_have_value("co")
