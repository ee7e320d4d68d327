"""Finding the other rows of a workspace that are, or may be, the same person."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from muster.errors import MusterError
from recruit.models import Person
from recruit.services.bulk import BATCH, slices
from recruit.services.people.recognition import (
    ADDRESS,
    DISTINCTIVE_LENGTH,
    LONG_NUMBER,
    Author,
    earlier_details,
    is_distinctive,
    is_siteless_table,
    repeated_length,
    sentences_of,
    texts_of,
)
from recruit.sources.ids import fold_id

DETAILS = ("name", "handle", "email")


class MatchReason(StrEnum):
    ACCOUNT = "the same account"
    POSTS = "the same posts"
    ADDRESS_AND_NAME = "the same address, and the same id or name"
    LONG_ID = "the same long id"
    ADDRESS = "only the same address"
    NAME = "only the same id or name"
    SHORT_POSTS = "only the same number and a few words"
    NAME_AND_POSTS = "another id, but the same name and some of the same words"
    FEW_POSTS = "the same number, but mostly other posts"
    EARLIER_ADDRESS = "only an address that they had before"


CERTAIN = (MatchReason.ACCOUNT, MatchReason.POSTS, MatchReason.ADDRESS_AND_NAME, MatchReason.LONG_ID)


@dataclass(frozen=True)
class PersonMatch:
    person: Person
    evidence: MatchReason

    @property
    def certain(self) -> bool:
        return self.evidence in CERTAIN


def matches_of(person: Person) -> list[PersonMatch]:
    """Return everybody else who is or may be this person, following the certain matches in turn."""
    found: dict[int, PersonMatch] = {}
    searched: set[str] = set()
    candidates: dict[int, Person] = {}
    certain, everybody = [person], _people_of(person.pool.workspace_id)
    for known in certain:
        if aliases := _all_aliases(known) - searched:
            candidates |= people_with_aliases(everybody, aliases, ("folded_id", *DETAILS))
            searched |= aliases
        for match in _compare(known, [each for each in candidates.values() if each not in certain]):
            found[match.person.pk] = match
            if match.certain:
                certain.append(match.person)
    return sorted(found.values(), key=lambda match: (match.person.pool.name, match.person.pk))


def with_same_id(person: Person) -> list[Person]:
    """Return the matches that have the person's id. It is quick, since it reads no posts."""
    others = _people_of(person.pool.workspace_id).filter(folded_id=person.folded_id).exclude(pk=person.pk)
    return [other for other in others if _evidence_from_identity(person, other, {person.folded_id})]


def presumed_matches(person: Person, matches: list[PersonMatch]) -> list[int]:
    """The uncertain matches to include when nobody is asked: the same id, and no other name or address."""
    likely = [each.person for each in matches if each.evidence in (MatchReason.NAME, MatchReason.FEW_POSTS)]
    same_id = [each for each in likely if each.folded_id == person.folded_id]
    return [each.pk for each in same_id if not _details_differ(person, each)]


def confirmed_people(person: Person, matches: list[PersonMatch], also: Collection[int]) -> list[Person]:
    """The person, their certain matches, and the others whose ids are in `also`."""
    if unknown := set(also) - {match.person.pk for match in matches}:
        raise MusterError(f"The id {min(unknown)} is not among this person's matches.", field="also")
    return [person, *(match.person for match in matches if match.certain or match.person.pk in also)]


def certain_matches_by_id(workspace_id: int, people: Iterable[Person]) -> list[Person]:
    """The stored rows that are certainly one of these people and have their id, which is quick for many."""
    people, namesakes = list(people), defaultdict(list)
    for ids in slices(list({fold_id(each.author_id) for each in people})):
        for each in _people_of(workspace_id).filter(folded_id__in=ids):
            namesakes[each.folded_id].append(each)
    matches = (match for each in people for match in _compare(each, namesakes[fold_id(each.author_id)]))
    return list({match.person.pk: match.person for match in matches if match.certain}.values())


def _people_of(workspace_id: int) -> QuerySet[Person]:
    return Person.objects.filter(pool__workspace=workspace_id).select_related("pool__workspace")


