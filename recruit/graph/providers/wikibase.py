"""Wikidata's entities, which its dumps and its API write alike."""

from typing import Any

from recruit.graph.providers.drafts import ConceptDraft

INSTANCE_OF, SUBCLASS_OF = "P31", "P279"
# Wikimedia's own pages: disambiguations, categories, templates, lists and modules.
HOUSEKEEPING = {f"wikidata:Q{number}" for number in (4167410, 4167836, 11266439, 13406463, 15184295)}
# What reading JSON of another shape raises.
SHAPE_ERRORS = (LookupError, TypeError, AttributeError, ValueError)


def draft_of(entity: dict[str, Any], language: str) -> ConceptDraft | None:
    """Return a draft, or None for a non-item, a housekeeping page or an item without a label."""
    # A label that is the same in every language is kept once, under "mul".
    codes = (language, "mul")
    labels = [label["value"] for code in codes if (label := section(entity, "labels").get(code))]
    if not labels or entity.get("type", "item") != "item":
        return None
    types = [*_claim_targets(entity, INSTANCE_OF), *_claim_targets(entity, SUBCLASS_OF)]
    if HOUSEKEEPING.intersection(types):
        return None
    aliases = [alias["value"] for code in codes for alias in section(entity, "aliases").get(code, ())]
    gloss = section(entity, "descriptions").get(language, {}).get("value", "")
    name, *others = map(str, [*labels, *aliases])
    return ConceptDraft(f"wikidata:{entity['id']}", name, str(gloss), others, types)


def _claim_targets(entity: dict[str, Any], property_id: str) -> list[str]:
    values = [
        claim["mainsnak"]["datavalue"]["value"]
        for claim in section(entity, "claims").get(property_id, ())
        if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]
    ]
    # Older dumps give only the number.
    return ["wikidata:" + (value.get("id") or f"Q{value['numeric-id']}") for value in values]


def section(entity: dict[str, Any], name: str) -> dict[str, Any]:
    """Return a part of the entity, such as its labels. Wikidata writes an empty one as a list."""
    return entity.get(name) or {}
