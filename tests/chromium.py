"""Starts the machine's Chromium, or else the one that Playwright installed."""

import shutil


def launch(playwright):
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return playwright.chromium.launch(executable_path=next(filter(None, found), None))
