from playwright.sync_api import expect

from tests.browser.conftest import inspect
from tests.browser.test_recruit import click
from tests.recruit.app.community import write_posts
from tests.recruit.app.crowds.department import ABSTRACT, ROWS


def test_teaching_filtering_and_limiting_a_crowd(page, tmp_path):
    page.goto("/w/default/pools/imports/files/")
    page.get_by_label("Files of posts").set_input_files(write_posts(tmp_path / "department.jsonl", ROWS))
    page.get_by_label("Name of the pool").fill("Department")
    click(page, "Import")
    page.get_by_role("checkbox", name="lab").check()
    inspect(page, "import-attributes")
    click(page, "Import")
    expect(page.get_by_text("Kept as attributes: “lab”")).to_be_visible()

    page.get_by_label("People", exact=True).fill("4")
    page.get_by_label("Topic").fill(ABSTRACT)
    page.get_by_label("Topic").press("Enter")
    click(page, "Compact view", "link")
    seats = page.locator(".compact .seat")
    expect(seats).to_have_count(4)
    page.get_by_label("Wrong: Dev Patel").check()
    page.get_by_label("Right: Dev Patel").check()
    page.get_by_label("Wrong: Ada Finch").check()
    click(page, "Choose the rest again")
    expect(page.get_by_role("button", name="Unmark Ada Finch")).to_be_visible()
    expect(seats.first).to_contain_text("Dev Patel")

    page.get_by_text("Filter or limit by lab").click()
    page.get_by_label("At most, for each lab").fill("1")
    click(page, "Limit by lab")
    expect(page.get_by_text("At most 1 for each")).to_be_visible()
    expect(seats.filter(has_text="Cleo Marsh")).to_have_count(0)
    page.get_by_text("Filter or limit by lab").click()
    page.get_by_label("Kind of filter on lab").select_option("Is not")
    page.get_by_label("Value of lab").fill("Leeds")
    click(page, "Filter by lab")
    expect(page.get_by_text("Is not Leeds")).to_be_visible()
    page.locator(".phrases button").first.click()
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()
    page.get_by_text("Filter or limit by lab").click()
    inspect(page, "crowd-compact")

    click(page, "Left out", "link")
    page.get_by_label("People to leave out").fill("Finch, Ada\nZed Nobody")
    page.get_by_label("co-authors too").check()
    click(page, "Leave them out")
    expect(page.get_by_text("1 more person is left out as a co-author")).to_be_visible()
    expect(page.get_by_label("People to leave out")).to_have_value("Zed Nobody")
    inspect(page, "crowd-left-out")

    click(page, "Crowds", "link")
    page.get_by_text("Find people like somebody").click()
    page.get_by_label("Example people").fill("Gus Moreau")
    inspect(page, "crowds-examples")
    click(page, "Find people")
    expect(page.locator(".seat").first).to_contain_text("Hana Sato")
