"""Takes the README's picture, docs/console.png, of the running demo."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests import chromium
from tests.servers import Stack

PICTURE = Path(__file__).parents[1] / "docs" / "console.png"
PLAY_FOR_MS = 25_000  # long enough for the bots to have set timers running


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack(Path(folder) / "data", "--demo") as demo,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium.on_path())
        page = browser.new_page(viewport={"width": 1280, "height": 750}, device_scale_factor=1.5)
        page.goto(re.search(r"http\S+/sign-in/\S+", demo.output)[0])
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_timeout(PLAY_FOR_MS)
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
