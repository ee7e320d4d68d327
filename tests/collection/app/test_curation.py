import pytest

from collection.services.curating import curation, known
from collection.services.paying import payouts
from collection.services.workers import workers
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    WARM_UP,
    assert_sound,
    distinct_name,
    edit,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)
from tests.conftest import run_jobs


@pytest.fixture
def campaign(actor):
    campaign = start(actor, reward=TEN_CENTS)
    yield campaign
    assert_sound(campaign)


def test_sequels_stay_apart(campaign):
    worker = hire(campaign)
    say(worker, "Rocky II", "1980s")
    say(worker, "Rocky III", "1980s")
    assert named(campaign) == ["Rocky II", "Rocky III"]
    assert not campaign.reviews.exists()


def test_an_automatic_merge_can_be_undone_and_is_then_credited(actor, campaign):
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Black Rain", "1980s")
    say(second, "Blackrain", "1980s", task)
    curation.unmerge(actor, entity(campaign, "Blackrain"))
    assert named(campaign) == ["Black Rain", "Blackrain"]
    assert fresh(second).earned == TEN_CENTS
    assert entity(campaign, "Black Rain").mentions == 1


@pytest.mark.parametrize(
    ("same", "collected", "earned"), [(True, ["Dune"], 0), (False, ["Dune", "Dune"], TEN_CENTS)]
)
def test_an_equal_name_with_another_value_counts_once_until_it_is_reviewed(
    actor, campaign, same, collected, earned
):
    first, second = hire(campaign, 2)
    say(first, "Dune", "1980s")
    assert "described differently" in say(second, "Dune", "1950s").receipt
    assert named(campaign) == ["Dune"]
    review = curation.open_reviews(campaign).get()
    curation.resolve(actor, review, same=same)
    assert (named(campaign), fresh(second).earned) == (collected, earned)
    with pytest.raises(MusterError, match="already decided"):
        curation.resolve(actor, review, same=same)


def test_a_doubtful_pair_counts_as_two_until_it_is_merged(actor, campaign):
    worker = hire(campaign)
    say(worker, "Star Wars: The Empire Strikes Back", "1980s")
    say(worker, "The Empire Strikes Back", "1980s")
    assert len(named(campaign)) == 2
    curation.resolve(actor, curation.open_reviews(campaign).get(), same=True)
    assert named(campaign) == ["Star Wars: The Empire Strikes Back"]
    assert fresh(worker).earned == TEN_CENTS


def test_the_weight_of_answers_decides_the_value_and_the_requester_can_overrule(actor, campaign):
    mistaken, *others = hire(campaign, 3)
    say(mistaken, "Vertigo", "1980s")
    vertigo = entity(campaign, "Vertigo")
    for worker, value in zip(others, ["1980s", "1950s"], strict=True):
        say(worker, "Vertigo", "1950s")
        assert str(fresh(vertigo).combination) == value
    curation.overrule(actor, vertigo, "1980s")
    say(hire(campaign), "Vertigo", "1950s")
    assert str(fresh(vertigo).combination) == "1980s"
    curation.overrule(actor, vertigo, None)
    assert str(fresh(vertigo).combination) == "1950s"


def test_merges_of_merges_come_apart_as_they_were_made(actor, campaign):
    edit(actor, campaign, size=10)
    worker = hire(campaign)
    for name in ("Ikiru", "To Live", "Vivre"):
        say(worker, name)
    curation.merge(actor, entity(campaign, "Vivre"), entity(campaign, "To Live"))
    curation.merge(actor, entity(campaign, "To Live"), entity(campaign, "Ikiru"))
    assert "already have “Ikiru”" in say(hire(campaign), "vivre").receipt
    with pytest.raises(MusterError, match="already one"):
        curation.merge(actor, entity(campaign, "Ikiru"), entity(campaign, "Vivre"))
    curation.unmerge(actor, entity(campaign, "To Live"))
    assert entity(campaign, "Vivre").root.name == "To Live"


