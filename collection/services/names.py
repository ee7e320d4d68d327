"""Finding the entity that a name refers to, and storing new ones so that later names find them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from collection import matching
from collection.matching import Action, Candidate
from collection.models import Answer, Block, Campaign, Entity, Review, Value, Worker
from collection.services.desk import Desk
from muster import queries
from muster.queries import marks

Details = Mapping[str, str]


@dataclass(frozen=True)
class Match:
    """What a name has been found to be."""

    name: str
    value: Value | None
    details: Details
    free_keys: list[str]
    other: Entity | None = None
    """The nearest spelling of the entity that it is, or may be."""
    repeat: bool = False
    doubt: str = ""
    """Why a person should look at it."""

    @property
    def respelled(self) -> bool:
        """Whether a repeat needs a row of its own, through which the merge can be undone."""
        return bool(self.doubt) or self.other is None or self.other.name.casefold() != self.name.casefold()


def match(
    desk: Desk, name: str, value: Value | None, details: Details, worker_id: int | None = None
) -> Match:
    campaign, key, keys = desk.campaign, matching.name_key(name), matching.blocking_keys(name)
    in_blocks = (
        f"SELECT key, entity_id FROM collection_block WHERE campaign_id = %s AND key IN ({marks(len(keys))})"
    )
    blocks = queries.fetch(in_blocks, campaign.pk, *keys)
    ids = matching.shortlist(blocks)
    nearby = queries.select(
        Entity, f"(campaign_id = %s AND key = %s) OR id IN ({marks(len(ids))})", campaign.pk, key, *ids
    )
    spellings = [entity for entity in nearby if stands_in_the_way(entity, value, worker_id)]
    candidates = [
        Candidate(
            each.root.pk, each.name, desk.values[each.value_id].name if each.value_id else None, each.details
        )
        for each in spellings
    ]
    decision = matching.decide(name, value.name if value else None, details, candidates)
    free_keys = matching.keys_with_room(keys, blocks)
    if decision.action == Action.NEW:
        return Match(name, value, details, free_keys)

    def distance(entity: Entity) -> tuple[bool, bool, bool, int]:
        value_differs = value is not None and entity.value_id != value.pk
        return entity.key != key, value_differs, entity.name.casefold() != name.casefold(), entity.pk

    other = min((entity for entity in spellings if entity.root.pk == decision.entity), key=distance)
    if decision.action == Action.MERGE:
        return Match(name, value, details, free_keys, other, repeat=True)
    # An equal name counts once until a person says otherwise; else it could be sent under every value.
    return Match(name, value, details, free_keys, other, repeat=other.key == key, doubt=decision.reason)


def stands_in_the_way(entity: Entity, value: Value | None, worker_id: int | None) -> bool:
    """A name that one worker spoiled stays free for the others, who can also put its value right."""
    root = entity.root
    their_own = worker_id is not None and root.worker_id == worker_id
    if root.state == Entity.State.REJECTED:
        return their_own or (value is not None and root.value_id == value.pk)
    return their_own or root.state not in Entity.REMOVED


def store(desk: Desk, found: Match, state: str, **fields: Any) -> Entity:
    entity = Entity(
        campaign_id=desk.campaign.pk,
        name=found.name,
        key=matching.name_key(found.name),
        value=found.value,
        details=dict(found.details),
        state=state,
        merged_into=found.other if found.repeat else None,
        **fields,
    )
    queries.insert(entity)
    blocks = [(desk.campaign.pk, key, entity.pk) for key in found.free_keys]
    queries.insert_values(Block, ["campaign_id", "key", "entity_id"], blocks)
    if found.other and found.doubt:
        Review.objects.create(
            campaign=desk.campaign, entity=entity, other=found.other.root, reason=found.doubt
        )
    return entity


def family(entity: Entity) -> list[int]:
    """The ids of the entity and of all that is merged into it, however indirectly."""
    ids = generation = [entity.pk]
    while generation := list(Entity.objects.filter(merged_into__in=generation).values_list("pk", flat=True)):
        ids = ids + generation
    return ids


def roots(campaign: Campaign) -> dict[int, int]:
    """For each merged spelling's id, that of the entity that it counts as."""
    parents = dict(campaign.entities.filter(state=Entity.State.MERGED).values_list("pk", "merged_into"))

    def root(pk: int) -> int:
        return root(parents[pk]) if pk in parents else pk

    return {pk: root(pk) for pk in parents}


def settled(campaign: Campaign) -> dict[int, tuple[str, str | None]]:
    """The name and value that each spelling counts as, for the entities that stand."""
    standing = campaign.entities.filter(state__in=Entity.STANDING).values_list("pk", "name", "value__name")
    found = {pk: (name, value) for pk, name, value in standing.iterator()}
    return found | {pk: found[root] for pk, root in roots(campaign).items() if root in found}


def recount(entity: Entity) -> None:
    """Let an entity's answers set its mentions and, one vote a trusted worker, its value."""
    answers = Answer.objects.filter(entity__in=family(entity)).order_by("pk")
    votes: dict[int, tuple[int, float]] = {}
    for worker, state, value in answers.values_list("worker", "worker__state", "value"):
        votes.setdefault(worker, (value, float(state not in Worker.DISTRUSTED)))
    entity.mentions = max(len(votes), 1)
    if votes and not entity.overruled and entity.state != Entity.State.KNOWN:
        move(entity, matching.winning_value(votes.values()))
    entity.save(update_fields=["mentions", "value", "state"])


def move(entity: Entity, value_id: int) -> None:
    """An entity that changes its value queues for a place there, rather than pushing another out."""
    if entity.value_id != value_id and entity.state == Entity.State.COLLECTED:
        entity.state = Entity.State.SPARE
    entity.value_id = value_id
