from playwright.sync_api import expect

from tests.browser.conftest import inspect
from tests.browser.test_campaign import confirm
from tests.collection.campaigning import TEN_CENTS, entity, fresh, hire, named, say, start


def test_a_worker_is_asked_and_the_requester_settles_and_corrects(page, actor):
    campaign = start(actor, size=40, reward=TEN_CENTS, extra_fields=[{"name": "County", "required": False}])
    first, second = hire(campaign, 2)
    for name in ("Kensington", "Stratford", "Stretford", "Kittywake", "Kittiwake"):
        say(first, name, County="Kent")

    page.goto(second.path)
    page.get_by_role("button").first.click()
    page.get_by_label("Name").fill("Kennington")
    page.get_by_label("1950s").check()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("heading", name="Is this the same as Kensington?")).to_be_visible()
    inspect(page, "worker-compare")
    page.get_by_role("button", name="Different").click()
    expect(page.get_by_text("Its credit waits")).to_be_visible()

    page.goto(f"{campaign.get_absolute_url()}review/")
    page.get_by_role("row", name="Kittiwake").get_by_label("The same").check()
    inspect(page, "review-many")
    page.get_by_role("button", name="The rest are different").click()
    confirm(page)
    expect(page.get_by_text("Decided 3 pairs")).to_be_visible()
    assert fresh(second).earned == TEN_CENTS

    page.goto(entity(campaign, "Kittywake").get_absolute_url())
    page.get_by_text("Correct its name or fields").click()
    page.get_by_label("Name", exact=True).fill("Kittiwake")
    inspect(page, "entity-correct")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("“Kittiwake” is corrected")).to_be_visible()
    assert named(campaign) == ["Kennington", "Kensington", "Kittiwake", "Stratford", "Stretford"]
