"""Resolving a worker's answer against the campaign's reference list.

Whatever does not end in an answer is returned as a screen and never raised, since an error would roll back
the record of the guess, and the list could then be probed for nothing.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

from django.db.models import Count, F, QuerySet
from django.utils.translation import gettext as _

from collection.matching import name_key
from collection.models import Campaign, Entity, Guess, ReferenceList, Task, Worker
from collection.services.curating import names, reference_rows
from collection.services.curating.cleaning import TypedValues, by_attribute, clean_details, read_values
from collection.services.curating.listings import ReferenceListing
from collection.services.curating.reference_rows import ListedFacts, ListedThing
from collection.services.working.assigning import next_screen
from collection.services.working.worker_requests import FollowUp, Namesake, WorkerRequest, WorkerScreen
from collection.target import AttributeValue, joined
from muster.compiled import compiled
from muster.errors import MusterError

NONE_OF_THESE = 0
MOST_NAMESAKES = 12
# A worker may make this many guesses, and one more for each entity that they have added.
FREE_GUESSES = 15
# Once a network has made this many, those who join from it get fewer, so that joining again gains little.
NETWORK_GUESSES = 60
FREE_GUESSES_IN_A_BUSY_NETWORK = 3

Resolved = tuple[names.NameMatch, list[AttributeValue]]


@dataclass(frozen=True)
class SentAnswer:
    name: str
    values: TypedValues
    details: Mapping[str, str]
    namesake: int | None
    replaces: Entity | None = None
    """The worker's own entity, if this corrects it."""


def resolve(request: WorkerRequest, task: Task, sent: SentAnswer) -> Resolved | WorkerScreen:
    """Return the answer as it is to be recorded, or else what to tell or ask the worker."""
    worker, reference = request.worker, cast(ReferenceList, request.campaign.reference_list)
    digest = digest_of(sent.name)
    guessed = {guess.digest for guess in _guesses(worker.pk)}
    if digest not in guessed and not may_guess(worker, len(guessed)):
        message = _("Too many of your names could not be used. The requester can let you go on.")
        return next_screen(request, message)
    things, is_sure = reference_rows.find(reference, sent.name, request.campaign.language)
    outcome = identify(request, task, reference, sent, things, is_sure=is_sure)
    # Being shown namesakes is paid for only by adding one, or a repeat would show them for nothing.
    is_guess = isinstance(outcome, WorkerScreen) or (len(things) > 1 and outcome[0].repeat)
    if is_guess and digest not in guessed:
        Guess.objects.create(worker=worker, digest=digest)
    elif not is_guess and digest in guessed:
        Guess.objects.filter(worker=worker.pk, digest=digest).delete()
    if sent.replaces and not isinstance(outcome, WorkerScreen):
        count_if_taken_back(worker, sent.replaces, outcome[0].listing)
    return outcome


def digest_of(name: str) -> str:
    return hashlib.sha256(name_key(name).encode()).hexdigest()[:16]


def count_if_taken_back(worker: Worker, replaced: Entity, listing: ReferenceListing | None) -> None:
    """A name that is corrected into another was a guess, or answering and correcting could go on for ever."""
    if replaced.reference_id != (listing and listing["id"]):
        Guess.objects.get_or_create(worker=worker, digest=digest_of(replaced.name))


@compiled
def _guesses(worker_id: int) -> QuerySet[Guess]:
    return Guess.objects.filter(worker=worker_id)


def may_guess(worker: Worker, guesses: int) -> bool:
    beyond_earned = guesses - worker.contributed
    if worker.vouched or beyond_earned < FREE_GUESSES_IN_A_BUSY_NETWORK:
        return True
    network = Guess.objects.filter(worker__campaign=worker.campaign_id, worker__address=worker.address)
    return beyond_earned < FREE_GUESSES and not (worker.address and network.count() >= NETWORK_GUESSES)


def not_asked(campaign: Campaign, follow_up: FollowUp | None = None) -> set[str]:
    """The attributes and fields that a worker's form leaves out, since the list is expected to give them."""
    if follow_up:
        return set(campaign.input_labels) - {*follow_up.attributes, *follow_up.fields}
    return set(campaign.reference_list.columns if campaign.reference_list else ())


