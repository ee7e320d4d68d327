import pytest
from django.test import Client

from collection.models import Campaign
from collection.services.campaigns import campaigns
from muster.workspaces.models import Workspace
from muster.workspaces.views import BACKEND
from recruit.models import Pool
from tests.collection.campaigning import TEN_CENTS, crowd_of, fresh, hire, say, start


@pytest.fixture
def campaign(actor):
    return start(actor, crowd_of(actor.workspace, 2, email="person{}@pool.example"), reward=TEN_CENTS)


def act(client, action, *rows, **more):
    path = f"/admin/{rows[0]._meta.app_label}/{rows[0]._meta.model_name}/"
    sent = {"action": action, "_selected_action": [row.pk for row in rows], **more}
    return client.post(path, sent, follow=True)


@pytest.mark.parametrize(
    ("action", "row_of", "is_done"),
    [
        ("close", lambda campaign: campaign, lambda row: fresh(row).state == "closed"),
        ("block", hire, lambda row: fresh(row).state == "blocked"),
        ("revoke", hire, lambda row: fresh(row).token != row.token),
        ("delete", lambda campaign: campaign, lambda row: not Campaign.objects.exists()),
        ("delete", lambda campaign: campaign.crowd.pool, lambda row: not Pool.objects.get().crowds.exists()),
        ("delete", lambda campaign: campaign.workspace, lambda row: Workspace.objects.get().deleting),
    ],
)
def test_destructive_admin_actions_ask_for_confirmation(admin_client, campaign, action, row_of, is_done):
    row = row_of(campaign)
    assert "Yes, go ahead" in act(admin_client, action, row).text
    assert not is_done(row)
    act(admin_client, action, row, confirmed="yes")
    assert is_done(row)


def test_the_admin_cannot_delete_a_campaign_that_has_a_ledger(admin_client, campaign):
    say(hire(campaign), "Vertigo")
    assert "kept for the record" in act(admin_client, "delete", campaign, confirmed="yes").text
    assert Campaign.objects.get() == campaign


def test_pausing_leaves_a_closed_campaign_closed(admin_client, actor, campaign):
    campaigns.set_state(actor, campaign, "closed")
    assert "nothing to pause" in act(admin_client, "pause", campaign).text
    assert fresh(campaign).state == "closed"


def test_any_worker_can_be_erased(admin_client, campaign):
    invited, other = campaign.workers.order_by("pk")
    outsider = hire(campaign, origin="open", contact="zoe@people.example")
    assert "Yes, go ahead" in act(admin_client, "erase", invited, outsider).text
    assert fresh(outsider).contact
    act(admin_client, "erase", invited, outsider, confirmed="yes")
    assert (fresh(invited).person, fresh(outsider).contact) == (None, "")
    assert list(campaign.crowd.pool.people.all()) == [other.person]


def test_workers_are_found_by_address_and_pseudonym(admin_client, viewer, campaign):
    invited, outsider = campaign.workers.earliest("pk"), hire(campaign, contact="zoe@people.example")
    page, viewers_client = f"{campaign.get_absolute_url()}workers/", Client()
    viewers_client.force_login(viewer, BACKEND)
    for text, worker in [
        ("Person0@pool.example", invited),
        ("zoe@people.example", outsider),
        (outsider.pseudonym, outsider),
        (invited.alias, invited),
    ]:
        in_console = admin_client.get("/admin/collection/worker/", {"q": text}).context["cl"].result_list
        assert (
            list(in_console) == list(admin_client.get(page, {"q": text}).context["listing"].page) == [worker]
        )
        for_viewer = viewers_client.get(page, {"q": text}).context["listing"].page
        assert list(for_viewer) == ([] if "@" in text else [worker])