def people_with_aliases(
    people: QuerySet[Person], aliases: set[str], fields: Sequence[str]
) -> dict[int, Person]:
    """Those who have one of these folded aliases in one of these fields, by id."""
    rows = people.values_list("pk", *fields)
    # SQLite lowers only ASCII letters and limits a query's parameters, so other aliases are compared here.
    if len(aliases) <= BATCH and all(map(str.isascii, aliases)):
        spellings = [sign + alias for alias in aliases for sign in ("", "@")]
        lowered = {f"lower_{field}": Lower(field) for field in fields}
        in_any_field = Q(*((f"{name}__in", spellings) for name in lowered), _connector=Q.OR)
        rows = rows.alias(**lowered).filter(in_any_field)
    ids = [pk for pk, *texts in rows.iterator() if aliases.intersection(map(fold_id, filter(None, texts)))]
    return people.in_bulk(ids)


def _all_aliases(person: Person) -> set[str]:
    return Author.of(person).aliases.union(*(each.aliases for each in earlier_details(person)))


def _compare(person: Person, others: list[Person]) -> Iterator[PersonMatch]:
    """Yield those of the others who share an alias with the person, and for whom there is evidence."""
    sentences, aliases = cache(lambda: sentences_of(person)), cache(lambda: _all_aliases(person))
    for other in others:
        shared = aliases() & Author.of(other).aliases
        shares_id = any(fold_id(each.author_id) in shared for each in (person, other))
        # Two ids from one source are two people, even if they share a name such as "Anonymous".
        told_apart = not shares_id and (person.pool_id, person.source) == (other.pool_id, other.source)
        if not shared or (told_apart and fold_id(person.email) not in shared):
            continue
        evidence = _evidence_from_identity(person, other, shared & Author.of(person).aliases)
        if evidence is None and any(map(ADDRESS.fullmatch, shared)):
            evidence = MatchReason.EARLIER_ADDRESS
        if evidence not in CERTAIN and sentences():
            evidence = _evidence_with_posts(evidence, sentences(), other, shared, shares_id)
        if evidence:
            yield PersonMatch(other, evidence)


def _evidence_with_posts(
    evidence: MatchReason | None, sentences: set[str], other: Person, shared: set[str], shares_id: bool
) -> MatchReason | None:
    """Return the evidence, strengthened by how much of the other's posts repeats these sentences."""
    repeated, total = repeated_length(texts_of(other), sentences.__contains__)
    if repeated < DISTINCTIVE_LENGTH:
        if shares_id and 0 < repeated == total:
            return MatchReason.POSTS if evidence else MatchReason.SHORT_POSTS
        return evidence
    if not shares_id:
        return evidence or MatchReason.NAME_AND_POSTS
    # Two surveys' respondents number 2 may both write "I would rather not answer that".
    is_most = 2 * repeated >= min(total, len("".join(sentences).encode()))
    has_more = evidence or len(shared) > 1 or any(is_distinctive(each, "") for each in shared)
    return MatchReason.POSTS if is_most or has_more else MatchReason.FEW_POSTS


def _evidence_from_identity(one: Person, other: Person, shared: set[str]) -> MatchReason | None:
    """Return what the two people's ids, addresses and `shared` aliases show, if anything."""
    ids = {fold_id(one.author_id), fold_id(other.author_id)}
    in_a_table = is_siteless_table(one.source) or is_siteless_table(other.source)
    if len(ids) == 1 and one.source == other.source and (not in_a_table or one.pool_id == other.pool_id):
        return MatchReason.ACCOUNT
    if any(map(ADDRESS.fullmatch, ids & shared)):
        return MatchReason.ADDRESS_AND_NAME
    if one.email and fold_id(one.email) == fold_id(other.email):
        return MatchReason.ADDRESS_AND_NAME if len(shared) > 1 else MatchReason.ADDRESS
    distinctive = {each for each in shared if all(is_distinctive(each, p.source) for p in (one, other))}
    if in_a_table and len(ids) == 1 and any(map(LONG_NUMBER.fullmatch, ids & distinctive)):
        return MatchReason.NAME if _details_differ(one, other) else MatchReason.LONG_ID
    if in_a_table and distinctive & {*ids, fold_id(one.handle), fold_id(other.handle)}:
        return MatchReason.NAME
    # Opting out deleted the posts that could have shown these two to be one.
    return MatchReason.NAME if in_a_table and len(ids) == 1 and one.opted_out and other.opted_out else None


def _details_differ(one: Person, other: Person) -> bool:
    pairs = ((getattr(one, field), getattr(other, field)) for field in DETAILS)
    return any(first and second and fold_id(first) != fold_id(second) for first, second in pairs)
