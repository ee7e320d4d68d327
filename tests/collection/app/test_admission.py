import pytest

from collection.services.campaigns import campaigns
from tests.collection.app.test_worker_pages import agree, hidden
from tests.collection.campaigning import TEN_CENTS, crowd_of, edit, fresh, hire, say, start


def spend_the_budget(actor, campaign):
    say(hire(campaign), "Vertigo")


def complete(actor, campaign):
    say(hire(campaign), "Vertigo")
    edit(actor, campaign, size=1, target={"1950s": 1})


@pytest.fixture
def campaign(actor):
    campaign = start(actor, crowd_of(actor.workspace, 1), reward=TEN_CENTS, budget=TEN_CENTS)
    campaigns.set_open_link(actor, campaign, places=1)
    return fresh(campaign)


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (spend_the_budget, "budget for this list is used up"),
        (complete, "everything we need"),
        (lambda actor, campaign: campaigns.set_state(actor, campaign, "paused"), "is paused"),
        (lambda actor, campaign: campaigns.set_state(actor, campaign, "closed"), "has closed"),
        (lambda actor, campaign: hire(campaign, origin="open"), "places have been taken"),
    ],
)
def test_the_open_link_refuses_before_the_terms_and_again_at_consent(actor, client, campaign, event, reason):
    opened_earlier = hidden(client.get(campaign.open_link)) | {"contact": "zoe@people.example"}
    event(actor, campaign)
    workers = campaign.workers.count()
    for page in (client.get(campaign.open_link), client.post(campaign.open_link, opened_earlier)):
        assert reason in page.text
        assert "I agree" not in page.text
    assert reason in client.get(f"/api/join/{campaign.open_token}").json()["refusal"]
    assert campaign.workers.count() == workers


def test_a_personal_link_asks_no_consent_once_the_budget_is_spent(actor, client, campaign):
    invited = campaign.workers.get()
    spend_the_budget(actor, campaign)
    page = client.get(invited.path).text
    assert "used up" in page
    assert "I agree" not in page


def test_a_worker_from_prolific_can_come_back_after_the_end(actor, client, campaign):
    campaigns.set_open_link(actor, campaign, places=1, prolific_code="C0DE")
    link = f"{campaign.open_link}?PROLIFIC_PID=abc123&SESSION_ID=one"
    path = agree(client, link).url
    campaigns.set_state(actor, campaign, "closed")
    assert agree(client, link).url == path
    assert "return your submission" in client.get(link.replace("abc123", "other")).text
