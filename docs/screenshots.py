"""Redraws the README's pictures from the demo. Run with `make screenshots`."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.processes import ROOT, wait_for
from benchmarks.sites import Site
from tests.browser.chromium import BROWSER, QUIET

PICTURES = ROOT / "docs" / "img"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, sync_playwright() as playwright:
        demo = site.start("demo", ROOT / "manage.py", "demo", "--port", site.port)
        wait_for(lambda: "/answer/" in demo.output, 300)
        sign_in, answer = re.findall(r"http://\S+", demo.output)
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        page = browser.new_page(viewport={"width": 1200, "height": 720})

        page.goto(sign_in)
        page.get_by_role("link", name="Your turn").click()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=PICTURES / "campaign.png")
        page.get_by_role("link", name="birds", exact=True).click()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=PICTURES / "crowd.png")

        page.set_viewport_size({"width": 390, "height": 720})
        page.emulate_media(color_scheme="dark")
        page.goto(answer)
        page.get_by_role("button", name="I agree").click()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=PICTURES / "worker.png")


if __name__ == "__main__":
    main()
