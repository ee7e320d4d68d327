"""Giving out tasks, one at a time."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from collection.estimation import WorkerProfile
from collection.models import Campaign, Task, Worker
from collection.models.workers import in_hand_until, open_task_totals
from collection.policies import Question, wanted_from
from collection.presentation.status_texts import status_text
from collection.services.paying import ledger
from collection.services.working import checks, trust
from collection.services.working.planning import TIME_POINT
from collection.services.working.worker_requests import (
    WorkerRequest,
    WorkerScreen,
    needs_qualifying,
    worker_request,
)
from collection.statuses import TaskReason, Wait
from muster.errors import MusterError

MOST_EXCLUDED = 10
STOPPED: dict[str, Wait] = {
    Campaign.State.DRAFT: Wait.NOT_STARTED,
    Campaign.State.PAUSED: Wait.PAUSED,
    Campaign.State.COMPLETE: Wait.COMPLETE,
    Campaign.State.CLOSED: Wait.CLOSED,
}


def next_task(worker: Worker, *, remembered_more: bool = False) -> WorkerScreen:
    with worker_request(worker) as request:
        if remembered_more:
            request.tally.forget_passes()
        return next_screen(request)


def next_screen(request: WorkerRequest, receipt: str = "", *, accepted: bool = False) -> WorkerScreen:
    """The task that the worker holds, or else a new one, or else why they wait."""
    held, campaign, worker = request.held_task, request.campaign, request.worker
    if worker.at_limit:
        # Their witnesses may have earned more trust, or the requester may have approved an entity.
        trust.assess(campaign, worker)
    else:
        trust.update_limit(campaign, worker)
    if held and held.live:
        return WorkerScreen(worker, held, receipt, accepted)
    if held and held.state == Task.State.OPEN:
        close_task(request, held, Task.State.LAPSED)
    following = obstacle(campaign, worker) or new_check(request) or new_question(request)
    if isinstance(following, Wait):
        worker.status, worker.last_asked = following, []
    return WorkerScreen(worker, following, receipt, accepted)


def obstacle(campaign: Campaign, worker: Worker) -> Wait | None:
    """What keeps the worker from any kind of task."""
    if stopped := STOPPED.get(campaign.current_state):
        return stopped
    if not worker.consented:
        return Wait.CONSENT_FIRST
    return Wait.WARM_UP_FIRST if needs_qualifying(campaign, worker) else None


def new_check(request: WorkerRequest) -> Task | None:
    campaign = request.campaign
    shown = checks.entities_to_check(request.locked, request.worker)
    if not shown:
        return None
    request.worker.checks_taken += 1
    campaign.checks_given += 1
    campaign.save(update_fields=["checks_given"])
    return create_task(
        request, TaskReason.CHECKING, entity_id=shown[0], alternatives=shown[1:], reward=campaign.check_reward
    )


def new_question(request: WorkerRequest) -> Task | Wait:
    campaign, worker = request.campaign, request.worker
    if worker.contributed >= campaign.worker_cap:
        return Wait.AT_CAP
    question = ask_policy(request)
    if isinstance(question, Wait):
        return question
    if worker.at_limit:
        return Wait.UNCONFIRMED
    if not ledger.can_offer(campaign, campaign.reward):
        return Wait.BUDGET_SPENT if campaign.out_of_money else Wait.BUDGET_HELD
    return create_task(
        request,
        question.reason,
        values=list(question.values) if question.values else None,
        excluded=request.locked.target.full_open_values[:MOST_EXCLUDED],
        avoid=list(question.avoid),
        unlisted=question.unlisted,
        reward=campaign.reward,
    )


def ask_policy(request: WorkerRequest) -> Question | Wait:
    """Places that other tasks are about to fill count as full, so few more are given out than fit."""
    locked, worker, target = request.locked, request.worker, request.locked.target
    profile = WorkerProfile(str(worker.pk), request.tally, worker.affinities, worker.recent_names)
    if target.has_room_for(
        sum(count for _, count, _ in open_task_totals(request.campaign.pk, in_hand_until()))
    ):
        return locked.policy.ask(target, profile, request.campaign.plan, locked.known_names)
    in_hand = Task.objects.in_hand(request.campaign)
    unclaimed = target.after_claims(list(in_hand.filter(entity=None).values_list("values", flat=True)))
    decision = locked.policy.ask(unclaimed, profile, request.campaign.plan, locked.known_names)
    is_blocked_by_claims = decision is Wait.NOTHING_LEFT and wanted_from(target, profile).any()
    return Wait.PLACES_CLAIMED if is_blocked_by_claims else decision


def create_task(request: WorkerRequest, reason: TaskReason, **fields: Any) -> Task:
    expires_at = timezone.now() + Task.LIFETIME
    task = Task.objects.create(
        campaign=request.campaign, worker=request.worker, expires_at=expires_at, **fields
    )
    request.worker.status, request.worker.last_asked = reason, task.values or []
    return task


def close_task(request: WorkerRequest, task: Task, state: str) -> None:
    if request.locked.policy.counts_silence and task.state == Task.State.OPEN and not task.entity_id:
        held_for = max(min(timezone.now(), task.expires_at) - task.created_at, timedelta())
        request.tally.silences += held_for // TIME_POINT
    task.state = state
    task.save(update_fields=["state"])


def check_answerable(request: WorkerRequest, task: Task) -> None:
    """A live task's reward is reserved. An expired one is accepted only if a new one could be given."""
    campaign = request.campaign
    if task.live:
        return
    if stopped := STOPPED.get(campaign.state):
        raise MusterError(_("That question had expired.") + f" {status_text(stopped)}")
    if request.worker.at_limit and campaign.check_share:
        raise MusterError(
            _("That question had expired. You can add more once some of your names are confirmed.")
        )
    if not ledger.can_offer(campaign, task.reward):
        raise MusterError(_("That question had expired, and its reward has since gone to someone else."))
