"""A real Chromium. Every page that it opens must stay on the site and keep its console clean."""

import os
import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import BROWSER, QUIET
from tests.conftest import PASSWORD, run_jobs

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if BROWSER is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def site(live_server, settings):
    """The site's address, with its jobs running in the background."""
    settings.MUSTER_URL = live_server.url
    stop = threading.Event()

    def work():
        while not stop.wait(0.1):
            run_jobs()
        connection.close()

    runner = threading.Thread(target=work)
    runner.start()
    yield live_server.url
    stop.set()
    runner.join()


@pytest.fixture
def new_page(browser, site):
    """Opens a page with its own cookies."""
    contexts, faults = [], []

    def open_page(**options):
        context = browser.new_context(**{"base_url": site, "viewport": DESKTOP, **options})
        contexts.append(context)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page, owner):
    """A page on which the workspace's owner has signed in."""
    page = new_page()
    page.goto("/")
    page.get_by_label("E-mail").fill(owner.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/w/**")
    return page


def inspect(page, name):
    """Check the page as it stands: light on a desktop, dark on a phone. MUSTER_SCREENSHOTS keeps pictures."""
    page.wait_for_load_state()
    for device, size, scheme in (("phone", PHONE, "dark"), ("desktop", DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        violations = Axe().run(page).response["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        if folder := os.environ.get("MUSTER_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{device}.png", full_page=True)
        assert not [(v["id"], [node["html"] for node in v["nodes"]]) for v in serious], f"{name}, {device}"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} overflows"
