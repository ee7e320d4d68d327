from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.money import Money
from collection.checking import VerdictCounts
from collection.models import Answer, Campaign, Entity
from collection.services.curating import bulk_changes, confirmation, curation, finding, names
from collection.services.working import checks
from muster.api.keys import KeyRequest
from muster.api.parsing import Detailed
from muster.api.schemas import Input, one_of
from muster.errors import MusterError

router = Router(tags=["entities"])

EntityState = Annotated[str, one_of(Entity.State.values)]


class EntityFilters(Schema):
    state: EntityState = "collected"
    q: str = ""
    value: list[str] = Field([], description="A value. Repeat it for other attributes, or for alternatives.")
    field: list[str] = Field(
        [],
        description="A field and its content, such as “Street: Broad” or “Year: 1950 to 1959”.",
    )
    sort: str = Field(
        "named", description="name, mentions, named, values.ATTRIBUTE or details.FIELD. A minus reverses it."
    )


class EntityChangesIn(Input):
    ids: list[Annotated[int, Field(ge=1, le=2**53)]] = Field(
        min_length=1, max_length=bulk_changes.MOST_AT_ONCE
    )
    action: Literal["reject", "restore", "set", "reset"] = Field(
        description="With reset, the answers decide the values and fields again."
    )
    values: dict[str, str] = Field({}, description="To set, by attribute.")
    details: dict[str, str | None] = Field({}, description="To set, by field. Null goes by the answers.")


class EntitiesChangedOut(Schema):
    changed: int = Field(description="Entities to which the action does not apply are passed over.")


class MergeIn(Input):
    into_id: int


class OverruleIn(Input):
    value: str | None = Field(None, description="With neither this nor values, the answers decide again.")
    values: dict[str, str] = Field({}, description="By attribute. Those left out stay as they are.")


class CorrectionIn(Input):
    name: str | None = Field(None, description="Null shows the most given spelling again.")
    details: dict[str, str | None] = Field({}, description="Likewise for each field named. Others are kept.")


class EntityOut(Schema):
    id: int
    campaign_id: int
    name: str
    name_corrected: bool
    corrected_fields: list[str]
    value: str | None = Field(None, alias="combination.name")
    values: dict[str, str] = Field(description="By attribute.")
    overruled: bool
    details: dict[str, str] = Field(description="The campaign's extra fields.")
    reference_id: str | None = Field(description="Its id in the campaign's reference list.")
    state: EntityState
    merged_into_id: int | None
    worker_id: int | None = Field(description="Who named it first.")
    mentions: int
    times_checked: int
    created_at: datetime


class ListedEntityOut(EntityOut):
    confirmed: confirmation.Confirmation = Field(
        description="Whether somebody independent confirms it, and how."
    )


class VerdictsOut(Schema):
    right: int
    wrong: int
    unsure: int


class AnswerOut(Schema):
    id: int
    worker_id: int
    entity_id: int
    name: str = Field(description="As it was typed.")
    value: str = Field(alias="combination.name")
    values: dict[str, str] = Field(description="By attribute.")
    details: dict[str, str]
    outcome: Answer.Outcome = Field(description="What it was when it arrived.")
    credit: Money
    created_at: datetime


@router.get("/campaigns/{int:campaign_id}/entities", response=list[ListedEntityOut])
@paginate
def list_entities(request: KeyRequest, campaign_id: int, filters: Query[EntityFilters]) -> Detailed:
    campaign = get_campaign(request, campaign_id)
    details = dict(field_and_text(campaign, each) for each in filters.field)
    rows = finding.find(campaign, finding.EntityFilter(filters.state, filters.q, filters.value, details))
    ordered = finding.in_order(campaign, rows, filters.sort).prefetch_related("combination")
    return Detailed(ordered, partial(listed, campaign))


def field_and_text(campaign: Campaign, condition: str) -> tuple[str, str]:
    """Split "name: text". The longest name that fits wins, since a name may contain a colon."""
    fitting = [name for name in campaign.detail_labels if condition.startswith(f"{name}:")]
    if not fitting:
        raise MusterError(
            f"“{condition[:100]}” does not begin with a field's name and a colon.", field="field"
        )
    name = max(fitting, key=len)
    return name, condition[len(name) + 1 :]


