import pytest

from collection.services.campaigns import campaigns
from collection.services.workers import workers
from collection.services.working import consent
from muster.errors import MusterError
from tests.collection.campaigning import TEN_CENTS, crowd_of, fresh, start
from tests.conftest import run_jobs


@pytest.fixture
def campaign(actor):
    campaign = start(actor, crowd_of(actor.workspace, 1, email="invited@people.example"), reward=TEN_CENTS)
    campaigns.set_open_link(actor, campaign, places=10)
    return campaign


def join(campaign, address="192.0.2.1", **who):
    return consent.join(campaign, consent.version_of(consent.text_for(fresh(campaign))), address, **who)


@pytest.mark.parametrize(
    "again", ["ANN.LEE@gmail.com", " annlee+2@googlemail.com", "Invited+x@people.example"]
)
def test_one_payout_address_is_one_worker(campaign, again):
    join(campaign, contact="ann.lee@gmail.com")
    with pytest.raises(MusterError, match="already joined"):
        join(campaign, "192.0.2.2", contact=again)
    assert campaign.workers.count() == 2


def test_the_link_goes_once_to_the_address_on_record_and_never_to_the_page(
    campaign, client, settings, mailoutbox
):
    settings.MUSTER_CAN_MAIL = True
    worker = join(campaign, contact="ann@people.example")
    sent = {
        "version": consent.version_of(consent.text_for(fresh(campaign))),
        "contact": "ann+x@people.example",
    }
    for _ in range(2):
        response = client.post(fresh(campaign).open_link, sent, REMOTE_ADDR="192.0.2.1")
        assert (response.status_code, worker.token in response.text) == (400, False)
    run_jobs()
    assert [(mail.to, worker.link in mail.body) for mail in mailoutbox] == [(["ann@people.example"], True)]


@pytest.mark.parametrize(("first", "second"), [("", ""), ("one", "two")])
def test_a_prolific_id_alone_does_not_lead_to_its_link(actor, campaign, first, second):
    campaigns.set_open_link(actor, campaign, places=10, prolific_code="C0DE")
    join(campaign, prolific_id="abc1", session=first)
    for again in ("abc1", "ABC1"):
        with pytest.raises(MusterError, match="already taken part"):
            join(campaign, prolific_id=again, session=second)


def test_the_addresses_of_one_ipv6_home_are_one_network(campaign):
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:1::1", "::ffff:192.0.2.1", "192.0.2.1"]
    networks = [join(campaign, address).address for address in addresses]
    assert [networks.index(each) for each in networks] == [0, 0, 2, 3, 3]


def test_the_link_can_be_asked_for_when_the_places_are_taken(actor, campaign, client, settings, mailoutbox):
    settings.MUSTER_CAN_MAIL = True
    campaigns.set_open_link(actor, campaign, places=1)
    worker, link = join(campaign, contact="ann@people.example"), fresh(campaign).open_link
    assert "Send my link" in client.get(link).text
    assert "places have been taken" in client.post(link, {"contact": "bob@people.example"}).text
    assert worker.token not in client.post(link, {"contact": "ann@people.example"}).text
    run_jobs()
    assert [(mail.to, worker.link in mail.body) for mail in mailoutbox] == [(["ann@people.example"], True)]


def test_somebody_who_has_joined_is_not_enrolled_from_a_pool_as_well(actor, campaign):
    join(campaign, contact="Person1+films@people.example")
    enrolled = workers.enrol(actor, campaign, crowd_of(actor.workspace, 2, email="person{}@people.example"))
    assert [worker.person.email for worker in enrolled] == ["person2@people.example"]
