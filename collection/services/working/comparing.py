"""A worker's reply to “Is this the same as Kensington?”.

Their name is stored and queued for review before they are asked, so nothing is lost if they never reply.
"""

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from collection.models import Answer, Entity, Review, Worker
from collection.services.curating import curation, names
from collection.services.working.answering import pairs_to_compare, repeat_receipt
from collection.services.working.assigning import next_screen
from collection.services.working.worker_requests import WorkerRequest, WorkerScreen, worker_request
from muster.errors import MusterError


def compare(worker: Worker, entity_id: int, same_as: int | None) -> WorkerScreen:
    """Say which of its lookalikes a name is, or with None that it is none of them."""
    with worker_request(worker) as request:
        pairs = pairs_to_compare(worker, get_object_or_404(worker.entities, pk=entity_id).pk)
        if not pairs:
            return next_screen(request, _("That name needs no more from you."))
        if same_as is None:
            return next_screen(request, keep_apart(request, pairs), accepted=True)
        for pair in pairs:
            if pair.other_id == same_as:
                return next_screen(request, count_as_mention(request, pair.entity, pair.other.root))
        raise MusterError(_("That is not one of the names that you were asked about."), field="same_as")


def keep_apart(request: WorkerRequest, pairs: list[Review]) -> str:
    entity = pairs[0].entity
    entity.reviews.update(worker_says_different=True)
    if entity.merged_into:
        names.recount_votes(request.campaign, entity.root)
        request.locked.update_list()
    waits = " " + _("Its credit waits for their decision.") if request.campaign.reward else ""
    return (
        _("Thank you! The requester will compare “%(name)s” with what we have.") % {"name": entity.name}
        + waits
    )


def count_as_mention(request: WorkerRequest, spelling: Entity, entity: Entity) -> str:
    for answer in spelling.answers.exclude(outcome=Answer.Outcome.MENTION):
        answer.outcome, answer.counted, answer.deferred = Answer.Outcome.MENTION, False, False
        answer.save(update_fields=["outcome", "counted", "deferred"])
        request.worker.contributed -= 1
        request.tally.repeats.update(request.balanced_values(answer.combination_id))
    Entity.objects.filter(pk=spelling.pk).update(merged_by_worker=True)
    curation.merge_spellings(request.locked, spelling, entity)
    request.locked.update_list()
    return repeat_receipt(entity)
