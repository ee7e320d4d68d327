"""The demo, from a wheel, away from the checkout."""

import re
import subprocess
import sys
import zipfile

import pytest
import requests

from tests.processes import ROOT, Site, wait_for


@pytest.mark.processes
def test_the_demo_runs_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)

    site = Site(tmp_path / "site", empty_cache=True, PYTHONPATH=str(installed))
    with site, requests.Session() as browser:
        assert site.python("import collection; print(collection.__file__)").startswith(str(installed))
        spanish = "from django.utils.translation import *; activate('es'); print(gettext('Before you start'))"
        assert "Antes de empezar" in site.python(f"import django; django.setup(); {spanish}")
        demo = site.start("demo", "-c", "from muster.cli import main; main()", "demo", "--port", site.port)
        wait_for(lambda: "/answer/" in demo.output or demo.popen.poll() is not None)
        sign_in, answer = re.findall(r"http://\S+", demo.output)

        browser.trust_env = False
        home = browser.get(sign_in).text
        assert all(text in home for text in ("50 of 50 collected", "Complete", "Running"))
        assets = re.findall(r'"(/static/[^"]+)"', home)
        assert len(assets) > 3
        assert all(browser.get(site.url + asset).ok for asset in assets)
        assert "Before you start" in browser.get(answer).text
        assert site.get(sign_in.removeprefix(site.url)).status_code == 410
