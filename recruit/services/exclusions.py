"""Keeping people out of a workspace without remembering who they are."""

from collections.abc import Collection

from django.utils.crypto import salted_hmac

from recruit.models import Exclusion

Identity = tuple[str, str]  # A source, and an author id there.


def digest(workspace_id: int, identity: Identity) -> str:
    message = "\0".join([str(workspace_id), *identity])
    return salted_hmac("recruit.exclusions", message, algorithm="sha256").hexdigest()


def exclude(workspace_id: int, identities: Collection[Identity], reason: str) -> None:
    rows = [
        Exclusion(workspace_id=workspace_id, digest=digest(workspace_id, identity), reason=reason)
        for identity in identities
    ]
    Exclusion.objects.bulk_create(rows, ignore_conflicts=True)


def excluded_among(workspace_id: int, identities: Collection[Identity]) -> set[Identity]:
    exclusions = Exclusion.objects.filter(workspace=workspace_id)
    if not identities or not exclusions.exists():
        return set()
    digests = {digest(workspace_id, identity): identity for identity in identities}
    return {
        digests[found] for found in exclusions.filter(digest__in=digests).values_list("digest", flat=True)
    }
