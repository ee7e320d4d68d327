"""Finding people for what a campaign still lacks: propose them, then enrol or invite those who were shown."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from collection.estimation import Tally, WorkerProfile
from collection.models import Batch, Campaign, Worker
from collection.policies import values_wanted_from
from collection.services.inviting import invitations, message_texts
from collection.services.locked_campaign import lock_campaign
from collection.services.workers import priors, workers
from collection.target import AttributeValue
from muster.errors import MusterError
from muster.text import storable
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.formation import LARGEST_CROWD, Member
from recruit.formation.targets import Affinities, Wanted
from recruit.models import Person, Pool
from recruit.services.crowds import targets
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.crowds.subjects import is_short, subject_of

DEFAULT_SIZE = 10
LONGEST_REASON = 500
# A letter names the values on which a person has at least this part of the evidence for their best.
WORTH_NAMING = 0.5
BY_MAIL = invitations.Mailing()


@dataclass(frozen=True)
class Recruit:
    person: Person
    values: list[str]  # Those that they are proposed for. None, if they know only the topic at large.
    chosen_for: str
    evidence: Member


@dataclass(frozen=True)
class Proposal:
    """The three mixes are shares of the values that still have room."""

    recruits: list[Recruit]
    wanted: dict[str, float]
    present: dict[str, float]  # Predicted from posts, for those at work now. All zero if posts say nothing.
    predicted: dict[str, float]  # The same, with the recruits among them.
    shortfall: str | None

    @property
    def reasons(self) -> dict[int, str]:
        """What `enrol` takes."""
        return {recruit.person.pk: recruit.chosen_for for recruit in self.recruits}


def usual_topic(campaign: Campaign) -> str:
    """The crowd's topic if it is short, or else what the campaign collects."""
    if campaign.crowd and is_short(campaign.crowd.query):
        return campaign.crowd.query
    return re.sub("(?i)^(an?|the) ", "", campaign.noun)


def usual_pool(campaign: Campaign) -> Pool | None:
    """The pool of the newest worker who came from one, or else the workspace's largest."""
    pools = campaign.workspace.pools.filter(post_count__gt=0)
    latest = pools.filter(people__workers__campaign=campaign).order_by("-people__workers__pk").first()
    return latest or pools.order_by("-post_count", "pk").first()


