"""Closing dates, and reminders that go by themselves."""

from collections import Counter
from datetime import date, timedelta

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone
from django.utils.formats import date_format

from collection.models import Campaign, Message, Worker
from collection.services.campaigns import campaigns, timetable
from collection.services.curating import curation
from collection.services.inviting import reminders
from collection.services.workers import workers
from collection.statuses import Wait
from muster.errors import MusterError
from muster.jobs.models import Job
from tests.collection.app.test_invitations import send
from tests.collection.campaigning import add_listed, edit, fresh, hire, say, start, task_of
from tests.conftest import run_jobs


def tomorrow():
    return timezone.localdate() + timedelta(days=1)


@pytest.fixture
def campaign(actor, settings):
    """Ana, Bo and Cy have been invited, and Di has not."""
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    campaign = start(actor, remind_after_days=3, size=40)
    add_listed(actor, campaign, "Ana ana@x.example, Bo bo@x.example, Cy cy@x.example")
    send(actor, campaign)
    add_listed(actor, campaign, "Di di@x.example")
    campaign.workers.update(consented=True)
    return campaign


def reminded(mailoutbox):
    return Counter(each.to[0].partition("@")[0] for each in mailoutbox if each.subject.startswith("Reminder"))


def test_a_campaign_closes_by_itself_when_its_last_day_ends(actor, client, let_pass):
    campaign = start(actor, closes_on=tomorrow())
    assert f"Open until the end of {date_format(tomorrow())} (UTC)" in client.get(hire(campaign).path).text
    let_pass(seconds=(campaign.closes_at - timezone.now()).total_seconds() - 3600)
    assert fresh(campaign).state == "running"
    let_pass(hours=1)
    assert fresh(campaign).state == "closed"
    assert not Job.objects.filter(state="queued").exists()
    with pytest.raises(MusterError, match="closing date has passed"):
        campaigns.set_state(actor, campaign, "running")
    edit(actor, campaign, title="A passed date does not stop other edits")
    edit(actor, campaign, closes_on=tomorrow())
    campaigns.set_state(actor, campaign, "running")
    let_pass(days=2)
    assert fresh(campaign).state == "closed"


def test_the_date_holds_when_no_job_runs(actor, client, let_pass):
    campaign = start(actor, closes_on=tomorrow())
    campaigns.set_open_link(actor, campaign, places=5)
    task = task_of(worker := hire(campaign))
    let_pass(days=2, with_jobs=False)
    for path in (worker.path, fresh(campaign).open_link):
        assert "This list has closed" in client.get(path).text
    with pytest.raises(MusterError, match="closed"):
        say(worker, "Vertigo", task=task)
    assert task_of(worker) is Wait.CLOSED


def test_a_complete_list_does_not_reopen_after_its_date(actor, let_pass):
    campaign = start(actor, closes_on=tomorrow(), target={"1950s": 1}, size=1)
    say(hire(campaign), "Vertigo")
    let_pass(days=2)
    assert fresh(campaign).state == "complete"
    curation.reject(actor, campaign.entities.get())
    assert fresh(campaign).state == "closed"


def test_the_day_ends_in_the_sites_time_zone_and_cannot_be_in_the_past(actor, settings):
    settings.TIME_ZONE = "America/Lima"
    assert Campaign(closes_on=date(2030, 3, 1)).closes_at.isoformat() == "2030-03-01T23:59:59.999999-05:00"
    with pytest.raises(MusterError, match="has passed"):
        start(actor, closes_on=tomorrow() - timedelta(days=2))


def test_quiet_people_get_two_reminders_also_if_they_began_and_stopped(campaign, mailoutbox, let_pass):
    let_pass(days=2)
    say(campaign.workers.get(name="Bo"), "Vertigo")
    campaign.workers.filter(name="Cy").update(status=Wait.NOTHING_LEFT, seen_at=timezone.now())
    hire(campaign, origin=Worker.Origin.OPEN, contact="paid@x.example", seen_at=timezone.now())
    assert not reminded(mailoutbox)
    let_pass(days=1, hours=1)
    assert reminded(mailoutbox) == {"ana": 1}
    for _ in range(12):
        let_pass(days=1)
    assert reminded(mailoutbox) == {"ana": 2, "bo": 2}
    assert mailoutbox[-1].body.startswith("This is the last reminder. Thank you for making a start.")
    assert Job.objects.filter(kind=timetable.KIND, state="queued").count() == 1


def test_a_reminder_sent_by_hand_is_one_of_the_two(actor, campaign, mailoutbox, let_pass):
    send(actor, campaign, reminder=True)
    for _ in range(3):
        let_pass(days=4)
    assert reminded(mailoutbox) == {"ana": 2, "bo": 2, "cy": 2}


def test_whoever_leaves_or_returns_after_theirs_is_queued_gets_none(actor, campaign, mailoutbox, let_pass):
    let_pass(days=4, with_jobs=False)
    for _ in range(2):  # The job is safe to run twice.
        timetable.run_job(actor, campaign.pk)
    workers.opt_out(campaign.workers.get(name="Ana"))
    task_of(campaign.workers.get(name="Bo"))
    run_jobs()
    assert reminded(mailoutbox) == {"cy": 1}


@pytest.mark.parametrize("is_queued", [False, True])
@pytest.mark.parametrize("stop", ["pause", "turn off"])
def test_pausing_or_turning_them_off_stops_them(actor, campaign, mailoutbox, let_pass, stop, is_queued):
    let_pass(days=4, with_jobs=False)
    if is_queued:
        reminders.queue_due(actor, fresh(campaign))
    if stop == "pause":
        campaigns.set_state(actor, campaign, "paused")
    else:
        edit(actor, campaign, remind_after_days=None)
    let_pass(days=4)
    assert not reminded(mailoutbox)


def test_a_reminder_that_a_crash_interrupted_counts_as_sent(campaign, mailoutbox, let_pass, monkeypatch):
    deliver = EmailBackend.send_messages

    def deliver_and_die(backend, messages):
        deliver(backend, messages)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(EmailBackend, "send_messages", deliver_and_die)
        let_pass(days=4)
    for _ in range(4):
        let_pass(days=4)
    assert reminded(mailoutbox) == {"ana": 2, "bo": 2, "cy": 2}
    assert Message.objects.filter(state="uncertain").count() == 1
