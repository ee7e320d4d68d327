"""Checks, waiting workers and doubtful credit, in a browser."""

from playwright.sync_api import expect

from tests.browser.conftest import inspect
from tests.collection.campaigning import TEN_CENTS, distinct_name, fresh, hire, say, start


def test_a_checker_picks_a_name_and_the_requester_vouches_for_the_rest(page, new_page, actor):
    campaign = start(actor, size=100, check_share=0.3, reward=TEN_CENTS)
    authors = hire(campaign, 3, address="school")
    for number in range(17):
        say(authors[number // 8], distinct_name(number).title())

    page.goto(f"{campaign.get_absolute_url()}payments/")
    expect(page.get_by_role("button", name="Include the doubtful: 1.70")).to_be_visible()
    inspect(page, "payments-doubtful")
    page.goto(campaign.get_absolute_url())
    page.get_by_role("link", name="Look at the names").click()
    inspect(page, "workers-waiting")

    checking = new_page()
    checking.goto(hire(campaign).path)
    checking.get_by_role("button", name="Continue").click()
    inspect(checking, "worker-check-of-several")
    checking.get_by_role("button", name="Right").last.click()
    expect(checking.get_by_text("Thank you for checking")).to_be_visible()

    page.get_by_role("button", name="Vouch for them").last.click()
    expect(page.get_by_text("You have vouched for 1 worker")).to_be_visible()
    assert fresh(authors[-1]).vouched
    page.goto(f"{campaign.get_absolute_url()}entities/")
    expect(page.get_by_text("Checked by another worker")).to_have_count(1)
    inspect(page, "entities-confirmed")
