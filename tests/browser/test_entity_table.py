"""The Entities table, from filtering it to publishing its list."""

import zipfile

from playwright.sync_api import expect

from tests.browser.conftest import PHONE, inspect
from tests.collection.campaigning import named, typed_films


def test_rows_are_filtered_sorted_and_changed_together(page, actor):
    campaign = typed_films(actor)
    page.goto(campaign.get_absolute_url() + "entities/")
    names = page.locator("td.name")
    page.get_by_role("link", name="Minutes").click()
    expect(names).to_have_text(["Silverado", "Vertigo", "Shane", "Blink"])
    expect(page.get_by_role("button", name="Reject")).to_be_disabled()
    page.get_by_label("Choose Shane").check()
    inspect(page, "entity-table")

    page.get_by_role("combobox", name="Genre").select_option("western")
    page.get_by_role("combobox", name="Minutes").fill("over 100")
    page.get_by_role("button", name="Filter").click()
    expect(names).to_have_text(["Silverado", "Shane"])
    page.get_by_label("Choose every row").check()
    page.get_by_label("What to set").select_option("Colour")
    page.get_by_label("Set it to").fill("full")
    page.get_by_label("Set it to").press("Enter")
    expect(page.locator("td.choice")).to_have_text(["Full", "Full"])

    page.get_by_label("Choose Shane").check()
    page.get_by_role("button", name="Reject").click()
    page.locator("dialog button[value=yes]").click()
    expect(page.get_by_role("status")).to_contain_text("1 entity was rejected.")
    expect(names).to_have_text(["Silverado"])
    assert named(campaign, "rejected") == ["Shane"]


def test_the_list_is_published_under_a_chosen_licence(page, actor):
    page.goto(typed_films(actor, title="<b>Films</b>").get_absolute_url())
    page.get_by_role("link", name="Publish").click()
    expect(page.get_by_role("row", name="western 10 2")).to_be_attached()
    expect(page.get_by_role("heading", level=3)).to_have_text("<b>Films</b>")
    inspect(page, "publish")
    page.set_viewport_size(PHONE)
    datasheet = page.get_by_role("region", name="The datasheet")
    assert datasheet.evaluate("box => box.scrollHeight <= box.clientHeight")
    for licence in ("CC0-1.0", "ODbL-1.0"):
        page.get_by_label(licence).check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the zip").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert licence in archive.read("LICENSE.md").decode()