def test_rejecting_reopens_the_place_and_takes_back_the_credit(actor, campaign):
    edit(actor, campaign, target={"1950s": 1}, size=1)
    worker = hire(campaign)
    say(worker, "Made Up")
    assert fresh(campaign).state == "complete"
    curation.reject(actor, entity(campaign, "Made Up"))
    assert (fresh(campaign).state, fresh(worker).earned) == ("running", 0)
    assert not say(worker, "Made Up").accepted
    curation.restore(actor, entity(campaign, "Made Up"))
    assert (fresh(campaign).state, fresh(worker).earned) == ("complete", TEN_CENTS)


def test_a_spare_takes_a_reopened_place(actor, campaign):
    worker = hire(campaign)
    for name in ("Vertigo", "Rashomon", "Giant"):
        say(worker, name)
    curation.reject(actor, entity(campaign, "Vertigo"))
    assert named(campaign) == ["Giant", "Rashomon"]


def test_credit_that_a_payout_lists_is_not_taken_back(actor, campaign):
    worker = hire(campaign)
    say(worker, "Vertigo")
    payouts.pay_out(actor, campaign, "plain")
    curation.reject(actor, entity(campaign, "Vertigo"))
    assert fresh(worker).earned == TEN_CENTS


def test_blocking_withdraws_what_nobody_else_named_and_reinstating_makes_no_twin(actor, campaign):
    edit(actor, campaign, size=10)
    suspect, witness, later = hire(campaign, 3)
    task = task_of(witness)
    for name in ("Vertigo", "Rashomon", "Giant"):
        say(suspect, name)
    say(witness, "Vertigo", task=task)
    workers.block(actor, suspect)
    assert (named(campaign), fresh(suspect).earned) == (["Vertigo"], TEN_CENTS)
    assert say(later, "Giant").accepted
    workers.reinstate(actor, suspect)
    assert (named(campaign), fresh(suspect).earned) == (["Giant", "Rashomon", "Vertigo"], 3 * TEN_CENTS)


def test_known_names_count_as_repeats_and_reopen_what_they_displace(actor, campaign, tmp_path):
    worker = hire(campaign)
    say(worker, "Giant")
    path = tmp_path / "ours.csv"
    path.write_text("Our films\n\nTitle;Decade\nVertigo;1950S\nGIANT;\nAliens;\n", encoding="utf-16")
    for _ in range(2):
        known.load(actor, campaign, known.read(campaign, path))
        run_jobs()
    assert (named(campaign), named(campaign, "known")) == ([], ["Aliens", "GIANT", "Vertigo"])
    assert "already have" in say(worker, "aliens", "1980s").receipt
    assert not named(campaign)


def test_a_value_outside_the_target_is_refused_only_in_the_warm_up(actor, campaign, tmp_path):
    (tmp_path / "ours.csv").write_text("Film,Decade\nVertigo,1950s\nUp,2000s\n")
    ours = known.read(campaign, tmp_path / "ours.csv")
    with pytest.raises(MusterError, match=r"“Up”.*2000s"):
        known.load(actor, campaign, ours, qualify=True)
    known.load(actor, campaign, ours)
    run_jobs()
    assert named(campaign, "known") == ["Up", "Vertigo"]


def test_a_warm_up_that_guessing_could_pass_is_refused(actor, campaign):
    *too_few, last = WARM_UP.items()
    for guessable in (too_few, too_few * 2, [(distinct_name(number), "1950s") for number in range(30)]):
        with pytest.raises(MusterError, match="Guessing could pass"):
            known.load(actor, campaign, guessable, qualify=True)
    for rows in ([*too_few, last], [("Ran", "1980s")]):
        known.load(actor, campaign, rows, qualify=True)
        run_jobs()
    assert campaign.entities.filter(in_qualification=True).count() == 8


def test_removing_the_known_names_gives_back_what_they_displaced(actor, campaign):
    worker = hire(campaign)
    say(worker, "Giant")
    known.load(actor, campaign, [("Giant", ""), ("Vertigo", "")])
    run_jobs()
    known.clear(actor, campaign)
    assert say(worker, "Vertigo").accepted
    assert named(campaign) == ["Giant", "Vertigo"]
