"""Each worker's suspicion, and the limit that it sets on their unconfirmed names. Callers hold the lock."""

from django.db.models import QuerySet, Sum

from collection import checking
from collection.checking import Testimony
from collection.models import Answer, Campaign, Entity, Worker
from collection.services.curating import confirmation

ENTITIES_WEIGHED = 200
LISTING = ("reference_id", "values_from_reference")


def update_limit(campaign: Campaign, worker: Worker) -> None:
    """Set the worker's `stake` and `at_limit`, which the caller saves."""
    unconfirmed = worker.contributed - worker.confirmed_through
    worker.stake = checking.stake(worker.suspicion, unconfirmed)
    limited = checking.is_at_limit(worker.suspicion, unconfirmed)
    if unconfirmed and not limited and worker.shares_its_record:
        others = untrusted_neighbours(worker).aggregate(stake=Sum("stake", default=0))
        limited = worker.stake + others["stake"] >= checking.NETWORK_STAKE
    worker.at_limit = limited and bool(campaign.check_share) and not worker.vouched


def untrusted_neighbours(worker: Worker) -> QuerySet[Worker]:
    """The others who joined from the worker's network, and have not yet earned trust."""
    network = Worker.objects.filter(campaign=worker.campaign_id, address=worker.address)
    return network.filter(suspicion__gt=checking.TRUSTED_SUSPICION, vouched=False).exclude(pk=worker.pk)


def assess(campaign: Campaign, worker: Worker) -> None:
    """Work out the worker's suspicion afresh, and with it their limit.

    Until each has earned trust, people behind one address are as suspect as all its work together.
    """
    recognition = confirmation.recognition_rate(campaign)
    work = latest_testimony(Entity.objects.filter(worker=worker.pk), vouched=worker.vouched)
    worker.suspicion = checking.suspicion(reversed(work), recognition, vouched=worker.vouched)
    confirmed_places = [place for place, said in enumerate(work) if checking.is_credibly_confirmed(said)]
    # A name that the reference list settles confirms only itself, or it would excuse those around it.
    settled = [any(each.listed and each.verdict for each in said) for said in work]
    if confirmed_places:
        worker.confirmed_through = max(worker.contributed - settled[: confirmed_places[0]].count(False), 1)
    elif worker.contributed <= ENTITIES_WEIGHED:
        worker.confirmed_through = min(sum(settled), worker.contributed)

    neighbours = []
    if worker.shares_its_record:
        neighbours = list(untrusted_neighbours(worker).filter(contributed__gt=0))
    if neighbours:
        network = campaign.workers.filter(address=worker.address)
        shared_work = latest_testimony(Entity.objects.filter(worker__in=network))
        shared_suspicion = checking.suspicion(reversed(shared_work), recognition, vouched=False)
        for each in (worker, *neighbours):
            each.suspicion = max(each.suspicion, shared_suspicion)
    for each in (worker, *neighbours):
        update_limit(campaign, each)
        each.save(update_fields=["suspicion", "confirmed_through", "stake", "at_limit"])


def count_listed(campaign: Campaign, worker: Worker, entity: Entity) -> None:
    """Take account of the worker's new entity, which is in the reference list."""
    if campaign.check_share and worker.suspicion >= checking.NEWCOMER_SUSPICION:
        assess(campaign, worker)
    elif entity.values_from_reference:
        worker.confirmed_through += 1
        worker.save(update_fields=["confirmed_through"])


def latest_testimony(entities: QuerySet[Entity], *, vouched: bool = False) -> list[list[Testimony]]:
    """What was said of each of the latest entities, newest first."""
    # The requester who vouches for a worker has seen what failed, and decides on that separately.
    failed = [Entity.State.FLAGGED, Entity.State.REJECTED] if vouched else []
    latest = entities.exclude(state__in=[Entity.State.MERGED, *failed]).order_by("-pk")[:ENTITIES_WEIGHED]
    rows = list(latest.values_list("pk", "worker", "combination", "approved", "overruled", *LISTING))
    ids = [pk for pk, *_ in rows]
    said = confirmation.testimony_on(ids)
    as_answered = set(Answer.objects.filter(entity__in=ids).values_list("entity", "worker", "combination"))
    found = []
    for pk, worker, value, approved, overruled, reference_id, is_settled in rows:
        if is_settled:
            # Others who name it get its values from the list too, so their agreeing shows nothing.
            said[pk] = [Testimony(verdict=True, suspicion=0, listed=True)]
        elif reference_id:
            said[pk].append(Testimony(verdict=None, suspicion=0, listed=True))
        if (pk, worker, value) not in as_answered and not (vouched or is_settled):
            # A corrected value counts against whoever got it wrong. Anybody can vote, so votes weigh little.
            corrector = 0 if overruled else checking.NEWCOMER_SUSPICION
            found.append([Testimony(verdict=False, suspicion=corrector)])
        else:
            found.append([Testimony(verdict=True, suspicion=0)] if approved else said[pk])
    return found
