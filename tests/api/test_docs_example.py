import csv
import re

import pytest

from tests.processes import ROOT, Site

MAKE_KEY = """
from muster.api import keys
from muster.workspaces.access import Actor
from muster.workspaces.services import default_workspace
print(keys.create(Actor.operator(default_workspace()), "Example", "editor")[1])
"""


@pytest.mark.processes
def test_the_example_in_the_docs_goes_from_upload_to_export(tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    with Site(tmp_path, NO_PROXY="127.0.0.1", no_proxy="127.0.0.1") as site:
        site.env["MUSTER_KEY"] = site.python(MAKE_KEY)
        site.serve()
        assert site.run("-c", example).stdout == "Collected 4, with a balance of 100%.\n"
    rows = csv.DictReader((tmp_path / "birds.csv").read_text("utf-8-sig").splitlines())
    assert {row["name"]: row["value"] for row in rows} == {
        "Grey heron": "Marsh",
        "Bittern": "Marsh",
        "Tawny owl": "Wood",
        "Nuthatch": "Wood",
    }
