"""A restore keeps what happened to people after the backup, and holds mail and payouts for an owner."""

import io
from decimal import Decimal
from functools import partial
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse
from django.utils import timezone

from collection.models import Message, Payout, RestoreHold, Worker
from collection.services.campaigns import campaigns, exports, references
from collection.services.inviting import invitations
from collection.services.paying import holds, payouts
from collection.services.workers import workers
from collection.services.working import rejoining
from muster.api import keys
from muster.backups import restore
from muster.backups.backup import models_at
from muster.errors import MusterError
from muster.workspaces import team
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from muster.workspaces.services import create_workspace
from recruit.models import Person
from recruit.services.people import erasure
from tests.collection.campaigning import (
    TEN_CENTS,
    add_listed,
    assert_sound,
    crowd_of,
    distinct_name,
    edit,
    fresh,
    hire,
    say,
    start,
)
from tests.collection.references import attach
from tests.conftest import run_jobs
from tests.recruit.app.community import HERON, is_out, stored


def muster(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO())


def invite(actor, campaign, *invited, **draft):
    return invitations.send(
        actor, fresh(campaign), invitations.Mailing(**draft), [each.pk for each in invited]
    )


@pytest.fixture
def site(actor, settings, tmp_path):
    """Five people, of whom four have an invitation waiting, and three outside workers who are owed money."""
    settings.MUSTER_HOME, settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = tmp_path, "https://m.example", True
    crowd = crowd_of(actor.workspace, 5, email="p{}@people.example", source="forum")
    campaign = start(actor, crowd, reward=TEN_CENTS, size=100)
    invited = list(campaign.workers.order_by("pk"))
    outsiders = hire(campaign, 3, origin=Worker.Origin.OPEN, contact="pay@me.example")
    for number, worker in enumerate(outsiders):
        say(worker, distinct_name(number))
    batch = invite(actor, campaign, *invited[:4])
    return SimpleNamespace(
        campaign=campaign, pool=crowd.pool, invited=invited, outsiders=outsiders, batch=batch
    )


@pytest.fixture
def back_up(transactional_db, tmp_path, monkeypatch):
    """Gives a function that restores the backup. Other tests make the tables anew, which takes seconds."""
    monkeypatch.setattr(restore, "drop_tables", lambda: None)
    monkeypatch.setattr(restore, "create_tables", partial(models_at, MigrationLoader(None)))

    def make():
        (tmp_path / "pools").mkdir()
        muster("backup", tmp_path / "site.zip")
        return partial(muster, "restore", tmp_path / "site.zip", "--overwrite")

    return make


def test_a_reference_list_and_an_upload_that_waits_are_restored(actor, back_up, site):
    attach(actor, site.campaign, "id,name,decade\n1,Vertigo,1950s")
    references.attach_table(actor, site.campaign, ContentFile(b"id,name\n2,Vertigo", "f.csv"), "refuse", {})
    put_back = back_up()
    references.remove(actor, site.campaign)
    run_jobs()
    put_back()
    say(site.outsiders[0], "Vertigo")
    assert site.campaign.entities.get(name="Vertigo").reference_id == "1"
    run_jobs()
    assert site.campaign.entities.get(name="Vertigo").reference_id == "2"


