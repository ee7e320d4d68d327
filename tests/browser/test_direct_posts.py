from playwright.sync_api import expect

from tests.browser.conftest import inspect
from tests.collection.campaigning import crowd_of, start


def test_an_overlong_note_comes_back_to_be_shortened(page, actor, settings):
    settings.MUSTER_URL = "https://muster.example"
    campaign = start(actor, crowd_of(actor.workspace, 2, source="mastodon", handle="p{}@social.example"))
    page.goto(f"{campaign.get_absolute_url()}invitations/")
    note = page.get_by_label("A note of your own")
    page.get_by_label("By", exact=True).select_option("mastodon")
    note.fill("Do come. " * 50)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("Shorten the note by")
    expect(note).to_have_value("Do come. " * 50)
    inspect(page, "direct-post-too-long")

    note.fill("Do come.")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Mastodon filters direct posts")).to_be_visible()
    inspect(page, "direct-post")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("alert")).to_contain_text("Give your Mastodon server and an access token")
    expect(page.locator(".letter")).to_contain_text("Do come.")
