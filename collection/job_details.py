from django.db.models import Count
from django.urls import reverse

from collection.models import Batch, Campaign, Message, ReferenceList
from muster.jobs.details import Details, describes
from muster.jobs.models import Job

DELETED = Details(obstacle="Its campaign no longer exists.")


@describes("send")
def sending_job(job: Job) -> Details:
    if (batch := Batch.objects.filter(pk=job.arguments["batch"]).first()) is None:
        return DELETED
    counts = batch.messages.values_list("state").annotate(Count("pk")).order_by("state")
    return Details(
        f"the invitations of {batch.campaign}",
        reverse("collection:invitations", args=[job.workspace.slug, batch.campaign_id]),
        {Message.State(state).label: count for state, count in counts},
        obstacle="To write to the rest, preview the invitations again.",
    )


@describes("known-names")
def known_names_job(job: Job) -> Details:
    if (campaign := Campaign.objects.filter(pk=job.arguments["campaign"]).first()) is None:
        return DELETED
    return Details(
        f"the known names of {campaign}",
        reverse("collection:known", args=[job.workspace.slug, campaign.pk]),
        {"Names read": len(job.arguments["rows"])} if job.state == Job.State.DONE else {},
    )


@describes("reference-list")
def reference_list_job(job: Job) -> Details:
    reference = ReferenceList.objects.filter(pk=job.arguments["list"]).first()
    if reference is None or reference.campaign is None:
        return Details(obstacle="That list has been replaced or removed.")
    return Details(
        f"the reference list of {reference.campaign}",
        reverse("collection:reference", args=[job.workspace.slug, reference.campaign_id]),
        {"Rows": reference.row_count} if reference.row_count else {},
    )
