"""Finding the entity that a name refers to, and storing new ones so that later names find them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from collection import matching
from collection.matching import Action, Candidate
from collection.models import Answer, Block, Campaign, Entity, Review, Worker
from collection.services.curating import listings
from collection.services.locked_campaign import LockedCampaign
from collection.target import Scheme
from muster.compiled import compiled
from recruit.services import bulk

Details = Mapping[str, str]

KEYS_A_QUERY = 500


@dataclass(frozen=True)
class NameMatch:
    """What a name has been found to be."""

    name: str
    details: Details
    free_keys: list[str]
    other: Entity | None = None
    """The nearest spelling of the entity that it is, or may be."""
    repeat: bool = False
    """Whether it counts as that entity. An equal name does, or it could be sent under every value."""
    doubts: Mapping[Entity, str] = field(default_factory=dict)
    """The entities that somebody must compare it with, nearest first, and why."""
    listing: listings.ReferenceListing | None = None
    """What the reference list says of it. The name is then the list's, and `typed` is the worker's."""
    typed: str = ""

    @property
    def respelled(self) -> bool:
        """Whether a repeat needs a row of its own, through which the merge can be undone."""
        return bool(self.doubts) or self.other is None or self.other.name.lower() != self.name.lower()


def match(
    locked: LockedCampaign,
    name: str,
    values: str | None,
    details: Details,
    worker_id: int | None = None,
    apart_from: Entity | None = None,
    reference_id: str | None = None,
) -> NameMatch:
    """`values` names the combination that came with the name, if one did.

    Where both sides have an id in the reference list, the ids decide, whatever the names are.
    """
    if reference_id and (twin := with_reference_id(locked.campaign, reference_id, worker_id, apart_from)):
        return NameMatch(twin.name, details, [], twin, repeat=True)
    keys = matching.blocking_keys(name, locked.campaign.language)
    blocks = _blocks(locked.campaign.pk, list(keys))
    nearby = _entities_nearby(locked.campaign.pk, matching.name_key(name), list(matching.shortlist(blocks)))
    usable = [each for each in nearby if each.root != apart_from and can_be_matched(each.root, worker_id)]
    if reference_id:
        # A misspelling that was held or rejected must not stand in the way of the listed name.
        standing = [each for each in usable if each.root.state in Entity.STANDING]
        usable = [each for each in standing if not (each.reference_id or each.root.reference_id)]
    usable.sort(key=lambda each: (each.root.state in Entity.REMOVED, each.pk))
    spellings = {each.pk: each for each in usable}
    candidates = (candidate for each in spellings.values() for candidate in candidates_for(locked, each))
    decision = matching.decide(name, values, details, candidates, locked.campaign.language)
    free_keys = matching.keys_with_room(keys, blocks)
    if decision.entity is None:
        return NameMatch(name, details, free_keys)
    doubts: dict[Entity, str] = {}
    if decision.action == Action.REVIEW:
        for pk, reason in {decision.entity: decision.reason, **decision.rivals}.items():
            doubts.setdefault(spellings[pk].root, reason)
    return NameMatch(name, details, free_keys, spellings[decision.entity], decision.same_name, doubts)


@compiled
def _blocks(campaign_id: int, keys: list[str]) -> QuerySet[Block, tuple[str, int]]:
    return Block.objects.filter(campaign=campaign_id, key__in=keys).values_list("key", "entity")


@compiled
def _entities_nearby(campaign_id: int, key: str, ids: list[int]) -> QuerySet[Entity]:
    return Entity.objects.filter(Q(campaign=campaign_id, key=key) | Q(pk__in=ids))


@compiled
def _entities_listed(campaign_id: int, reference_id: str) -> QuerySet[Entity]:
    return Entity.objects.filter(campaign=campaign_id, reference_id=reference_id)


def match_again(locked: LockedCampaign, entity: Entity) -> NameMatch:
    """Match a stored entity against the others."""
    values = str(entity.combination or "")
    return match(locked, entity.name, values, entity.details, None, entity, entity.reference_id)


def with_reference_id(
    campaign: Campaign, reference_id: str, worker_id: int | None, apart_from: Entity | None
) -> Entity | None:
    listed = _entities_listed(campaign.pk, reference_id)
    usable = [each for each in listed if each.root != apart_from and can_be_matched(each.root, worker_id)]
    return min(usable, key=lambda each: (each.root.state in Entity.REMOVED, each.pk), default=None)


def can_be_matched(entity: Entity, worker_id: int | None) -> bool:
    """A flagged or withdrawn entity is matched only for its own worker, so that others can name it anew."""
    their_own = worker_id is not None and entity.worker_id == worker_id
    return their_own or entity.state not in (Entity.State.FLAGGED, Entity.State.WITHDRAWN)


def candidates_for(locked: LockedCampaign, spelling: Entity) -> list[Candidate]:
    value = locked.scheme.name_of(spelling.combination_id) if spelling.combination_id else None
    return [
        Candidate(spelling.pk, name, value, spelling.details, certain=not spelling.merged_by_worker)
        for name in (spelling.name, spelling.original_name)
        if name
    ]


def store(locked: LockedCampaign, found: NameMatch, state: str, **fields: Any) -> Entity:
    # A doubtful namesake hangs from the entity itself, so that it stays when another spelling is separated.
    parent = found.other.root if found.other and found.doubts else found.other
    entity = Entity(
        campaign_id=locked.campaign.pk,
        name=found.name,
        key=matching.name_key(found.name),
        details=dict(found.details),
        state=state,
        merged_into=parent if found.repeat else None,
        **fields,
    )
    listings.set_listing(entity, found.listing)
    entity.save()
    store_keys(entity, found.free_keys)
    queue_reviews(entity, found.doubts)
    return entity


def store_keys(entity: Entity, keys: Iterable[str]) -> None:
    bulk.insert(
        Block, ["campaign_id", "key", "entity_id"], [(entity.campaign_id, key, entity.pk) for key in keys]
    )


def store_language_keys(campaign: Campaign) -> None:
    """Let stored names be found in the campaign's new language. Their other keys suit every language."""
    wanted = {
        (key, pk)
        for pk, *spellings in campaign.entities.values_list("pk", "name", "original_name").iterator()
        for name in filter(None, spellings)
        for key in matching.language_keys(name, campaign.language)
    }
    for batch in bulk.slices(sorted(wanted), KEYS_A_QUERY):
        stored = campaign.blocks.filter(key__in={key for key, _ in batch}).values_list("key", "entity")
        rows = [(campaign.pk, key, pk) for key, pk in set(batch) - set(stored)]
        bulk.insert(Block, ["campaign_id", "key", "entity_id"], rows)


