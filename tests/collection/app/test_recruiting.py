import io
import json
import shutil

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.db import connection
from django.http import Http404
from django.urls import reverse

from collection.estimation import Tally
from collection.models import Worker
from collection.services.campaigns import monitoring
from collection.services.inviting import recruiting
from collection.services.workers import priors, workers
from muster.errors import MusterError
from muster.workspaces.access import actor_for
from recruit.models import Person
from recruit.services.crowds import crowds, targets
from recruit.services.people import erasure
from tests.collection.birding import HABITATS, allow_mail, haunts, import_birders, start_birds
from tests.collection.campaigning import distinct_name, edit, hire, say
from tests.conftest import run_jobs
from tests.recruit.app.community import empty_pool


@pytest.fixture
def pool(actor, tmp_path):
    return import_birders(actor, tmp_path)


@pytest.fixture
def campaign(actor):
    return start_birds(actor)


@pytest.fixture
def propose(actor, campaign, pool):
    return lambda size, **options: recruiting.propose(actor, campaign, pool, "birds", size, **options)


@pytest.fixture
def enrol(actor, campaign, pool):
    def run(*authors):
        people = pool.people.filter(author_id__in=authors)
        return recruiting.enrol(actor, campaign, pool, {person.pk: "birds" for person in people})

    return run


def proposed(proposal):
    return haunts(recruit.person for recruit in proposal.recruits)


def by_name(worker):
    return {worker.campaign.scheme.labels[value]: each for value, each in worker.affinities.items()}


def favourites(campaign):
    workers = list(campaign.workers.order_by("person__author_id"))
    return [max(mix, key=mix.get) for mix in monitoring.mixes(campaign, workers).values()]


def test_a_proposal_covers_the_target_predicts_its_mix_and_stores_nothing(propose):
    proposal = propose(3)
    assert proposed(proposal) == list(HABITATS)
    assert proposal.predicted == pytest.approx(proposal.wanted, abs=0.15)
    assert not any(proposal.present.values())
    assert sorted(proposal.reasons.values()) == [f"birds ({habitat})" for habitat in HABITATS]
    assert not Worker.objects.exists()


def test_a_proposal_allows_for_existing_workers_their_passes_and_collected_entities(propose, enrol, campaign):
    enrol("coast-0", "coast-1")
    for number in range(4):
        say(hire(campaign), distinct_name(number), "upland")
    campaign.refresh_from_db()
    proposal = propose(1)
    assert proposed(proposal) == ["wetland"]
    assert proposal.wanted == {"coast": 0.5, "wetland": 0.5}
    assert proposal.present["coast"] > proposal.predicted["coast"] > 0.5

    tally = Tally()
    tally.record_pass([campaign.values.get(name="coast").key])
    campaign.workers.update(tally=tally.to_json())
    assert proposed(propose(2)) == ["coast", "wetland"]
    with pytest.raises(MusterError, match="“upland” is full"):
        propose(1, value="Upland")


def test_workers_and_those_who_left_are_never_proposed(propose, enrol, actor, pool):
    enrol("coast-0")
    erasure.opt_out(actor, pool.people.get(author_id="coast-1"))
    pool.refresh_from_db()
    proposal = propose(20, value="coast")
    assert [recruit.person.author_id for recruit in proposal.recruits] == ["coast-2"]
    assert proposal.shortfall


def test_only_those_shown_who_are_still_free_are_enrolled(propose, actor, campaign, pool):
    proposal = propose(3)
    leaver, *others = [recruit.person for recruit in proposal.recruits]
    erasure.opt_out(actor, leaver)
    assert [w.person for w in recruiting.enrol(actor, campaign, pool, proposal.reasons)] == others
    with pytest.raises(MusterError, match="workers already"):
        recruiting.enrol(actor, campaign, pool, proposal.reasons)


def test_viewers_and_outsiders_cannot_recruit(campaign, pool, viewer, outsider, workspace):
    for other, refusal in [
        (actor_for(viewer, workspace.slug), PermissionDenied),
        (actor_for(outsider, "elsewhere"), Http404),
    ]:
        with pytest.raises(refusal):
            recruiting.propose(other, campaign, pool, "birds")
        with pytest.raises(refusal):
            recruiting.enrol(other, campaign, pool, {pool.people.first().pk: "birds"})


def test_one_click_sends_the_letter_shown_to_the_people_shown(
    owner_client, campaign, pool, enrol, settings, mailoutbox
):
    allow_mail(settings, pool)
    enrol("coast-0")
    place = [campaign.workspace.slug, campaign.pk]
    page = owner_client.get(reverse("collection:recruit", args=place), {"value": "upland", "size": 2}).context
    confirm = reverse("collection:enrol", args=place)
    owner_client.post(confirm, {"people": page["sealed"] + "x", "invite": ""})
    assert campaign.workers.count() == 1
    for _ in range(2):
        owner_client.post(confirm, {"people": page["sealed"], "invite": ""})
    run_jobs()
    assert [letter.to for letter in mailoutbox] == [[each.person.email] for each in page["proposal"].recruits]
    assert mailoutbox[0].body.splitlines()[0] == page["letter"]["text"].splitlines()[0]
    assert "posts about bird (upland)" in mailoutbox[0].body