@pytest.mark.parametrize("database_is_lost", [False, True])
def test_later_erasures_and_opt_outs_outlast_a_restore(
    actor, back_up, site, mailoutbox, monkeypatch, database_is_lost
):
    reimported = stored(site.pool, "table", "2", HERON)
    namesake = stored(actor.workspace.pools.create(name="Other"), "table", "2", "Rye needs a longer rest")
    actor.workspace.pools.update(wordnet=False, manifest={"segments": []})
    put_back = back_up()
    erased, opted_out = site.invited[0].person, site.invited[1].person
    erasure.erase(actor, erased)
    workers.opt_out(site.invited[1])
    workers.forget(actor, site.outsiders[0])
    workers.opt_out(site.outsiders[1])
    reimported.posts.all().delete()
    reimported.delete()
    erasure.erase(actor, stored(site.pool, "table", "2", HERON))
    if database_is_lost:
        monkeypatch.setattr(restore, "read_carried_over", lambda made_at: None)
    put_back()

    assert not Person.objects.filter(pk=erased.pk).exists()
    assert (fresh(opted_out).opted_out, list(Person.objects.filter(author_id="2"))) == (True, [namesake])
    assert fresh(site.pool).departed == []
    assert is_out(site.pool, "forum", erased.author_id)
    assert [(each.opted_out, each.contact) for each in map(fresh, site.outsiders)] == [
        (True, ""),
        (True, "pay@me.example"),
        (False, "pay@me.example"),
    ]
    assert "People erased again: 2" in holds.review(actor).kept
    run_jobs()
    assert not mailoutbox
    holds.release(actor, [site.batch.pk], [])
    run_jobs()
    assert [letter.to for letter in mailoutbox] == [["p2@people.example"], ["p3@people.example"]]


@pytest.mark.parametrize("database_is_lost", [False, True])
def test_listed_people_who_left_after_the_backup_stay_gone(
    actor, back_up, site, monkeypatch, database_is_lost
):
    earlier = start(actor)
    ana, bo, cy = add_listed(actor, earlier, "Ana ana@x.example\nBo bo@x.example\nCy cy@x.example")
    put_back = back_up()
    campaigns.delete(actor, fresh(earlier))
    later_ana, later_bo = add_listed(actor, site.campaign, "ana@x.example, bo@x.example")
    workers.forget(actor, later_ana)
    workers.opt_out(later_bo)
    if database_is_lost:
        monkeypatch.setattr(restore, "read_carried_over", lambda made_at: None)
    put_back()
    found = [(each.name, each.contact, each.opted_out) for each in map(fresh, (ana, bo, cy))]
    assert found == [("", "", True), ("Bo", "bo@x.example", True), ("Cy", "cy@x.example", False)]


@pytest.mark.parametrize("database_is_lost", [False, True])
def test_a_restore_leads_to_no_third_reminder(
    actor, back_up, site, mailoutbox, monkeypatch, let_pass, database_is_lost
):
    edit(actor, site.campaign, remind_after_days=2)
    run_jobs()
    put_back = back_up()
    let_pass(days=3)
    if database_is_lost:
        let_pass(days=3)
        monkeypatch.setattr(restore, "read_carried_over", lambda made_at: None)
    put_back()
    sent = len(mailoutbox)
    let_pass(days=3)
    assert len(mailoutbox) == sent
    assert (fresh(site.campaign).remind_after_days is None) == database_is_lost
    holds.release(actor, [], [])
    for _ in range(3):
        let_pass(days=3)
    assert sum(letter.to == ["p0@people.example"] for letter in mailoutbox) == 3


def test_somebody_listed_and_invited_after_the_backup_keeps_their_link(actor, back_up, site):
    put_back = back_up()
    [ana] = add_listed(actor, site.campaign, "Ana ana@x.example")
    invite(actor, site.campaign, ana)
    run_jobs()
    put_back()
    assert Worker.objects.get(token=ana.token, name="Ana").messages.get().state == "sent"


def test_what_was_sent_or_paid_after_the_backup_is_not_done_again(actor, owner, back_up, site, mailoutbox):
    put_back = back_up()
    invite(actor, site.campaign, site.invited[4])
    run_jobs()
    say(site.outsiders[0], "Vertigo")
    paid = payouts.pay_out(actor, site.campaign, "plain")
    younger = create_workspace(owner, "Younger")
    erasure.erase(Actor.operator(younger), stored(younger.pools.create(name="A"), "forum", "ann", HERON))
    put_back()

    held = holds.review(actor)
    assert (held.batches, held.owed) == ([], [])
    assert list(Payout.objects.values_list("pk", "total", "before_restore")) == [
        (paid.pk, Decimal("0.30"), True)
    ]
    assert_sound(site.campaign)
    holds.release(actor, [], [])
    run_jobs()
    assert len(mailoutbox) == 5
    assert not invitations.recipients(site.campaign, invitations.Mailing())
    younger = Workspace.objects.get(slug="younger", memberships__user=owner)
    assert is_out(younger.pools.create(name="B"), "forum", "ann")