def queue_reviews(entity: Entity, doubts: Mapping[Entity, str]) -> None:
    for other, reason in doubts.items():
        Review.objects.create(campaign_id=entity.campaign_id, entity=entity, other=other, reason=reason)


def with_spellings(entity: Entity, without: Collection[int] = ()) -> list[int]:
    """The ids of the entity and of all that is merged into it, leaving out the branches in `without`."""
    ids = generation = [entity.pk]
    while generation:
        children = Entity.objects.filter(merged_into__in=generation).values_list("pk", flat=True)
        generation = [pk for pk in children if pk not in without]
        ids = ids + generation
    return ids


def root_ids(campaign: Campaign) -> dict[int, int]:
    """For each merged spelling's id, that of the entity that it counts as."""
    parents = dict(campaign.entities.filter(state=Entity.State.MERGED).values_list("pk", "merged_into"))

    def root(pk: int) -> int:
        return root(parents[pk]) if pk in parents else pk

    return {pk: root(pk) for pk in parents}


def current_entities(ids: Collection[int]) -> dict[int, Any]:
    """The entity that each of these spellings counts as, if that stands."""
    rows = Entity.objects.filter(pk__in=ids).values_list(
        "pk", "name", "combination", "state", "merged_into", named=True
    )
    parents = {row.pk: row.merged_into for row in rows if row.merged_into}
    roots = current_entities(set(parents.values())) if parents else {}
    standing = {row.pk: row for row in rows if row.state in Entity.STANDING}
    return standing | {pk: roots[parent] for pk, parent in parents.items() if parent in roots}


