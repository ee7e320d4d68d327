"""A real Chromium. Every page that it opens must stay on the site and keep its console clean."""

import os
import threading
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.db import connection
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from muster.workspaces.views import BACKEND
from tests.browser.chromium import BROWSER, QUIET
from tests.conftest import run_jobs

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}
# The filter runs in the page, because axe's whole report is slow to pass to Python.
SERIOUS_VIOLATIONS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"], selectors: false});
    return violations
        .filter(each => ["serious", "critical"].includes(each.impact))
        .map(each => [each.id, each.nodes.map(node => node.html)]);
}"""

STEP_TIMEOUT_MS = 60_000
BUTTONS_OFF_SCREEN = """[...document.querySelectorAll("main button")]
    .filter((button) => button.getBoundingClientRect().right > innerWidth)
    .map((button) => button.textContent)"""

expect.set_options(timeout=STEP_TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    if BROWSER is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def jobs_held():
    """No job starts inside `with jobs_held`, so that a test can see a page while its work is still owed."""
    return threading.Lock()


@pytest.fixture
def site(live_server, settings, jobs_held):
    """The site's address, with its jobs running in the background."""
    settings.MUSTER_URL = live_server.url
    stop = threading.Event()

    def work():
        while not stop.wait(0.1):
            with jobs_held:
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
        context.set_default_timeout(STEP_TIMEOUT_MS)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page, owner, site):
    """A page on which the workspace's owner has signed in."""
    client, page = Client(), new_page()
    client.force_login(owner, BACKEND)
    for cookie in client.cookies.values():
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
    page.goto("/")
    return page


def inspect(page, name):
    """Check the page as it stands: light on a desktop, dark on a phone. MUSTER_SCREENSHOTS keeps pictures."""
    page.wait_for_load_state()
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    for device, size, scheme in (("phone", PHONE, "dark"), ("desktop", DESKTOP, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        if folder := os.environ.get("MUSTER_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{device}.png", full_page=True)
        assert not page.evaluate(SERIOUS_VIOLATIONS), f"{name}, {device}"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], f"{name} overflows"
        assert not page.evaluate(BUTTONS_OFF_SCREEN), f"{name}, {device}"