@router.post("/campaigns/{int:campaign_id}/entities/changes", response=EntitiesChangedOut)
def change_entities(request: KeyRequest, campaign_id: int, body: EntityChangesIn) -> dict[str, int]:
    """Change many at once. If one refuses a value, none is changed. For editors."""
    campaign = get_campaign(request, campaign_id)
    if body.action == "set":
        return {"changed": bulk_changes.correct(request.auth, campaign, body.ids, body.values, body.details)}
    if body.values or body.details:
        raise MusterError("Values and details go only with the action “set”.", field="action")
    actions = {"reject": bulk_changes.reject, "restore": bulk_changes.restore, "reset": bulk_changes.reset}
    return {"changed": actions[body.action](request.auth, campaign, body.ids)}


def listed(campaign: Campaign, entities: list[Entity]) -> list[dict[str, Any]]:
    # Ninja follows a dotted alias through attributes only, so a dictionary needs the alias as its key.
    return [
        vars(entity)
        | {
            "combination.name": entity.combination and entity.combination.name,
            "values": entity.values,
            "confirmed": confirmed,
        }
        for entity, confirmed in confirmation.with_confirmations(campaign, entities)
    ]


@router.get("/campaigns/{int:campaign_id}/answers", response=list[AnswerOut])
@paginate
def list_answers(
    request: KeyRequest, campaign_id: int, worker_id: int | None = None, entity_id: int | None = None
) -> QuerySet[Answer]:
    """Oldest first. An entity's answers include those under its other spellings."""
    rows = get_campaign(request, campaign_id).answers.select_related("combination").order_by("pk")
    if entity_id is not None:
        rows = rows.filter(entity__in=names.with_spellings(entity_of(request, entity_id)))
    return rows if worker_id is None else rows.filter(worker__pk=worker_id)


@router.get("/entities/{int:entity_id}", response=ListedEntityOut)
def get_entity(request: KeyRequest, entity_id: int) -> dict[str, Any]:
    entity = entity_of(request, entity_id)
    return listed(entity.campaign, [entity])[0]


def entity_of(request: KeyRequest, entity_id: int) -> Entity:
    return get_object_or_404(Entity, campaign__workspace=request.auth.workspace, pk=entity_id)


@router.patch("/entities/{int:entity_id}", response=EntityOut)
def correct_entity(request: KeyRequest, entity_id: int, body: CorrectionIn) -> Entity:
    """Set its name or fields, whatever the workers typed. For editors."""
    changes = curation.Corrections(details=body.details)
    if "name" in body.model_fields_set:
        changes["name"] = body.name
    curation.correct(request.auth, entity_of(request, entity_id), changes)
    return entity_of(request, entity_id).root


@router.get("/entities/{int:entity_id}/verdicts", response=VerdictsOut)
def get_verdicts(request: KeyRequest, entity_id: int) -> VerdictCounts:
    """What other workers said when they checked it."""
    return checks.verdict_counts(entity_of(request, entity_id))


@router.post("/entities/{int:entity_id}/reject", response=EntityOut)
def reject_entity(request: KeyRequest, entity_id: int) -> Entity:
    """Reopen its place, and take back its credit. For editors."""
    curation.reject(request.auth, entity_of(request, entity_id))
    return entity_of(request, entity_id)


@router.post("/entities/{int:entity_id}/restore", response=EntityOut)
def restore_entity(request: KeyRequest, entity_id: int) -> Entity:
    """Put back one that is rejected, withdrawn or flagged. For editors."""
    curation.restore(request.auth, entity_of(request, entity_id))
    return entity_of(request, entity_id)


@router.post("/entities/{int:entity_id}/merge", response=EntityOut)
def merge_entity(request: KeyRequest, entity_id: int, body: MergeIn) -> Entity:
    """Count it as a spelling of another. For editors."""
    curation.merge(request.auth, entity_of(request, entity_id), entity_of(request, body.into_id))
    return entity_of(request, entity_id)


@router.post("/entities/{int:entity_id}/separate", response=EntityOut)
def separate_entity(request: KeyRequest, entity_id: int) -> Entity:
    """Undo a merge. For editors."""
    curation.unmerge(request.auth, entity_of(request, entity_id))
    return entity_of(request, entity_id)


@router.put("/entities/{int:entity_id}/value", response=EntityOut)
def overrule_value(request: KeyRequest, entity_id: int, body: OverruleIn) -> Entity:
    """Set its value, whatever the workers said. For editors."""
    curation.overrule(request.auth, entity_of(request, entity_id), body.values or body.value)
    return entity_of(request, entity_id).root
