"""What a campaign does by itself as time passes: it closes on its date, and sends its reminders.

One hidden job waits for each such campaign. It queues its successor in the same transaction as its work, so a
crash loses neither.
"""

from datetime import timedelta

from django.utils import timezone

from collection.models import Campaign
from collection.services.inviting import reminders
from collection.services.locked_campaign import lock_campaign
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor

KIND = "timetable"
BETWEEN_RUNS = timedelta(hours=1)


def schedule(actor: Actor, campaign: Campaign) -> None:
    """Make sure that a job will run when the campaign next needs it. Hold the campaign's lock."""
    if campaign.state in (Campaign.State.DRAFT, Campaign.State.CLOSED):
        return
    now = timezone.now()
    times = [now + BETWEEN_RUNS] if campaign.remind_after_days else []
    if campaign.closes_at:
        times = [*times, campaign.closes_at] if campaign.closes_at > now else []
    if not times:
        return
    subject, due_at = f"{KIND}:{campaign.pk}", min(times)
    if not Job.objects.filter(subject=subject, state=Job.State.QUEUED).update(due_at=due_at):
        title, arguments = f"Closing date and reminders of {campaign}", {"campaign": campaign.pk}
        options = {"queue": Job.Queue.SHORT, "subject": subject, "due_at": due_at, "visible": False}
        enqueue(actor, KIND, title, arguments, **options)


def run_job(actor: Actor, campaign_id: int) -> None:
    if Campaign.objects.filter(pk=campaign_id).exists():
        # Taking the lock closes a campaign whose date has passed.
        with lock_campaign(campaign_id) as locked:
            reminders.queue_due(actor, locked.campaign)
            schedule(actor, locked.campaign)