def test_links_sent_after_the_backup_still_opt_out_and_access_stays_revoked(
    actor, back_up, site, client, django_user_model, mailoutbox
):
    late, elsewhere = (stored(site.pool, "forum", name, HERON, email=f"{name}@x.example") for name in "ab")
    actor.workspace.pools.update(wordnet=False, manifest={"segments": []})
    (revoked, revoked_secret), (_, secret) = (keys.create(actor, name, "owner") for name in "AB")
    member = actor.workspace.memberships.create(user=django_user_model.objects.create(), role="owner")
    put_back = back_up()
    (invited,) = workers.add(site.campaign, {late: "herons"})
    (uninvited,) = workers.add(start(actor), {elsewhere: "herons"})
    invite(actor, site.campaign, invited)
    run_jobs()
    workers.revoke(actor, site.invited[0])
    keys.revoke(actor, revoked)
    team.remove(actor, member)
    put_back()

    assert (keys.actor_for_key(revoked_secret), bool(keys.actor_for_key(secret))) == (None, True)
    assert actor.workspace.memberships.count() == 1
    assert client.get(site.invited[0].path).status_code == 404
    workers.add(site.campaign, {late: "herons"})
    assert list(invitations.recipients(site.campaign, invitations.Mailing())) == [site.invited[4]]
    for worker in (invited, uninvited):
        assert "You have opted out" in client.post(worker.stop_path).text
        assert fresh(worker.person).opted_out


@pytest.fixture
def hold(site, workspace):
    return RestoreHold.objects.create(workspace=workspace, backup_made_at=timezone.now())


def test_nothing_is_sent_or_listed_during_a_hold(actor, site, hold, mailoutbox):
    payout = Payout.objects.create(campaign=site.campaign, kind="plain", total=0)
    for action in (
        partial(invite, actor, site.campaign, site.invited[4]),
        partial(payouts.pay_out, actor, site.campaign, "plain"),
        partial(exports.payout_file, actor, payout),
    ):
        with pytest.raises(MusterError, match="held until an owner"):
            action()
    rejoining.offer_link(site.outsiders[0])
    run_jobs()
    assert not mailoutbox


def test_the_page_cancels_what_is_not_ticked_and_spares_newer_credit(
    actor, owner_client, site, hold, mailoutbox
):
    say(site.outsiders[0], "Vertigo")
    address = reverse("collection:restore-hold", args=["default"])
    assert address in owner_client.get(site.campaign.get_absolute_url()).text
    owner_client.post(address, {"campaign": site.campaign.pk})
    run_jobs()
    assert (mailoutbox, Message.objects.filter(state="failed").count()) == ([], 4)
    assert payouts.owed(site.campaign, "plain") == {site.outsiders[0]: TEN_CENTS}
    assert_sound(site.campaign)


def test_an_erased_prolific_worker_is_recorded_as_paid_on_prolific(actor, site, hold):
    worker = holds.review(actor).owed[0].worker
    Worker.objects.filter(pk=worker.pk).update(origin="prolific", prolific_id="abc123")
    workers.forget(actor, fresh(worker))
    holds.release(actor, [], [worker.pk])
    assert Payout.objects.get(payments__worker=worker).kind == "prolific"


def test_the_api_reviews_and_releases(actor, client, site, hold, mailoutbox):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {keys.create(actor, 'Test', 'owner')[1]}"
    release = partial(client.post, "/api/restore-hold/release", content_type="application/json")
    held = client.get("/api/restore-hold").json()
    assert (held["batches"][0]["waiting"], held["owed"][0]["amount"]) == (4, "0.10")
    assert release({"send": [0], "already_paid": []}).json()["field"] == "send"
    assert (
        release({"send": [site.batch.pk], "already_paid": [held["owed"][0]["worker_id"]]}).status_code == 204
    )
    run_jobs()
    assert (len(mailoutbox), list(payouts.owed(site.campaign, "plain"))) == (4, site.outsiders[1:])
    assert client.get("/api/restore-hold").json()["held"] is False
