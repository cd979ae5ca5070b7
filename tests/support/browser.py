"""Headless Chromium, from the system and not from Playwright's download."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
IN_A_BROWSER = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")]
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE])


def hand_over(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def upload(student, name, notebook):
    hand_over(student, "Your notebook", name, notebook)
    student.get_by_role("button", name="Hand in as").click()


def press_and_wait(page, *keys):
    page.wait_for_selector("#mark")
    page.wait_for_load_state()  # A click returns before the new page's script listens for keys.
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def press(scope, label, twice=False):
    """Clicks a button, and waits for the page that answers it."""
    button = scope.get_by_role("button", name=label, exact=True)
    with button.page.expect_navigation():
        if twice:
            # Far enough apart for the first request to be under way.
            button.evaluate("button => { button.click(); setTimeout(() => button.click(), 4); }")
        else:
            button.click()