def propose(
    actor: Actor,
    campaign: Campaign,
    pool: Pool,
    query: str,
    size: int = DEFAULT_SIZE,
    *,
    value: str = "",
    reach: str = "",
) -> Proposal:
    """New people for what is missing, or for one value. Nothing is stored."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    scheme, rooms = campaign.scheme, campaign.target.rooms
    balanced = scheme.balanced_values
    missing = [each for each in balanced if rooms[each.id]]
    sought = [scheme.find_value(value)[1]] if value else missing
    if not any(each in missing for each in sought):
        full = f"“{sought[0].name}” is full." if value else "Every value is full."
        raise MusterError(
            full if balanced else "An open attribute has no values to recruit for.", field="value"
        )
    # Posts are read by a value's name, so values of two attributes that share a name count together.
    room: Counter[str] = Counter()
    for each in sought:
        room[each.name] += rooms[each.id]
    subjects = list({each.name: Wanted(each.name, keywords=each.keywords) for each in balanced}.values())
    at_work = _still_to_give(campaign, missing)
    crowd = targets.search(
        actor,
        pool,
        query,
        [replace(each, share=room[each.name]) for each in subjects],
        size,
        CrowdChoices(reach=reach),
        taken=list(pool.people.filter(workers__campaign=campaign).values_list("pk", flat=True)),
        at_work=at_work,
    )
    # Knowing the topic at large is no help with the one value that its people could not supply.
    members = {each["person_id"]: each for each in crowd["members"] if each["subtopics"] or not value}
    people = pool.people.filter(opted_out=False).in_bulk(members)
    recruits = [
        _recruit(people[pk], member, query, campaign.language)
        for pk, member in members.items()
        if pk in people
    ]
    others = f"Nobody else in {pool} who can be reached" if reach else f"Nobody else in {pool}"
    theirs = [member.get("affinities", {}) for pk, member in members.items() if pk in people]
    return Proposal(
        recruits,
        wanted=_shares(missing, [{each.name: rooms[each.id] for each in missing}]),
        present=_shares(missing, at_work),
        predicted=_shares(missing, [*at_work, *theirs]),
        shortfall=f"{others} has posted about this." if len(recruits) < size else None,
    )


def enrol(actor: Actor, campaign: Campaign, pool: Pool, reasons: Mapping[int, str]) -> list[Worker]:
    """Give links to these people, by id, each with the subjects for which they were chosen.

    Whoever has left the pool or become a worker since they were proposed is passed over.
    """
    actor.require(Role.EDITOR, campaign.workspace_id)
    actor.require(Role.EDITOR, pool.workspace_id)
    if len(reasons) > LARGEST_CROWD:
        raise MusterError(f"Enrol {LARGEST_CROWD:,} people at a time, at most.", field="people")
    with lock_campaign(campaign.pk):
        people = pool.people.in_bulk(reasons)
        chosen = {people[pk]: _tidy(why) for pk, why in reasons.items() if pk in people}
        enrolled = workers.add(
            campaign,
            {
                who: why or subject_of(usual_topic(campaign), (), campaign.language)
                for who, why in chosen.items()
            },
        )
        if not enrolled:
            raise MusterError("Those people are workers already, or are not in the pool.", field="people")
        actor.audit(f"enrolled {len(enrolled):,} from {pool} in", campaign)
    priors.refresh(actor, campaign)
    return enrolled


def invite(actor: Actor, campaign: Campaign, enrolled: Sequence[Worker]) -> Batch | None:
    """Mail those of these workers who have an address. None if nobody has, or if mail cannot be sent."""
    ids = [worker.pk for worker in enrolled]
    if (
        invitations.why_no_mail(campaign)
        or not invitations.recipients(campaign, BY_MAIL).filter(pk__in=ids).exists()
    ):
        return None
    return invitations.send(actor, campaign, BY_MAIL, ids)


def letter_to(campaign: Campaign, recruit: Recruit) -> tuple[str, str]:
    """The subject and text that they would get, but for the links, which do not exist yet."""
    worker = Worker(campaign=campaign, chosen_for=recruit.chosen_for, token="xxxx", stop_token="xxxx")
    letter = message_texts.letter_to(worker, message_texts.saved_wording(campaign))
    return letter.subject, letter.text


def _still_to_give(campaign: Campaign, missing: Sequence[AttributeValue]) -> list[Affinities]:
    """The affinities of those who can still answer, without what they have passed on or what has run dry."""
    able = campaign.workers.filter(state=Worker.State.ACTIVE, contributed__lt=campaign.worker_cap)
    dry, target = {value.key for value in campaign.values.filter(dry=True)}, campaign.target
    flowing = [value for value in missing if value.id not in dry]
    result: list[Affinities] = []
    for tally, affinities in able.values_list("tally", "affinities"):
        if affinities:
            wanted = values_wanted_from(target, WorkerProfile("", Tally.from_json(tally)))
            result.append({each.name: affinities.get(each.id, 0) for each in flowing if each.id in wanted})
    return result


def _shares(values: Sequence[AttributeValue], amounts: Sequence[Affinities]) -> dict[str, float]:
    totals = {value.name: sum(each.get(value.name, 0) for each in amounts) for value in values}
    whole = sum(totals.values()) or 1
    return {name: total / whole for name, total in totals.items()}


def _recruit(person: Person, member: Member, query: str, language: str) -> Recruit:
    best = member["subtopics"][: workers.SUBJECTS_NAMED]
    named = [each["name"] for each in best if each["strength"] >= WORTH_NAMING * best[0]["strength"]]
    subject = subject_of(query, member["concepts"], language)
    return Recruit(person, named, _tidy(f"{subject} ({', '.join(named)})" if named else subject), member)


def _tidy(reason: str) -> str:
    return " ".join(storable(reason).split())[:LONGEST_REASON]
