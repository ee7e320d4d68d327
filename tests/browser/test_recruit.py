import csv
import json

from playwright.sync_api import expect

from recruit.services.imports import imports
from tests.browser.conftest import inspect
from tests.recruit.app.community import POSTS, post, write_posts


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def confirm(page, name):
    click(page, name)
    page.get_by_role("dialog").get_by_role("button", name=name).click()


def test_from_an_upload_to_an_explained_crowd(page, tmp_path):
    click(page, "Crowds", "link")
    inspect(page, "crowds-empty")
    click(page, "Pools", "link")
    inspect(page, "pools-empty")
    click(page, "Import posts")
    for network in ("Mastodon", "Bluesky", "Files"):
        click(page, network, "link")
        inspect(page, f"import-{network.lower()}")
    second = write_posts(
        tmp_path / "more.jsonl", [*POSTS[24:], post("ada", "RT @ben: a robin"), post("", "Who?")]
    )
    page.get_by_label("Files of posts").set_input_files(
        [write_posts(tmp_path / "village.jsonl", POSTS[:30]), second]
    )
    page.get_by_label("Name of the pool").fill("Village")
    click(page, "Import")
    expect(page.get_by_role("cell", name="Eli Brandt").first).to_be_visible()
    inspect(page, "import-preview")
    click(page, "Import")
    expect(page.get_by_role("region", name="What was skipped")).to_contain_text("more.jsonl line 25")
    inspect(page, "import")

    page.get_by_label("Topic").fill("birds")
    page.get_by_label("People", exact=True).fill("4")
    click(page, "Find people")
    expect(page.locator(".seat")).to_have_count(4)
    expect(page.locator(".seat mark", has_text="bird").first).to_be_visible()
    click(page, "Pin Dev Patel")
    expect(page.locator(".seat").first).to_contain_text("Dev Patel")
    click(page, "Exclude Ben Okafor")
    expect(page.get_by_role("button", name="Allow Ben Okafor")).to_be_visible()
    page.get_by_text("Another meaning").click()
    inspect(page, "crowd")
    expect(page.get_by_text("Taken as this pool’s people use it")).to_be_visible()
    page.get_by_role("button", name="warm-blooded egg-laying").click()
    expect(page.get_by_text("Taken as this pool’s people use it")).to_have_count(0)
    page.get_by_text("Another meaning").click()
    click(page, "However this pool’s people use it")
    page.get_by_role("button", name="Drop").first.click()
    click(page, "Bring it back")
    expect(page.get_by_text("1 dropped")).to_have_count(0)

    with page.expect_download() as download:
        click(page, "Download CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["name"] == "Dev Patel"
    for link, name in (("Map", "crowd-map"), ("Compare methods", "crowd-methods")):
        click(page, link, "link")
        inspect(page, name)
    click(page, "Use Keywords")
    expect(page.get_by_label("Method", exact=True)).to_have_value("kwm")
    for link in ("Crowds", "Pools"):
        click(page, link, "link")
        inspect(page, link.lower())


def test_mapping_columns_settling_dates_and_undoing(page, tmp_path):
    (tmp_path / "odd.csv").write_text("ann;Saw an owl;01/02/2024\nbob;Baked rye;03/04/2024\n")
    page.goto("/w/default/pools/imports/files/")
    page.get_by_label("Files of posts").set_input_files(tmp_path / "odd.csv")
    page.get_by_label("Name of the pool").fill("Odd")
    click(page, "Import")
    expect(page.get_by_role("columnheader", name="Saw an owl")).to_be_visible()
    page.get_by_label("The first row is data").check()
    click(page, "Import")
    expect(page.get_by_role("cell", name="Saw an owl")).to_be_visible()
    inspect(page, "import-columns")
    for label, column in (("Author", "Column 1"), ("Text of the post", "Column 2")):
        page.get_by_label(label, exact=True).select_option(column)
    click(page, "Show the rows again")
    expect(page.get_by_text("text from “Column 2”, date from “Column 3”")).to_be_visible()
    click(page, "Import")
    page.get_by_label("the day comes first").check()
    inspect(page, "import-dates")
    click(page, "Go on")
    expect(page.get_by_text("odd.csv: author from “Column 1”")).to_be_visible()
    confirm(page, "Undo the import")
    expect(page.get_by_text("This import was undone")).to_be_visible()
    click(page, "Odd", "link")
    expect(page.get_by_text("This pool has no posts")).to_be_visible()


def test_a_pool_and_its_people(page, actor, tmp_path):
    origin = imports.import_files(actor, "Village", [write_posts(tmp_path / "village.jsonl", POSTS)])
    page.goto(origin.pool.get_absolute_url())
    expect(page.get_by_text("48 posts by 8 people")).to_be_visible()
    inspect(page, "pool")
    for tab in ("Imports", "Settings", "People"):
        click(page, tab, "link")
        inspect(page, f"pool-{tab.lower()}")

    (tmp_path / "addresses.csv").write_text("author,email\nada,ada@example.org\nnobody,no@example.org\n")
    click(page, "Load e-mail addresses", "link")
    page.get_by_label("Table of addresses").set_input_files(tmp_path / "addresses.csv")
    click(page, "Load")
    expect(page.get_by_text("1 person has been given an address")).to_be_visible()
    inspect(page, "pool-addresses")

    click(page, "People", "link")
    click(page, "Ada Finch", "link")
    inspect(page, "person")
    with page.expect_download() as download:
        click(page, "Export")
    assert json.loads(download.value.path().read_bytes())["pools"][0]["email"] == "ada@example.org"
    click(page, "Erase")
    expect(page.get_by_role("heading", name="This covers")).to_be_visible()
    click(page, "Erase")
    expect(page.get_by_text("42 posts by 7 people")).to_be_visible()

    click(page, "Settings", "link")
    confirm(page, "Delete the pool")
    expect(page.get_by_text("No pools yet")).to_be_visible()
