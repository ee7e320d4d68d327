import json

import pytest

from tests.processes import Site


@pytest.mark.processes
def test_commands_print_utf_8_in_any_locale(tmp_path):
    posts = tmp_path / "posts.csv"
    posts.write_text("author,text\nemile,Un héron 🐦\n", encoding="utf-8")
    with Site(tmp_path, PYTHONIOENCODING="cp1252") as site:
        site.muster("ingest", posts, "--pool", "Birds")
        printed = site.muster("person", "export", "emile", "--pool", "Birds").stdout
    assert "Un héron 🐦" in json.dumps(json.loads(printed), ensure_ascii=False)
