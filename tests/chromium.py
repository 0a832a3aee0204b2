"""Finds a Chromium for the browser tests. Run as a program, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def on_path():
    """For Playwright's `executable_path`. None makes it use the one that it installed itself."""
    return next(filter(None, map(shutil.which, NAMES)), None)


def is_present():
    if on_path():
        return True
    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()


def install():
    if os.geteuid() == 0 and Path("/etc/debian_version").exists():
        apt = "apt-get update -qq && apt-get install -qq --no-install-recommends chromium"
        quietly = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(apt, shell=True, env=quietly, stdout=subprocess.DEVNULL)
    if not is_present():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__" and not is_present():
    print("Installing Chromium for the browser tests")
    install()
    if not is_present():
        print("Could not install Chromium. Put one on PATH to run the browser tests.")
