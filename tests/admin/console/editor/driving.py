"""An editor's page in Chromium, used as a designer would."""

import re

from playwright.sync_api import expect

from spawnworker.engine.commands.playing import TakeReport
from spawnworker.engine.model.inputs import Report
from spawnworker.operations import games
from spawnworker.operations.running.write_instance import Call, perform


class Editor:
    def __init__(self, page):
        self.page, self.dialog = page, page.get_by_role("dialog")
        self.idle()

    def idle(self):
        self.page.wait_for_selector(".editor:not([aria-busy=true]) [data-ready]", state="attached")

    def blank(self, label):
        return self.page.locator("#editor").get_by_label(label, exact=True).last

    def fill(self, label, text):
        self.blank(label).fill(text)
        self.idle()

    def choose(self, label, option):
        self.blank(label).select_option(label=option)
        self.idle()

    def press(self, *labels):
        """Buttons, and the menus that lead to them."""
        for label in labels:
            menu = self.page.locator(f'summary[aria-label="{label}"]')
            self.page.get_by_role("button", name=label, exact=True).or_(menu).last.click()
            self.idle()

    def draw(self, button, *positions):
        self.page.get_by_role("button", name=button, exact=True).last.click()
        for x, y in positions:
            self.page.locator("#map").click(position={"x": x, "y": y})
        expect(self.page.locator("#map-hint")).to_be_empty()
        self.idle()

    def open(self, *names):
        """Links of the World page, by how their text begins."""
        for name in names:
            self.page.locator("#editor a").filter(has_text=re.compile(rf"^\s*{name}")).first.click()
            self.idle()

    def drag(self, handle, right, down):
        box = self.page.get_by_title(handle, exact=True).first.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=3)
        self.page.mouse.up()
        self.idle()

    def save(self):
        self.dialog.get_by_role("button", name="Save", exact=True).click()
        expect(self.dialog).to_be_hidden()
        expect(self.page.get_by_text("as revision")).to_be_visible()


def saved(park, name):
    return games.get_spawner(park.backend, park.name, name).definition


def count(park, type):
    perform(park.backend, park.name, "one", TakeReport(Report()), Call("test"))  # takes saves in
    return len(park.objects(type=type))


def upload(name, data):
    return {"name": name, "mimeType": "text/plain", "buffer": data}
