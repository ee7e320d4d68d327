"""Keeping what a site did to workers when a backup from before that replaces it.

Ids may have been given out twice, so a campaign, a batch and a payout are known by when they were made, and a
worker by their pseudonym.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Q
from django.template.defaultfilters import pluralize

from collection.models import Campaign, Message, Payout, RestoreHold, StopLink, Worker
from collection.services.paying import payouts
from collection.services.workers import stop_links, workers
from collection.services.working import rejoining
from muster.backups import journal
from muster.backups.signals import RESTORER
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.models import Person
from recruit.services.bulk import slices

KEPT_OF_A_WORKER = (
    *("pseudonym", "token", "stop_token", "chosen_for", "state"),
    *("origin", "name", "contact", "mailbox"),
)
KEPT_OF_A_BATCH = ("channel", "reminder", "automatic", "subject", "body", "note", "created_at")


@dataclass(frozen=True)
class ReplacedCampaign:
    """One campaign on the site that is being replaced. Workers are given by pseudonym."""

    campaign_made_at: datetime
    tokens: dict[str, tuple[str, str]]  # Each worker's link and Prolific session, which revoking replaces.
    messages: list[tuple[str, Message]]  # Those that are no longer waiting, with their batches.
    payouts: list[tuple[Payout, dict[str, Decimal]]]
    unlisted_answers: set[datetime]  # When the answers were given that no payout lists.


def on_site_replacing(made_at: datetime, **signal: object) -> dict[str, object]:
    gone = Worker.objects.filter(opted_out=True)
    # A worker who was enrolled while the backup was being made may be missing from it too.
    newer = Worker.objects.filter(created_at__gte=made_at - timedelta(minutes=1))
    return {
        "links": [*StopLink.objects.select_related("workspace"), *stop_links.links_of(newer)],
        "workers_gone": [(worker.pseudonym, _is_anonymous(worker)) for worker in gone],
        "histories": list(map(_read, Campaign.objects.real())),
    }


def _is_anonymous(worker: Worker) -> bool:
    return not any(getattr(worker, field) for field in workers.IDENTIFYING)


def _read(campaign: Campaign) -> ReplacedCampaign:
    messages = Message.objects.filter(batch__campaign=campaign).exclude(state=Message.State.QUEUED)
    unlisted = campaign.answers.filter(in_payout=False)
    return ReplacedCampaign(
        campaign.created_at,
        {each.pseudonym: (each.token, each.prolific_session) for each in campaign.workers.all()},
        [(each.worker.pseudonym, each) for each in messages.select_related("batch", "worker").order_by("pk")],
        [
            (payout, dict(payout.payments.values_list("worker__pseudonym", "amount")))
            for payout in campaign.payouts.order_by("pk")
        ],
        set(unlisted.values_list("created_at", flat=True) if campaign.payouts.exists() else ()),
    )


def on_site_restored(
    made_at: datetime,
    began_at: datetime,
    workers_gone: Sequence[tuple[str, bool]] = (),
    histories: Sequence[ReplacedCampaign] = (),
    links: Sequence[StopLink] = (),
    **signal: object,
) -> None:
    _keep_stop_links(links)
    journalled = [(record["pseudonym"], record["erased"]) for record in journal.read(workers.JOURNAL)]
    _dismiss_again([*workers_gone, *journalled])
    for history in histories:
        for campaign in Campaign.objects.filter(created_at=history.campaign_made_at):
            actor = Actor.operator(campaign.workspace, RESTORER)
            by_pseudonym = {worker.pseudonym: worker for worker in campaign.workers.all()}
            _keep_revocations(history, by_pseudonym)
            _keep_messages(actor, campaign, history, by_pseudonym)
            _keep_payouts(actor, campaign, history, by_pseudonym)
    _stop_unknown_reminders(histories)
    for workspace in Workspace.objects.filter(pk__in=Campaign.objects.values("workspace")):
        times = {"backup_made_at": made_at, "restored_at": began_at}
        # This reaches a listed address whose worker, on the replaced site, was in another campaign.
        workers.apply_exclusions(Actor.operator(workspace, RESTORER), workers.listed_in(workspace.pk))
        RestoreHold.objects.update_or_create(workspace=workspace, defaults=times)


def _stop_unknown_reminders(histories: Sequence[ReplacedCampaign]) -> None:
    """Turn reminders off where nothing says which went out after the backup, so that nobody gets a third."""
    known = [history.campaign_made_at for history in histories]
    for campaign in Campaign.objects.exclude(remind_after_days=None).exclude(created_at__in=known):
        Campaign.objects.filter(pk=campaign.pk).update(remind_after_days=None)
        action = "turned off the reminders, some of which may have gone since the backup, of"
        Actor.operator(campaign.workspace, RESTORER).audit(action, campaign)


def _keep_stop_links(links: Sequence[StopLink]) -> None:
    ids = dict(Workspace.objects.values_list("slug", "pk"))
    by_token = {link.token: link for link in links if link.workspace.slug in ids}
    stop_links.save(
        StopLink(workspace_id=ids[link.workspace.slug], token=token, record=link.record)
        for token, link in by_token.items()
    )


def _keep_revocations(history: ReplacedCampaign, by_pseudonym: dict[str, Worker]) -> None:
    for pseudonym, (token, session) in history.tokens.items():
        if (worker := by_pseudonym.get(pseudonym)) and worker.token != token:
            Worker.objects.filter(pk=worker.pk).update(token=token, prolific_session=session)


def _enrol_again(campaign: Campaign, later: Worker) -> Worker | None:
    """Somebody enrolled and invited after the backup keeps their links, and is not invited twice."""
    kept = {name: getattr(later, name) for name in KEPT_OF_A_WORKER}
    if later.mailbox and not later.opted_out:
        return rejoining.paid_at(campaign, later.contact) or campaign.workers.create(**kept)
    person = Person.objects.filter(
        pk=later.person_id or 0, pseudonym=later.pseudonym, opted_out=False
    ).first()
    return campaign.workers.create(person=person, **kept) if person else None


def _dismiss_again(gone: list[tuple[str, bool]]) -> None:
    """`gone` says whether each was erased too."""
    erased = {pseudonym for pseudonym, was_erased in gone if was_erased}
    for pseudonyms in slices(list({pseudonym for pseudonym, _ in gone})):
        for worker in Worker.objects.filter(pseudonym__in=pseudonyms).order_by("pk"):
            actor = Actor.operator(worker.campaign.workspace, RESTORER)
            if worker.pseudonym in erased and not worker.person_id and not _is_anonymous(worker):
                workers.forget(actor, worker)
            elif not worker.opted_out:
                workers.opt_out(worker)
                actor.audit("opted out", f"{worker.alias}, in {worker.campaign}")


def _keep_messages(
    actor: Actor, campaign: Campaign, history: ReplacedCampaign, by_pseudonym: dict[str, Worker]
) -> None:
    rows = Message.objects.filter(batch__campaign=campaign).exclude(state=Message.State.FAILED)
    restored = {
        (each.worker_id, each.reminder, each.second_reminder): each for each in rows.select_related("batch")
    }
    batches, sent = {batch.created_at: batch for batch in campaign.batches.all()}, 0
    for pseudonym, later in history.messages:
        worker, failed = by_pseudonym.get(pseudonym), later.state == Message.State.FAILED
        if worker is None and not failed:
            worker = _enrol_again(campaign, later.worker)
        if worker is None:
            continue
        key = worker.pk, later.reminder, later.second_reminder
        by_pseudonym[pseudonym], message = worker, restored.get(key)
        if message and message.state != Message.State.QUEUED:
            continue
        if failed and not (message and message.batch.created_at == later.batch.created_at):
            continue
        if later.batch.created_at not in batches:
            fields = {name: getattr(later.batch, name) for name in KEPT_OF_A_BATCH}
            batches[later.batch.created_at] = campaign.batches.create(**fields)
        message = message or Message(
            worker=worker, reminder=later.reminder, second_reminder=later.second_reminder
        )
        message.batch = batches[later.batch.created_at]
        message.state, message.error, message.tried_at = later.state, later.error, later.tried_at
        message.save()
        if failed:
            del restored[key]
        sent += not failed
    if sent:
        actor.audit(f"kept the record of {sent:,} sent message{pluralize(sent)} for", campaign)


def _keep_payouts(
    actor: Actor, campaign: Campaign, history: ReplacedCampaign, by_pseudonym: dict[str, Worker]
) -> None:
    """Later payouts come back with as much as the backup's ledger has. Credit earned after it is lost."""
    known = set(campaign.payouts.values_list("at", flat=True))
    later_payouts = [(payout, amounts) for payout, amounts in history.payouts if payout.at not in known]
    answers = campaign.answers.filter(credit__gt=0, in_payout=False) if later_payouts else []
    still_due = [answer for answer in answers if answer.created_at in history.unlisted_answers]
    due: defaultdict[int, Decimal] = defaultdict(Decimal)
    for answer in still_due:
        due[answer.worker_id] += answer.credit
    for later, amounts in later_payouts:
        kept = {}
        for worker in filter(None, map(by_pseudonym.get, amounts)):
            if (listed := worker.earned - worker.paid - due[worker.pk]) > 0:
                kept[worker] = min(amounts[worker.pseudonym], listed)
        free_id = None if Payout.objects.filter(pk=later.pk).exists() else later.pk
        payout = Payout(pk=free_id, campaign=campaign, kind=later.kind, at=later.at, before_restore=True)
        payouts.save_payout(payout, kept, unlisted=Q(pk__in=[answer.pk for answer in still_due]))
        amount = f"{payout.total} of its {later.total} {campaign.currency}"
        actor.audit(f"kept payout {payout.pk}, with {amount}, for", campaign)
