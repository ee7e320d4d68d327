"""A worker's list of their own answers, and correcting a slip."""

import pytest

from collection.estimation import Tally
from collection.services.campaigns import campaigns
from collection.services.curating import curation
from collection.services.paying import payouts
from collection.services.working import correcting
from muster.errors import MusterError
from tests.collection.app.test_worker_pages import agree, hidden
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)


@pytest.fixture
def campaign(actor):
    campaign = start(actor, reward=TEN_CENTS)
    yield campaign
    assert_sound(campaign)


def correct(worker, slip, name, value="1950s"):
    return correcting.correct(worker, worker.answers.get(name=slip).task_id, name, value)


def test_a_worker_sees_what_became_of_their_own_answers_only(actor, client, campaign):
    worker, other = hire(campaign, 2)
    task_of(worker)  # A name that is on the task's own avoid list would not be recorded.
    say(other, "Kensington")
    for name, value in [("Kensington", "1950s"), ("Giant", "1950s"), ("Shane", "1950s"), ("Tron", "1980s")]:
        say(worker, name, value)
    curation.reject(actor, entity(campaign, "Tron"))
    say(worker, "Kennington")
    say(other, "Aliens", "1980s")
    rows = client.get(f"/api/answer/{worker.token}/answers").json()["items"]
    assert [(row["name"], row["fate"], row["credit"], row["pay_waits"]) for row in rows] == [
        ("Kennington", "undecided", "0.00", True),
        ("Tron", "rejected", "0.00", False),
        ("Shane", "spare", "0.10", False),
        ("Giant", "listed", "0.10", False),
        ("Kensington", "repeat", "0.00", False),
    ]
    page = client.get(worker.answers_path)
    assert "Kept as a spare" in page.text
    assert "Aliens" not in page.text
    assert not page.cookies


def test_a_corrected_name_keeps_its_place_and_its_one_credit(client, campaign):
    worker, other = hire(campaign, 2)
    say(worker, "Vertgio")
    say(other, "Giant")
    say(other, "Shane")
    form = client.get(f"{worker.answers_path}?correct={worker.answers.get().task_id}")
    assert 'value="Vertgio"' in form.text
    sent = {"action": "correct", **hidden(form), "value": "1950s"}
    refused = client.post(worker.path, sent | {"name": "no idea"})
    assert (refused.status_code, hidden(refused)) == (400, hidden(form))
    assert "“Vertigo” is on the list" in client.post(worker.path, sent | {"name": "Vertigo"}).text
    assert "already had your reply" in client.post(worker.path, sent | {"name": "Vertigo"}).text
    assert "no longer be corrected" in client.post(worker.path, sent | {"name": "Marty"}).text
    assert (named(campaign), named(campaign, "spare")) == (["Giant", "Vertigo"], ["Shane"])
    assert (worker.ledger.count(), fresh(worker).earned, fresh(worker).contributed) == (1, TEN_CENTS, 1)


def test_a_corrected_value_frees_the_old_place(campaign):
    worker, other = hire(campaign, 2)
    for each, name in [(worker, "Tron"), (other, "Giant"), (other, "Shane")]:
        say(each, name)
    correct(worker, "Tron", "Tron", "1980s")
    assert named(campaign) == ["Giant", "Shane", "Tron"]
    assert list(Tally.from_json(fresh(worker).tally).answers) == [campaign.values.get(name="1980s").key]


@pytest.mark.parametrize(("name", "is_asked"), [("Kensington", False), ("Kennington", True)])
def test_a_correction_to_a_name_that_we_have_or_may_have_gives_up_the_credit(campaign, name, is_asked):
    worker, other = hire(campaign, 2)
    say(worker, "Giant")
    say(other, "Kensington")
    screen = correct(worker, "Giant", name)
    assert (screen.worker.earned, bool(screen.lookalikes)) == (0, is_asked)
    assert "Giant" not in named(campaign)
    with pytest.raises(MusterError, match="no longer"):
        correct(worker, name, "Giant")


def test_a_correction_that_is_kept_apart_in_review_is_paid_once(actor, campaign):
    worker, other = hire(campaign, 2)
    say(other, "Kensington")
    say(worker, "Giant")
    correct(worker, "Giant", "Kennington")
    curation.resolve(actor, campaign.reviews.get(), same=False)
    assert fresh(worker).earned == TEN_CENTS


def test_a_receipt_cannot_be_used_to_find_the_answer_that_pays(campaign):
    worker = hire(campaign)
    for name in ["Kensington", "Kennington", *map(distinct_name, range(4))]:
        say(worker, name)
    for unpaid in ("Kennington", distinct_name(3)):
        with pytest.raises(MusterError, match="no longer"):
            correct(worker, unpaid, "Tron", "1980s")


def show_in_a_check(campaign, **shown):
    campaign.tasks.filter(pk=task_of(hire(campaign)).pk).update(**shown)


DEALINGS = {
    "named by another": lambda actor, campaign, it: say(campaign.workers.last(), "giant"),
    "compared with another": lambda actor, campaign, it: say(hire(campaign), "Giants"),
    "checked": lambda actor, campaign, it: show_in_a_check(campaign, entity=it, reward=0),
    "an alternative in a check": lambda actor, campaign, it: show_in_a_check(
        campaign, entity=entity(campaign, "Tron"), alternatives=[it.pk], reward=0
    ),
    "rejected": lambda actor, campaign, it: curation.reject(actor, it),
    "overruled": lambda actor, campaign, it: curation.overrule(actor, it, "1950s"),
    "given a name": lambda actor, campaign, it: curation.correct(actor, it, {"name": "Giant"}),
    "paid out": lambda actor, campaign, it: payouts.pay_out(actor, campaign, "plain"),
    "closed": lambda actor, campaign, it: campaigns.set_state(actor, campaign, "closed"),
}


@pytest.mark.parametrize("dealing", DEALINGS)
def test_an_answer_that_somebody_else_has_dealt_with_stays(actor, campaign, dealing):
    worker = hire(campaign, contact="ada@people.example")
    task_of(hire(campaign))
    say(worker, "Tron", "1980s")
    say(worker, "Giant")
    DEALINGS[dealing](actor, campaign, entity(campaign, "Giant"))
    with pytest.raises(MusterError, match="no longer"):
        correct(worker, "Giant", "Shane")


def test_only_its_worker_can_correct_an_answer_and_only_soon(client, campaign, let_pass):
    worker, other = hire(campaign, 2)
    say(worker, "Giant")

    def send(sender):
        path = f"/api/answer/{sender.token}/tasks/{worker.answers.get().task_id}/correction"
        return client.post(path, {"name": "Shane", "value": "1950s"}, "application/json").status_code

    assert send(other) == 404
    let_pass(minutes=11)
    assert send(worker) == 400


def test_the_name_that_completed_the_list_can_be_corrected(actor):
    campaign = start(actor, size=2)
    worker = hire(campaign)
    say(worker, "Giant")
    say(worker, "Torn", "1980s")
    correct(worker, "Torn", "Tron", "1980s")
    assert (fresh(campaign).state, named(campaign)) == ("complete", ["Giant", "Tron"])


def test_the_first_question_follows_consent_on_the_open_link(actor, client):
    campaign = start(actor)
    campaigns.set_open_link(actor, campaign, places=1)
    assert 'name="name"' in agree(client, fresh(campaign).open_link, follow=True).text
