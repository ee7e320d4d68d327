"""An opt-out link keeps its promise, whatever has become of the campaign or the pool."""

import pytest

from collection.services.campaigns import campaigns
from collection.services.inviting import invitations
from collection.services.workers import workers
from recruit.models import Person
from recruit.services.people import addresses, erasure
from recruit.services.pools import pools
from tests.collection.campaigning import fresh, start
from tests.conftest import run_jobs
from tests.recruit.app.community import HERON, NEW, empty_pool, is_out, stored


@pytest.fixture
def ann(actor):
    person = stored(empty_pool(actor, "Birders"), "table", "2", HERON, email="ann@x.org")
    return workers.add(start(actor), {person: "herons"})[0]


@pytest.mark.parametrize("deleted", ["campaign", "pool"])
def test_the_link_outlasts_a_deletion(actor, ann, client, deleted):
    if deleted == "campaign":
        campaigns.delete(actor, ann.campaign)
    else:
        pools.delete(actor, ann.person.pool)
        run_jobs()
    again = stored(empty_pool(actor, "Again"), "forum", "2", HERON)
    stranger = stored(empty_pool(actor, "Bakers"), "table", "2", NEW)
    assert "Opt out for good?" in client.get(ann.stop_path).text
    assert not fresh(again).opted_out
    assert "You have opted out" in client.post(ann.stop_path).text
    assert list(Person.objects.filter(opted_out=False)) == [stranger]
    assert is_out(stranger.pool, "slack", "2", email="ann@x.org")


def test_an_erased_persons_link_says_that_they_are_out(actor, ann, client):
    erasure.erase(actor, ann.person)
    assert "You have opted out" in client.get(ann.stop_path).text
    assert client.post(f"/api/answer/{ann.stop_token}/opt-out").status_code == 204


def test_an_opt_out_covers_other_people_with_the_same_email_address(actor, ann, client):
    pool = empty_pool(actor, "Chat")
    others = [stored(pool, "slack", name, NEW, email=f"{name}@X.org") for name in ("Ann", "ben", "cleo")]
    workers.add(ann.campaign, dict.fromkeys(others, "owls"))
    client.post(ann.stop_path)
    addresses.set_address(actor, others[1], "ANN@x.org")
    assert [each.person for each in invitations.recipients(ann.campaign, invitations.Mailing())] == others[2:]
