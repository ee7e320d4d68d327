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
    worker_request,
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
    with worker_request(worker) as request:
        if remembered_more:
            request.tally.forget_passes()
        return next_screen(request)


def next_screen(request: WorkerRequest, receipt: str = "", *, accepted: bool = False) -> WorkerScreen:
    """The task that the worker holds, or else a new one, or else why they wait."""
    held, campaign = request.held, request.locked.campaign
    if request.worker.at_limit:
        # Their witnesses may have earned more trust, or the requester may have approved an entity.
        trust.assess(campaign, request.worker)
    else:
        trust.update_limit(campaign, request.worker)
    if held and held.state == Task.State.OPEN and not held.live:
        close_task(request, held, Task.State.LAPSED)
    following = held if held and held.state == Task.State.OPEN else assign(request)
    if isinstance(following, Wait):
        request.worker.status = following.reason
    values = [value.name for value in request.locked.values.values()]
    return WorkerScreen(request.worker, values, following, receipt, accepted)


def assign(request: WorkerRequest) -> Task | Wait:
    locked, worker, campaign = request.locked, request.worker, request.locked.campaign
    if campaign.state != Campaign.State.RUNNING:
        return STOPPED[Campaign.State(campaign.state)]
    if not worker.consented:
        return CONSENT_FIRST
    if needs_qualifying(campaign, worker):
        return WARM_UP_FIRST
    if shown := checks.entities_to_check(locked, worker):
        checks.count_check(campaign, worker)
        check = {"entity_id": shown[0], "alternatives": shown[1:], "reward": campaign.check_reward}
        return create_task(request, "Checking someone else's answer.", **check)

    if worker.contributed >= campaign.worker_cap:
        return AT_CAP
    model = estimation.WorkerProfile(str(worker.pk), request.tally, worker.affinities, worker.recent_names)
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
    return create_task(
        request,
        asking + wanted.reason,
        values=list(wanted.values) if wanted.values else None,
        avoid=list(wanted.avoid),
        unlisted=wanted.unlisted,
        reward=campaign.reward,
    )


def create_task(request: WorkerRequest, reason: str, **fields: Any) -> Task:
    request.worker.status = reason
    expires_at = timezone.now() + TASK_LIFETIME
    return queries.insert(
        Task(
            campaign_id=request.worker.campaign_id,
            worker_id=request.worker.pk,
            expires_at=expires_at,
            **fields,
        )
    )


def close_task(request: WorkerRequest, task: Task, state: str) -> None:
    if request.locked.policy.counts_silence and task.state == Task.State.OPEN and not task.entity_id:
        for _ in range((min(timezone.now(), task.expires_at) - task.created_at) // TIME_POINT):
            request.tally.record_silence()
    task.state = state
    queries.update(task, "state")


def check_answerable(request: WorkerRequest, task: Task) -> None:
    """A live task's reward is reserved. An expired one is accepted only if a new one could be given."""
    campaign = request.locked.campaign
    if task.live:
        return
    if campaign.state != Campaign.State.RUNNING:
        raise MusterError(f"That question had expired, and the list is now {campaign.state}.")
    if request.worker.at_limit and campaign.check_share:
        raise MusterError(
            "That question had expired. You can add more once some of your names are confirmed."
        )
    if not ledger.can_offer(campaign, task.reward):
        raise MusterError("That question had expired, and its reward has since gone to someone else.")
