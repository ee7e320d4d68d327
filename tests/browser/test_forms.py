import pytest
from playwright.sync_api import expect

from collection.services.campaigns import campaigns
from muster.api import keys
from tests.browser.conftest import BUTTONS_OFF_SCREEN, PHONE, inspect
from tests.collection.campaigning import crowd_of, fresh, named, start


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
    for name in ("Vertigo", "Giant"):
        page.get_by_label("Name").fill(name)
        page.get_by_label("1950s").check()
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_role("status")).to_contain_text(name)
        page.wait_for_load_state()
    page.go_back()
    expect(page.get_by_role("heading", name="Name a film")).to_be_visible()
    assert (campaign.workers.count(), named(campaign)) == (1, ["Giant", "Vertigo"])


def test_the_campaign_form_keeps_its_text_and_a_double_click_starts_one_campaign(page, workspace):
    crowd = crowd_of(workspace, 2)
    page.goto("/w/default/campaigns/new/")
    page.get_by_label("What should people name?").fill("a film")
    page.get_by_label("balanced by").fill("decade")
    page.get_by_label("Values and their shares").fill("1950s\n1980s")
    page.get_by_label("How many in all?").fill("4")
    page.get_by_label("Choose a crowd").select_option(str(crowd.pk))
    # The first click's request, whose response the second click abandons.
    page.evaluate("fetch('', {method: 'POST', body: new FormData(terms)}).then(() => 1)")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.get_by_text("already been sent")).to_be_visible()
    assert workspace.campaigns.get().workers.count() == 2


def test_an_error_far_down_a_page_is_brought_into_view(page, workspace):
    crowd = crowd_of(workspace, 10)
    page.set_viewport_size(PHONE)
    page.goto(crowd.get_absolute_url())
    page.locator("#refine [name=query]").fill(" ")
    page.get_by_role("button", name="Update the crowd").click()
    expect(page.locator("#refine [role=alert]")).to_be_in_viewport()
    assert page.evaluate("scrollY") > PHONE["height"]


def test_an_owner_on_a_phone_reaches_each_rows_buttons_and_deletes_the_workspace(page, actor, viewer):
    keys.create(actor, "The nightly export to the warehouse", "viewer")
    page.set_viewport_size(PHONE)
    for name in ("members", "keys"):
        page.goto(f"/w/default/{name}/")
        assert not page.evaluate(BUTTONS_OFF_SCREEN)
    page.goto("/w/default/delete/")
    inspect(page, "delete-workspace")
    page.get_by_label("type its name").fill("My workspace")
    page.get_by_role("button", name="Delete the workspace").click()
    expect(page.get_by_text("My workspace is deleted")).to_be_visible()


def test_a_new_key_survives_a_reload_and_back_leads_to_the_list(page, workspace):
    page.goto("/w/default/keys/")
    page.get_by_label("Name").fill("Script")
    page.get_by_role("button", name="Make key").click()
    secret = page.inner_text("#secret")
    page.reload()
    assert page.inner_text("#secret") == secret
    page.get_by_role("link", name="Webhooks").click()
    page.wait_for_url("**/webhooks/")
    page.go_back()
    expect(page.get_by_role("button", name="Revoke")).to_be_visible()
    assert secret not in page.content()
