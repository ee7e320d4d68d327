"""Wikidata's entities, which its dumps and its API write alike."""

from typing import Any

from recruit.graph.providers.drafts import ConceptDraft

INSTANCE_OF, SUBCLASS_OF = "P31", "P279"
# Wikimedia's own pages: disambiguations, categories, templates, lists and modules.
HOUSEKEEPING = {f"wikidata:Q{number}" for number in (4167410, 4167836, 11266439, 13406463, 15184295)}
# What reading JSON of another shape raises.
MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError)


def draft_of(entity: dict[str, Any], language: str) -> ConceptDraft | None:
    """None for what is missing, is no item, has no label in the language or is a housekeeping page."""
    # A label that is the same in every language is kept once, under "mul".
    codes = (language, "mul")
    labels = [label["value"] for code in codes if (label := _part(entity, "labels").get(code))]
    if not labels or entity.get("type", "item") != "item":
        return None
    types = [*_claimed(entity, INSTANCE_OF), *_claimed(entity, SUBCLASS_OF)]
    if HOUSEKEEPING.intersection(types):
        return None
    aliases = [alias["value"] for code in codes for alias in _part(entity, "aliases").get(code, ())]
    gloss = _part(entity, "descriptions").get(language, {}).get("value", "")
    name, *others = map(str, [*labels, *aliases])
    return ConceptDraft(f"wikidata:{entity['id']}", name, str(gloss), others, types)


def is_class(entity: dict[str, Any]) -> bool:
    return SUBCLASS_OF in _part(entity, "claims")


def sitelinks(entity: dict[str, Any]) -> int:
    return len(_part(entity, "sitelinks"))


def _claimed(entity: dict[str, Any], property_id: str) -> list[str]:
    values = [
        claim["mainsnak"]["datavalue"]["value"]
        for claim in _part(entity, "claims").get(property_id, ())
        if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]
    ]
    # Older dumps give only the number.
    return ["wikidata:" + (value.get("id") or f"Q{value['numeric-id']}") for value in values]


def _part(entity: dict[str, Any], name: str) -> dict[str, Any]:
    """PHP writes an empty object as an empty list."""
    return entity.get(name) or {}