def current_names_and_values(campaign: Campaign) -> dict[int, tuple[str, int | None]]:
    """The name and value id that each spelling counts as, for the entities that stand."""
    standing = campaign.entities.filter(state__in=Entity.STANDING).values_list("pk", "name", "combination")
    found = {pk: (name, value) for pk, name, value in standing.iterator()}
    return found | {pk: found[root] for pk, root in root_ids(campaign).items() if root in found}


def recount_votes(campaign: Campaign, entity: Entity) -> None:
    """Let an entity's answers decide its mentions, value, name and fields."""
    voting = naming = with_spellings(entity)
    in_review = list(Review.objects.filter(entity__in=voting[1:])) if len(voting) > 1 else []
    if in_review:
        # A namesake in review may be another thing. It votes on the value alone, unless its worker says so.
        naming = with_spellings(entity, {review.entity_id for review in in_review})
        voting = with_spellings(entity, {each.entity_id for each in in_review if each.worker_says_different})
    columns = ["entity", "worker", "worker__state", "worker__address", "combination", "name", "details"]
    answers = list(Answer.objects.filter(entity__in=voting).order_by("pk").values_list(*columns, named=True))
    weights = vote_weights(answers)
    entity.mentions = max(len(weights), 1)
    if answers and entity.state != Entity.State.KNOWN:
        if not entity.overruled:
            first_value = {each.worker: each.combination for each in reversed(answers)}
            voted = matching.winning_value((first_value[each], weights[each]) for each in weights)
            change_value(entity, listings.listed_combination(campaign, entity, voted))
        # Its own spelling comes first, so that it wins a tie with one that was merged into it.
        own_first = sorted(answers, key=lambda each: each.entity != entity.pk)
        spellings = [(each.worker, each.name, each.details) for each in own_first if each.entity in naming]
        vote_on_spelling(campaign.scheme, entity, spellings, weights)
        if entity.listing and not entity.name_corrected:  # The row's name outlasts its list.
            rename(entity, entity.listing["name"])
        if entity.reference_id:
            entity.details |= listings.listed_details(campaign, entity)
    entity.save(update_fields=["mentions", "combination", "state", "name", "key", "original_name", "details"])


def vote_weights(answers: Sequence[Any]) -> dict[int, float]:
    """By worker. People behind one address share one vote, and held or blocked workers have none."""
    trusted = [each for each in answers if each.worker__state not in Worker.DISTRUSTED]
    networks = {each.worker: each.worker__address or each.worker for each in trusted}
    sharing = Counter(networks.values())
    everyone = dict.fromkeys((each.worker for each in answers), 0.0)
    return everyone | {worker: 1 / sharing[network] for worker, network in networks.items()}


def vote_on_spelling(
    scheme: Scheme, entity: Entity, answers: list[tuple[int, str, Details]], weights: Mapping[int, float]
) -> None:
    """Show the most given name and fields, except those that the requester has corrected."""

    def most_given(votes: Iterable[tuple[int, str]]) -> str:
        return matching.winning_spelling((text, weights[worker]) for worker, text in dict.fromkeys(votes))

    if not answers:
        return
    if not entity.name_corrected:
        rename(entity, most_given((worker, name) for worker, name, _ in answers))
    given = defaultdict(list)
    for worker, _, details in answers:
        for label, text in details.items():
            if not (entity.combination_id and scheme.contradicts(entity.combination_id, label, text)):
                given[label].append((worker, text))
    corrected = {label: text for label, text in entity.details.items() if label in entity.corrected_fields}
    voted = {
        label: most_given(votes) for label, votes in given.items() if label not in entity.corrected_fields
    }
    entity.details = voted | corrected


def rename(entity: Entity, name: str) -> None:
    """The first name is remembered, because later answers must still find the entity by it."""
    first = entity.original_name or entity.name
    entity.name, entity.key = name, matching.name_key(name)
    entity.original_name = "" if name == first else first


def change_value(entity: Entity, combination_id: int) -> None:
    """An entity that changes its value queues for a place there, rather than pushing another out."""
    if entity.combination_id != combination_id and entity.state == Entity.State.COLLECTED:
        entity.state = Entity.State.SPARE
    entity.combination_id = combination_id
