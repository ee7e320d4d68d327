"""What workers' posts say that they know. Reading posts is slow, so it is never done under the lock."""

from datetime import timedelta

from collection.models import Campaign, Worker
from collection.services.locked_campaign import lock_campaign
from muster.jobs.execution import Postponed
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from recruit.formation.targets import Wanted
from recruit.models import Pool
from recruit.services.crowds import targets
from recruit.services.pools.indexes import RebuildingError

# More values than this would keep a page waiting for seconds.
MOST_READ_AT_ONCE = 30
REBUILD_WAIT = timedelta(seconds=15)


def subjects(campaign: Campaign) -> list[Wanted]:
    """Everything about a campaign that its workers' affinities depend on."""
    keywords = {value.name: value.keywords for value in campaign.scheme.balanced_values}
    return [Wanted(name, keywords=keywords[name]) for name in sorted(keywords)]


def refresh(actor: Actor, campaign: Campaign) -> None:
    """Set the affinities now if that can be done quickly, and otherwise leave it to a job."""
    campaign.refresh_from_db(fields=["scheme_version"])
    if not subjects(campaign) or not campaign.workers.filter(person__isnull=False).exists():
        return
    if len(subjects(campaign)) > MOST_READ_AT_ONCE or not read_posts(campaign):
        title, subject = f"Reading the posts of the workers in {campaign}", f"priors:{campaign.pk}"
        enqueue(actor, "priors", title, {"campaign": campaign.pk}, subject=subject, visible=False)


def run_job(campaign_id: int) -> None:
    campaign = Campaign.objects.filter(pk=campaign_id).first()
    if campaign and not read_posts(campaign):
        raise Postponed(REBUILD_WAIT)


def read_posts(campaign: Campaign) -> bool:
    """False if an index is being rebuilt. All are read again, so that new posts keep them on one scale."""
    values, complete = subjects(campaign), True
    found: dict[int, dict[str, float]] = {}
    for pool in Pool.objects.filter(people__workers__campaign=campaign).distinct():
        ids = pool.people.filter(workers__campaign=campaign).values_list("pk", flat=True)
        try:
            found |= targets.affinities(pool, values, list(ids))
        except RebuildingError:
            complete = False
    with lock_campaign(campaign.pk) as locked:
        # Meanwhile somebody may have been erased, or the values edited, by a request that then reads afresh.
        if subjects(locked.campaign) == values:
            people = campaign.workers.values_list("pk", "person")
            balanced = locked.scheme.balanced_values
            by_id = {who: {each.id: theirs[each.name] for each in balanced} for who, theirs in found.items()}
            read = [Worker(pk=pk, affinities=by_id[person]) for pk, person in people if person in by_id]
            Worker.objects.bulk_update(read, ["affinities"], batch_size=200)
    return complete