def test_without_mail_nothing_is_sent(actor, campaign, enrol, settings):
    enrolled = enrol("coast-0")
    assert recruiting.invite(actor, campaign, enrolled) is None
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    assert recruiting.invite(actor, campaign, enrolled) is None


def test_priors_from_posts_are_the_same_however_workers_were_enrolled(actor, pool, campaign, enrol):
    together = start_birds(actor, crowds.form(actor, pool, "birds", 9))
    assert favourites(together) == sorted(HABITATS * 3)
    enrol("coast-0")
    enrol("upland-1")
    for worker in campaign.workers.all():
        assert by_name(worker) == by_name(together.workers.get(person=worker.person))


def test_priors_follow_edits_and_posts_are_not_read_under_the_lock(actor, campaign, enrol, monkeypatch):
    read, depth, depths = targets.affinities, len(connection.atomic_blocks), []
    monkeypatch.setattr(
        targets, "affinities", lambda *a: depths.append(len(connection.atomic_blocks)) or read(*a)
    )
    enrol("coast-0", "upland-0")
    edit(actor, campaign, size=20)
    edit(actor, campaign, target={"sea": 1, "hills": 1}, keywords={"sea": "coast", "hills": "upland"})
    assert favourites(campaign) == ["sea", "hills"]
    edit(actor, campaign, keywords={"sea": "upland", "hills": "coast"})
    assert favourites(campaign) == ["hills", "sea"]
    assert depths == [depth] * 3


def test_somebody_erased_while_posts_are_read_gets_no_prior(actor, campaign, enrol, monkeypatch):
    [worker], read = enrol("coast-0"), targets.affinities

    def read_then_erase(*arguments):
        found = read(*arguments)
        erasure.erase(actor, worker.person)
        return found

    monkeypatch.setattr(targets, "affinities", read_then_erase)
    priors.refresh(actor, campaign)
    assert campaign.workers.get().affinities is None


def test_a_campaign_starts_while_the_index_is_rebuilt_and_gets_its_priors_after(actor, pool):
    crowd = crowds.form(actor, pool, "birds", 9)
    shutil.rmtree(pool.folder / pool.manifest["segments"][0]["name"])
    campaign = start_birds(actor, crowd)
    assert campaign.workers.filter(affinities__isnull=True).count() == 9
    run_jobs()
    assert favourites(campaign) == sorted(HABITATS * 3)


def test_priors_for_many_values_are_computed_by_a_job(campaign, enrol, monkeypatch):
    monkeypatch.setattr(priors, "MOST_READ_AT_ONCE", 2)
    enrol("coast-0", "wetland-0")
    assert not campaign.workers.filter(affinities__isnull=False).exists()
    run_jobs()
    assert favourites(campaign) == ["coast", "wetland"]


def muster(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=output, stderr=errors)
    return json.loads(output.getvalue()), errors.getvalue()


def test_the_crowd_command_takes_values(pool):
    asked = ["crowd", "birds", "--pool", "Birders", "-k", 2, "--value", "coast", "--value", "upland"]
    result, _ = muster(*asked, "--value", " Coast")
    assert sorted(author[:-2] for author in result["crowd"]) == ["coast", "upland"]
    assert [each["weight"] for each in result["subtopics"]] == [0.5, 0.5]
    for extra, message in [(["--method", "pin"], "only with the method wise"), (["--value", " "], "empty")]:
        with pytest.raises(CommandError, match=message):
            muster(*asked, *extra)


def test_a_replay_takes_priors_from_a_pool(pool, tmp_path):
    rows = [f"{h}-{n},{h} bird {n} {m},{h}" for h in HABITATS for n in range(4) for m in range(5)]
    log = tmp_path / "log.csv"
    log.write_text("\n".join(["worker,entity,value", *rows]))
    replay = ["replay", log, "-k", 15, "--runs", 3]
    informed, notes = muster(*replay, "--pool", "Birders")
    assert informed["passes"] < muster(*replay)[0]["passes"]
    assert "3 of the log's 12 workers get no prior" in notes
    log.write_text("worker,entity,value\nstranger,puffin,coast")
    with pytest.raises(CommandError, match="None of the log's workers"):
        muster(*replay, "--pool", "Birders")


@pytest.mark.parametrize(
    ("author", "email", "enrolled"), [("2", "", 2), ("2", "ada@x.test", 1), ("ada_b", "", 1)]
)
def test_equal_ids_in_two_pools_are_one_worker_only_if_they_are_one_person(
    actor, campaign, author, email, enrolled
):
    for name in ("First", "Second"):
        person = Person.objects.create(
            pool=empty_pool(actor, name), source="table", author_id=author, email=email
        )
        workers.add(campaign, {person: "birds"})
    assert campaign.workers.count() == enrolled
