"""Giving out tasks, one at a time."""

from typing import Any

from django.utils import timezone

from collection import estimation
from collection.models import Campaign, Task, Worker
from collection.policies import Wait
from collection.policies.base import COMPLETE
from collection.services.paying import ledger
from collection.services.working import checks, claims, trust
from collection.services.working.claims import TASK_LIFETIME
from collection.services.working.planning import TIME_POINT
from collection.services.working.worker_requests import (
    AT_CAP,
    WorkerRequest,
    WorkerScreen,
    needs_qualifying,
    visiting,
)
from muster import queries
from muster.errors import MusterError

STOPPED = {
    Campaign.State.PAUSED: Wait("This list is paused. Please come back later."),
    Campaign.State.COMPLETE: COMPLETE,
    Campaign.State.CLOSED: Wait("This list has closed. Thank you!", final=True),
}
CONSENT_FIRST = Wait("Agree to the terms first.")
WARM_UP_FIRST = Wait("Do the warm-up first.")
BUDGET_SPENT = Wait("The budget for this list is used up. Thank you!", final=True)
BUDGET_HELD = Wait("Others are working on the last paid places. Please try again in a few minutes.")
PLACES_CLAIMED = Wait("Others are working on the last places. Please try again in a minute or two.")
UNCONFIRMED = Wait(
    "Thank you! You can add more once another worker or the requester has confirmed some of your names."
)


def next_task(worker: Worker, *, remembered_more: bool = False) -> WorkerScreen:
    with visiting(worker) as visit:
        if remembered_more:
            visit.tally.forget_passes()
        return turn(visit)


def turn(visit: WorkerRequest, receipt: str = "", *, accepted: bool = False) -> WorkerScreen:
    """The task that the worker holds, or else a new one, or else why they wait."""
    held, campaign = visit.held, visit.locked.campaign
    if visit.worker.at_limit:
        # Their witnesses may have earned more trust, or the requester may have approved an entity.
        trust.assess(campaign, visit.worker)
    else:
        trust.update_limit(campaign, visit.worker)
    if held and held.state == Task.State.OPEN and not held.live:
        close(visit, held, Task.State.LAPSED)
    following = held if held and held.state == Task.State.OPEN else assign(visit)
    if isinstance(following, Wait):
        visit.worker.status = following.reason
    values = [value.name for value in visit.locked.values.values()]
    return WorkerScreen(visit.worker, values, following, receipt, accepted)


def assign(visit: WorkerRequest) -> Task | Wait:
    locked, worker, campaign = visit.locked, visit.worker, visit.locked.campaign
    if campaign.state != Campaign.State.RUNNING:
        return STOPPED[Campaign.State(campaign.state)]
    if not worker.consented:
        return CONSENT_FIRST
    if needs_qualifying(campaign, worker):
        return WARM_UP_FIRST
    if shown := checks.due(locked, worker):
        checks.count(campaign, worker)
        check = {"entity_id": shown[0], "alternatives": shown[1:], "reward": campaign.check_reward}
        return give(visit, "Checking someone else's answer.", **check)

    if worker.contributed >= campaign.worker_cap:
        return AT_CAP
    model = estimation.WorkerProfile(str(worker.pk), visit.tally, worker.affinities, worker.recent_names)
    progress = locked.progress
    unclaimed = claims.progress_after(locked, progress)
    wanted = locked.policy.ask(unclaimed, model, campaign.plan)
    if isinstance(wanted, Wait):
        has_more = unclaimed is not progress and locked.policy.wanted_from(progress, model)
        return PLACES_CLAIMED if has_more else wanted
    if worker.at_limit:
        return UNCONFIRMED
    if not ledger.can_offer(campaign, campaign.reward):
        return BUDGET_SPENT if campaign.out_of_money else BUDGET_HELD
    asking = f"Asked for {', '.join(wanted.values)}. " if wanted.values else ""
    return give(
        visit,
        asking + wanted.reason,
        values=list(wanted.values) if wanted.values else None,
        avoid=list(wanted.avoid),
        unlisted=wanted.unlisted,
        reward=campaign.reward,
    )


def give(visit: WorkerRequest, reason: str, **fields: Any) -> Task:
    visit.worker.status = reason
    expires_at = timezone.now() + TASK_LIFETIME
    return queries.insert(
        Task(campaign_id=visit.worker.campaign_id, worker_id=visit.worker.pk, expires_at=expires_at, **fields)
    )


def close(visit: WorkerRequest, task: Task, state: str) -> None:
    if visit.locked.policy.counts_silence and task.state == Task.State.OPEN and not task.entity_id:
        for _ in range((min(timezone.now(), task.expires_at) - task.created_at) // TIME_POINT):
            visit.tally.record_silence()
    task.state = state
    queries.update(task, "state")


def honour(visit: WorkerRequest, task: Task) -> None:
    """A live task's reward is reserved. An expired one is accepted only if a new one could be given."""
    campaign = visit.locked.campaign
    if task.live:
        return
    if campaign.state != Campaign.State.RUNNING:
        raise MusterError(f"That question had expired, and the list is now {campaign.state}.")
    if visit.worker.at_limit and campaign.check_share:
        raise MusterError(
            "That question had expired. You can add more once some of your names are confirmed."
        )
    if not ledger.can_offer(campaign, task.reward):
        raise MusterError("That question had expired, and its reward has since gone to someone else.")