def out_of_guesses(campaign: Campaign) -> list[Worker]:
    counted = campaign.workers.filter(state=Worker.State.ACTIVE).annotate(guessed=Count("guesses"))
    near = counted.filter(guessed__gte=F("contributed") + FREE_GUESSES_IN_A_BUSY_NETWORK)
    return [each for each in near.order_by("pk") if not may_guess(each, vars(each)["guessed"])]


def identify(
    request: WorkerRequest,
    task: Task,
    reference: ReferenceList,
    sent: SentAnswer,
    things: list[ListedThing],
    *,
    is_sure: bool,
) -> Resolved | WorkerScreen:
    quoted = {"name": sent.name}
    if len(things) > MOST_NAMESAKES:
        message = _(
            "Many are called “%(name)s”. Add what tells yours apart in brackets, such as a year or place."
        )
        return next_screen(request, message % quoted)
    if len(things) > 1 or (things and not is_sure):
        picked = [thing for thing in things if thing.number == sent.namesake]
        if not picked and sent.namesake != NONE_OF_THESE:
            described = zip(things, reference_rows.descriptions(reference, things), strict=True)
            namesakes = [Namesake(thing.number, thing.name, text) for thing, text in described]
            return WorkerScreen(request.worker, task, follow_up=FollowUp(sent.name, namesakes=namesakes))
        things = picked
    if things:
        facts = reference_rows.facts_of(request.campaign, reference, things[0])
        if facts.is_collected:
            return complete(request, task, sent, facts)
    elif reference.other_names == ReferenceList.OtherNames.REVIEW:
        return complete(request, task, sent, None)
    # One message serves both cases, so that it says neither that a name is listed nor what its values are.
    message = _("“%(name)s” is not one that this list can take. Check its spelling, or think of another.")
    return next_screen(request, message % quoted)


def complete(
    request: WorkerRequest, task: Task, sent: SentAnswer, facts: ListedFacts | None
) -> Resolved | WorkerScreen:
    """Put together what the row says and what the worker typed, or ask for what neither gives."""
    campaign, scheme = request.campaign, request.locked.scheme
    listed = facts.choose(wanted_values(request, task)) if facts else {}
    listed_fields = facts.fields if facts else {}
    lacking = replace(scheme, attributes=[each for each in scheme.attributes if each.name not in listed])
    typed = by_attribute(scheme, sent.values)
    try:
        given, details = read_values(lacking, {name: typed[name] for name in typed if name not in listed})
        details |= clean_details(campaign, sent.details, skip=listed_fields)
    except MusterError as error:
        attributes = [each.name for each in lacking.attributes]
        fields = {
            each.name: each.required for each in campaign.typed_fields if each.name not in listed_fields
        }
        # Leaving out what they were not yet asked for is no mistake.
        was_asked = all(map(typed.get, attributes)) and all(n in sent.details for n in fields if fields[n])
        follow_up = FollowUp(sent.name, sent.namesake, attributes=attributes, fields=list(fields))
        return WorkerScreen(request.worker, task, str(error) if was_asked else "", follow_up=follow_up)
    if facts is None:
        found = names.match(
            request.locked, sent.name, joined(given), details, request.worker.pk, sent.replaces
        )
        return found, given
    return match_listed(request, sent, facts.listing(campaign, listed), given, details)


def match_listed(
    request: WorkerRequest,
    sent: SentAnswer,
    listing: ReferenceListing,
    given: list[AttributeValue],
    details: names.Details,
) -> Resolved:
    """`given` has the worker's values for the attributes that the listing lacks."""
    locked, rest = request.locked, iter(given)
    values = [locked.scheme.values[each] if each else next(rest) for each in listing["values"]]
    name, details = listing["name"], {**details, **listing["details"]}
    found = names.match(
        locked, name, joined(values), details, request.worker.pk, sent.replaces, listing["id"]
    )
    return replace(found, typed=sent.name, listing=listing), values


def wanted_values(request: WorkerRequest, task: Task) -> set[str]:
    """The values that the task asks for, or those of them that still have room."""
    asked, rooms = set(request.asked(task)), request.locked.target.rooms
    return {value for value in asked if rooms.get(value)} or asked
