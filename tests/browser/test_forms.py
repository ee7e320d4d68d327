import pytest
from playwright.sync_api import expect

from collection.services import campaigns
from tests.collection.campaigning import fresh, named, start


@pytest.mark.parametrize("scripts", [True, False])
def test_a_worker_can_go_back_and_stays_one_worker(new_page, actor, scripts):
    campaign = start(actor, size=10)
    campaigns.set_open_link(actor, campaign, places=5)
    page = new_page(java_script_enabled=scripts)
    page.goto(fresh(campaign).open_link)
    page.get_by_role("button", name="I agree").click()
    page.wait_for_url("**/answer/**")
    page.go_back()
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Continue").click()
    for name in ("Vertigo", "Giant"):
        page.get_by_label("Name").fill(name)
        page.get_by_label("1950s").check()
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_role("status")).to_contain_text(name)
        page.wait_for_load_state()
    page.go_back()
    expect(page.get_by_role("heading", name="Name a film")).to_be_visible()
    assert (campaign.workers.count(), named(campaign)) == (1, ["Giant", "Vertigo"])
