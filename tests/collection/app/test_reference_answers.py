"""Answers in a campaign that has a reference list."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collection import checking
from collection.models import Entity
from collection.services.campaigns import exports, trials
from collection.services.campaigns.terms import AttributeTerms
from collection.services.curating import confirmation, curation, known
from collection.services.workers import workers
from collection.services.working import answering, consent, correcting, resolving, trust
from collection.statuses import Wait
from tests.collection.app.test_worker_pages import hidden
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
from tests.collection.references import attach, film_campaign, send
from tests.conftest import run_jobs


@pytest.fixture
def campaign(actor):
    campaign = film_campaign(actor)
    attach(actor, campaign)
    yield campaign
    assert_sound(campaign)


def test_an_alias_is_enough_and_the_row_outranks_what_was_typed(actor, campaign):
    worker = hire(campaign)
    assert send(worker, "sueurs FROIDES", decade="1984", genre="banana", director="Me").accepted
    vertigo = entity(campaign, "Vertigo")
    assert vertigo.values == {"decade": "1950s", "genre": "Thriller"}
    assert vertigo.details == {"Year": "1958", "Director": "Alfred Hitchcock"}
    assert (vertigo.answers.get().name, fresh(worker).earned) == ("sueurs FROIDES", TEN_CENTS)
    header, [row] = exports.export(actor, campaign, "entities")
    exported = dict(zip(header, row, strict=True))
    assert (exported["reference_id"], exported["confirmed"]) == ("f1", "reference")


def test_aliases_are_repeats_and_never_outvote_the_name(campaign):
    send(hire(campaign), "Aliens")
    for worker in hire(campaign, 2):
        campaign.tasks.filter(pk=task_of(worker).pk).update(avoid=[])
        assert "already have “Aliens”" in send(worker, "Alien 2").receipt
    assert list(campaign.entities.values_list("name", "mentions")) == [("Aliens", 3)]


def test_namesakes_are_put_to_the_worker_and_stay_two_things(campaign):
    worker = hire(campaign)
    namesakes = send(worker, "the fly").follow_up.namesakes
    assert [each.description for each in namesakes] == [
        "1958 · Horror · Kurt Neumann",
        "1986 · Horror · David Cronenberg",
    ]
    assert not campaign.entities.exists()
    assert send(worker, "the fly", namesake=1).follow_up.namesakes == namesakes  # That is Vertigo's number.
    assert send(worker, "the fly", namesake=namesakes[1].number).accepted
    assert send(worker, "The Fly (1958)").accepted
    assert sorted(campaign.entities.values_list("reference_id", flat=True)) == ["f2", "f3"]
    assert not campaign.reviews.exists()


def test_a_qualifier_that_the_row_lacks_is_asked_about(campaign):
    worker = hire(campaign)
    assert [each.name for each in send(worker, "Vertigo (1982)").follow_up.namesakes] == ["Vertigo"]
    assert send(worker, "Vertigo (1982)", namesake=0).follow_up.attributes == ["decade", "genre"]


def test_too_many_namesakes_are_not_shown(actor):
    campaign = start(actor)
    attach(actor, campaign, "name,decade,state\n" + "".join(f"Home,1950s,S{n}\n" for n in range(13)))
    worker = hire(campaign)
    screen = send(worker, "Home")
    assert (screen.follow_up, "in brackets" in screen.receipt) == (None, True)
    assert send(worker, "Home, S7").accepted
    assert entity(campaign, "Home").reference_id == "Home #8"


def test_the_worker_is_asked_only_for_what_the_row_lacks(campaign):
    worker = hire(campaign)
    screen = send(worker, "Marty")
    assert (screen.follow_up.attributes, screen.follow_up.fields, screen.receipt) == (
        ["genre"],
        ["Director"],
        "",
    )
    assert "not one of the choices" in send(worker, "Marty", genre="Opera", director="Mann").receipt
    assert send(worker, "Marty", genre="Horror", director="Mann").accepted
    assert entity(campaign, "Marty").details == {"Year": "1955", "Director": "Mann"}
    assert not worker.guesses.exists()


def test_of_a_rows_several_values_one_that_was_asked_for_is_taken(campaign):
    worker = hire(campaign)
    ids = [campaign.scheme.find_value(name)[1].id for name in ("1980s", "Thriller")]
    campaign.tasks.filter(pk=task_of(worker).pk).update(values=ids)
    send(worker, "Aliens")
    assert entity(campaign, "Aliens").values["genre"] == "Thriller"


def test_an_open_attribute_is_written_in_from_the_row(actor):
    campaign = start(actor, attributes=[AttributeTerms("director", kind="open", limit=1)])
    attach(actor, campaign, "name,director\nRope,Hitchcock\nVertigo,hitchcock\n")
    for name in ("Rope", "Vertigo"):
        send(hire(campaign), name)
    assert (named(campaign), named(campaign, "spare")) == (["Rope"], ["Vertigo"])


@pytest.mark.parametrize(("decide", "earned"), [(curation.restore, TEN_CENTS), (curation.reject, 0)])
def test_another_name_waits_for_the_requester(actor, campaign, owner_client, decide, earned):
    worker = hire(campaign)
    assert send(worker, "Them!").follow_up.attributes == ["decade", "genre"]
    assert send(worker, "Them!", decade="1954", genre="Horror", director="Douglas").accepted
    assert (named(campaign), fresh(worker).earned) == ([], 0)
    assert "reference list lacks this name" in owner_client.get(f"{campaign.get_absolute_url()}review/").text
    decide(actor, entity(campaign, "Them!"))
    assert (len(named(campaign)), fresh(worker).earned) == (bool(earned), earned)


def test_a_refusal_is_the_same_whether_or_not_the_name_is_listed(actor, campaign):
    attach(actor, campaign, other_names="refuse")
    worker = hire(campaign)
    receipts = {send(worker, name).receipt.replace(name, "") for name in ("Jaws", "Shane", "Them!")}
    assert (len(receipts), campaign.entities.count(), worker.guesses.count()) == (1, 0, 3)


@pytest.mark.parametrize("other_names", ["review", "refuse"])
def test_guessing_runs_out_and_then_tells_nothing(actor, campaign, other_names):
    attach(actor, campaign, other_names=other_names)
    worker = hire(campaign)
    for number in [0, 0, *range(resolving.FREE_GUESSES)]:
        assert "Too many" not in send(worker, distinct_name(number), decade="banana").receipt
    assert all("Too many" in send(worker, name).receipt for name in ("Vertigo", "The Fly", "Them!"))
    assert resolving.out_of_guesses(campaign) == [worker]
    workers.vouch(actor, campaign, [worker.pk])
    assert send(worker, "Vertigo").accepted


def test_joining_again_gives_few_more_guesses(campaign, monkeypatch):
    monkeypatch.setattr(resolving, "NETWORK_GUESSES", 5)
    for worker in hire(campaign, 2, address="one"):
        for number in range(7):
            send(worker, distinct_name(number))
    assert [each.guesses.count() for each in campaign.workers.order_by("pk")] == [5, 3]


def test_a_finished_task_looks_nothing_up(campaign, client):
    worker = hire(campaign)
    task = task_of(worker)
    answering.pass_task(worker, task.pk)
    pages = [
        client.post(worker.path, {"action": "answer", "task": task.pk, "name": name}).text.replace(name, "")
        for name in ("The Fly", "Them!")
    ]
    assert pages[0] == pages[1]


@pytest.fixture
def checked(actor):
    """The first 30 names are listed with their decade, and the next 30 without."""
    campaign = start(actor, size=200, check_share=0.3)
    rows = (f"{distinct_name(number)},{'1950s' if number < 30 else ''}\n" for number in range(60))
    attach(actor, campaign, "name,decade\n" + "".join(rows))
    return campaign


def test_listed_names_need_no_check_and_earn_no_trusted_vote(checked):
    worker = hire(checked)
    assert all(send(worker, distinct_name(number)).accepted for number in range(30))
    accomplice = hire(checked)
    for number in range(30):
        checked.tasks.update(avoid=[])
        send(accomplice, distinct_name(number))
    trust.assess(fresh(checked), fresh(worker))
    assert checking.TRUSTED_SUSPICION < fresh(worker).suspicion < checking.NEWCOMER_SUSPICION
    assert task_of(hire(checked)).entity_id is None


def test_listed_names_do_not_excuse_the_values_typed_between_them(checked):
    worker, typed = hire(checked), 0
    while task_of(worker) is not Wait.UNCONFIRMED:
        send(worker, distinct_name(typed))
        say(worker, distinct_name(30 + typed), "1980s")
        typed += 1
    assert checking.scheduling.NEWCOMER_NAME_LIMIT < typed < 15
    checker = hire(checked)
    check = task_of(checker)
    assert not checked.entities.filter(
        pk__in=[check.entity_id, *check.alternatives], values_from_reference=True
    )
    answering.judge(checker, check.pk, right=False)
    assert confirmation.confirmations(checked)[check.entity_id] == "disputed"


def test_a_name_that_the_requester_has_is_a_repeat_under_any_alias(actor, campaign):
    known.load(actor, campaign, [("Alien 2", {})])
    run_jobs()
    assert "already have" in send(hire(campaign), "Aliens").receipt
    assert named(campaign) == []


def test_the_requester_outranks_the_row_and_a_merge_can_be_undone(actor, campaign):
    worker = hire(campaign)
    send(worker, "Vertgo", decade="1958", genre="Thriller", director="Hitch")
    curation.restore(actor, typo := entity(campaign, "Vertgo"))
    send(worker, "Aliens")
    curation.merge(actor, aliens := entity(campaign, "Aliens"), typo)
    assert (fresh(typo).name, fresh(typo).reference_id) == ("Aliens", "f4")
    curation.unmerge(actor, aliens)
    assert [(each.name, each.reference_id) for each in map(fresh, (typo, aliens))] == [
        ("Vertgo", None),
        ("Aliens", "f4"),
    ]
    curation.overrule(actor, aliens, {"decade": "1959"})
    send(hire(campaign), "Aliens")
    assert (fresh(aliens).details["Year"], fresh(aliens).state) == ("1959", Entity.State.COLLECTED)


def test_a_correction_cannot_get_past_the_list(campaign):
    worker = hire(campaign)
    task = task_of(worker)
    send(worker, "Vertigo")
    correcting.correct(worker, task.pk, "Them!", {"decade": "1958", "genre": "Thriller"}, {"Director": "D"})
    assert (named(campaign), named(campaign, "flagged"), fresh(worker).earned) == ([], ["Them!"], 0)
    assert worker.guesses.count() == 1


def test_a_worker_who_picked_the_wrong_namesake_can_pick_again(client, campaign):
    worker = hire(campaign)
    task = task_of(worker)
    wrong, right = (each.number for each in send(worker, "The Fly").follow_up.namesakes)
    send(worker, "The Fly", wrong)
    asked = client.post(worker.path, {"action": "correct", "task": task.pk, "name": "The Fly"})
    client.post(worker.path, hidden(asked) | {"namesake": right})
    assert (campaign.entities.get().reference_id, fresh(worker).earned) == ("f3", TEN_CENTS)


def test_a_trial_uses_the_list(actor, campaign):
    worker = trials.begin(actor, campaign)
    worker.campaign.workers.update(consented=True)
    assert "Vertigo" in send(worker, "Sueurs froides").receipt


def test_the_api_asks_and_takes_a_namesake(campaign, client):
    worker = hire(campaign)
    path = f"/api{worker.path}tasks/{task_of(worker).pk}/answer"
    asked = client.post(path, {"name": "The Fly"}, "application/json").json()
    number = asked["follow_up"]["namesakes"][0]["number"]
    assert client.post(path, {"name": "The Fly", "namesake": number}, "application/json").json()["accepted"]


def test_a_campaign_without_a_list_never_asks_about_one(actor, client):
    worker = hire(start(actor, check_share=0.3))
    sent = {"action": "answer", "task": task_of(worker).pk, "name": "Vertigo", "value": "1950s"}
    with CaptureQueriesContext(connection) as queries:
        assert "is on the list" in client.post(worker.path, sent).text
    assert not [each for each in queries if "collection_reference" in each["sql"] or "_guess" in each["sql"]]


@pytest.mark.parametrize("is_rejected", [False, True])
def test_a_misspelling_that_is_out_does_not_hold_up_the_listed_name(actor, campaign, is_rejected):
    worker = hire(campaign)
    send(worker, "Vertigoo", decade="1958", genre="Thriller", director="Alfred Hitchcock")
    if is_rejected:
        curation.reject(actor, entity(campaign, "Vertigoo"))
    assert "is on the list" in send(worker, "Vertigo").receipt
    assert fresh(worker).earned == TEN_CENTS


def test_a_name_with_an_article_of_the_campaigns_language_is_asked_about(actor):
    campaign = film_campaign(actor, language="es")
    attach(actor, campaign, other_names="refuse")
    worker = hire(campaign)
    [namesake] = send(worker, "el Vértigo").follow_up.namesakes
    assert send(worker, "el Vértigo", namesake=namesake.number).accepted
    assert named(campaign) == ["Vertigo"]


def test_a_rows_fields_are_not_held_to_the_rules_for_typing(actor):
    fields = [{"name": "Director"}, {"name": "Hours", "kind": "number"}]
    campaign = film_campaign(actor, language="es", extra_fields=fields)
    rows = "".join(f"f1,Vertigo,1958,Thriller,{letter * 200},2.133\n" for letter in "ab")
    attach(actor, campaign, "id,name,year,genre,director,hours\n" + rows)
    assert send(hire(campaign), "Vertigo").accepted
    assert entity(campaign, "Vertigo").details["Hours"] == "2.133"


def test_a_trial_knows_the_aliases_of_names_that_the_requester_has(actor, campaign):
    known.load(actor, campaign, [("Aliens", {})])
    run_jobs()
    worker = trials.begin(actor, campaign)
    worker.campaign.workers.update(consented=True)
    attach(actor, campaign, "id,name,year,genre,director\nf4,Them!,1954,Horror,Douglas")
    assert send(worker, "Them!").accepted
    attach(actor, campaign, "id,name,aka,year,genre,director\nf4,Aliens,Alien 2,1986,Horror,Cameron")
    assert not worker.campaign.entities.exclude(reference_id=None).exists()

    worker = trials.begin(actor, campaign)
    worker.campaign.workers.update(consented=True)
    assert "already have “Aliens”" in send(worker, "Alien 2").receipt


def test_the_terms_say_that_a_name_outside_the_list_may_not_count(actor):
    campaign = film_campaign(actor)
    assert "reference list" not in consent.text_for(campaign)
    attach(actor, campaign)
    assert "looked up in a reference list" in consent.text_for(campaign)
