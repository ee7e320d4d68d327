"""Editing values and fields in rows, and answering typed fields."""

from playwright.sync_api import expect

from collection.models import Campaign
from collection.services.campaigns.terms import Terms
from tests.browser.conftest import inspect
from tests.collection.campaigning import TYPED_FIELDS, hire, start


def paste(page, target, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    target.press("Control+V")


def cell(page, label):
    return page.get_by_label(label, exact=True)


def test_values_and_fields_are_typed_pasted_and_rearranged_in_rows(page):
    page.get_by_role("button", name="Invite people").click()
    page.get_by_label("What should people name?").fill("a restaurant")
    page.get_by_label("balanced by").fill("borough")
    page.get_by_label("How many in all?").fill("100")
    box = page.get_by_label("Values and their shares")
    paste(page, box, "red 2\nblue 1")
    expect(page.get_by_role("alert")).to_contain_text("could be a share or part of the name")
    box.fill("")
    paste(page, box, "Borough\tShare\nBronx\t10\nQueens, NY\t20\nNowhere\t5\n")
    expect(cell(page, "Value 2")).to_have_value("Queens, NY")
    box.press_sequentially("Brooklyn\n")
    cell(page, "Move up value 4").click()
    cell(page, "Remove value 4").click()
    paste(page, cell(page, "Share 1"), "20%\n30%\n50%")
    expect(page.locator(".preview")).to_contain_text("Brooklyn: 50")

    page.get_by_text("Ask more about each name").click()
    paste(page, page.get_by_label("Extra fields"), "Seats\tnumber\t500 to 1\nWebsite")
    cell(page, "Type 2").select_option("link")
    cell(page, "Needed 2").select_option("optional")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.locator("#id_extra_fields_error")).to_contain_text("from a lower number")
    cell(page, "Range or choices 1").fill("1 to 500")
    page.get_by_role("link", name="Campaigns").click()
    page.go_back()
    expect(page.locator(".preview")).to_contain_text("from 1 to 500")
    inspect(page, "rows-form")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.get_by_text("This is a draft")).to_be_visible()
    terms = Terms.of(Campaign.objects.get())
    assert list(terms.attributes[0].target.items()) == [("Bronx", 20), ("Queens, NY", 30), ("Brooklyn", 50)]
    assert terms.extra_fields == [
        {"name": "Seats", "required": True, "kind": "number", "minimum": 1, "maximum": 500},
        {"name": "Website", "required": False, "kind": "link"},
    ]


def test_five_hundred_values_are_edited_with_the_script_and_without(page, new_page, actor):
    campaign = start(actor, target={f"Zone {n}": 1 for n in range(500)}, size=1000, extra_fields=TYPED_FIELDS)
    address = campaign.get_absolute_url() + "edit/"
    page.goto(address)
    cell(page, "Value 499").press("Enter")
    expect(cell(page, "Value 500")).to_be_focused()
    cell(page, "Value 500").fill("The last")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    plain = new_page(java_script_enabled=False, storage_state=page.context.storage_state())
    plain.goto(address)
    box = plain.get_by_label("Values and their shares")
    box.fill(box.input_value().replace("“Zone 0”", "The first"))
    plain.get_by_role("button", name="Save", exact=True).click()
    expect(plain.get_by_text("Saved.")).to_be_visible()
    saved = Campaign.objects.get()
    values = list(Terms.of(saved).attributes[0].target)
    assert (len(values), values[0], values[-1]) == (500, "The first", "The last")
    assert saved.extra_fields == campaign.extra_fields


def test_a_worker_fills_in_each_type_of_field(new_page, actor):
    campaign = start(actor, extra_fields=TYPED_FIELDS)
    phone = new_page()
    phone.goto(hire(campaign).path)
    phone.get_by_role("button", name="Continue").click()
    phone.get_by_label("Name", exact=True).fill("Vertigo")
    phone.get_by_label("1950s").check()
    phone.get_by_label("Minutes").fill("128")
    phone.get_by_label("Seen").fill("2020-01-31")
    phone.get_by_label("Colour").select_option("Full")
    inspect(phone, "fields-question")
    phone.get_by_label("Page").fill("example.org/vertigo")
    phone.get_by_role("button", name="Send").click()
    expect(phone.get_by_role("status")).to_contain_text("Vertigo")
    assert campaign.entities.get().details == {
        "Minutes": "128",
        "Seen": "2020-01-31",
        "Page": "https://example.org/vertigo",
        "Colour": "Full",
    }
