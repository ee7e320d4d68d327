"""Each worker's suspicion, and the limit that it sets on their unconfirmed names. Callers hold the lock."""

from collections.abc import Sequence

from collection import checking
from collection.models import Campaign, Worker
from collection.services.curating import confirmation
from muster import queries

ENTITIES_WEIGHED = 200

UNCONFIRMED_NEIGHBOURS = (
    f"campaign_id = %s AND address = %s AND suspicion > {checking.TRUSTED_SUSPICION} AND NOT vouched"
)
# "+ 0" keeps SQLite to the index on the entity, which is the narrow one.
LATEST_WORK = f"""
    SELECT id, approved, overruled, NOT EXISTS (
        SELECT 1 FROM collection_answer
        WHERE entity_id = entity.id AND worker_id + 0 = entity.worker_id AND value_id + 0 = entity.value_id
    )
    FROM collection_entity entity
    WHERE worker_id IN (SELECT id FROM collection_worker WHERE {{whose}}) AND state NOT IN ({{ignored}})
    ORDER BY id DESC LIMIT {ENTITIES_WEIGHED}
"""


def update_limit(campaign: Campaign, worker: Worker) -> None:
    """Set the worker's `stake` and `at_limit`, which the caller saves."""
    run = worker.contributed - worker.confirmed_through
    worker.stake = checking.stake(worker.suspicion, run)
    limited = checking.is_at_limit(worker.suspicion, run)
    if run and not limited and worker.shares_its_record:
        others = f"SELECT SUM(stake) FROM collection_worker WHERE {UNCONFIRMED_NEIGHBOURS} AND id <> %s"
        [(theirs,)] = queries.fetch(others, campaign.pk, worker.address, worker.pk)
        limited = worker.stake + (theirs or 0) >= checking.NETWORK_STAKE
    worker.at_limit = limited and bool(campaign.check_share) and not worker.vouched


def assess(campaign: Campaign, worker: Worker) -> None:
    """Work out the worker's suspicion afresh, and with it their limit.

    Until each has earned trust, people behind one address are as suspect as all its work together.
    """
    recognition = confirmation.recognition_rate(campaign)
    worker.suspicion, run = weigh_work("id = %s", [worker.pk], recognition, vouched=worker.vouched)
    if run is not None:
        worker.confirmed_through = max(worker.contributed - run, 1)
    elif worker.contributed <= ENTITIES_WEIGHED:
        worker.confirmed_through = 0

    assessed = [worker]
    if worker.shares_its_record:
        network = [campaign.pk, worker.address]
        condition = f"{UNCONFIRMED_NEIGHBOURS} AND contributed > 0 AND id <> %s"
        if neighbours := queries.select(Worker, condition, *network, worker.pk):
            assessed += neighbours
            shared, _ = weigh_work("campaign_id = %s AND address = %s", network, recognition)
            for each in assessed:
                each.suspicion = max(each.suspicion, shared)
    for each in assessed:
        update_limit(campaign, each)
        queries.update(each, "suspicion", "confirmed_through", "stake", "at_limit")


def weigh_work(
    whose: str, parameters: Sequence[object], recognition: float, *, vouched: bool = False
) -> tuple[float, int | None]:
    """The suspicion due to some workers' latest entities, and how many follow the newest confirmed one."""
    # The requester who vouches for a worker has seen what failed, and decides on it apart.
    ignored = "'merged', 'flagged', 'rejected'" if vouched else "'merged'"
    rows = queries.fetch(LATEST_WORK.format(whose=whose, ignored=ignored), *parameters)
    said = confirmation.testimony_on([pk for pk, *_ in rows])
    newest_first = []
    for pk, approved, overruled, corrected in rows:
        # What is said of an entity after its value was corrected is no credit to whoever got it wrong.
        if corrected and not vouched:
            corrector = (
                0 if overruled else checking.NEWCOMER_SUSPICION
            )  # Anybody can vote, so that weighs little.
            newest_first.append([checking.Testimony(verdict=False, suspicion=corrector)])
        else:
            newest_first.append([checking.Testimony(verdict=True, suspicion=0)] if approved else said[pk])
    confirmed = (count for count, each in enumerate(newest_first) if checking.is_credibly_confirmed(each))
    return checking.suspicion(reversed(newest_first), recognition, vouched=vouched), next(confirmed, None)
