from collections.abc import Callable, Mapping
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse

from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.models import Crowd, Fetch, Person
from recruit.services.people import people
from recruit.services.people.erasure_preview import preview_erasure
from recruit.services.people.matches import matches_of
from recruit.views.people import confirmed_matches


def workspace_of(row: Crowd | Fetch | Person) -> Workspace:
    return row.pool.workspace


def confirmation_page(
    request: HttpRequest,
    description: str,
    service: Callable[..., object],
    persons: Mapping[Any, Person | None],
) -> TemplateResponse:
    """Show what erasing or opting out would cover. `persons` maps each chosen row to its person."""
    everybody = [
        preview_erasure(Actor.operator(workspace_of(person)), person, erasing=service is people.erase)
        for person in dict.fromkeys(persons.values())
        if person
    ]
    context = {
        "title": f"{description}?",
        "action": service.__name__,
        "rows": persons,
        "everybody": everybody,
    }
    context |= admin.site.each_context(request)
    return TemplateResponse(request, "recruit/admin_confirm_people.html", context)


def with_ticked_matches(
    service: Callable[..., object], request: HttpRequest
) -> Callable[[Actor, Person], None]:
    """The service, extended to the matches that were ticked on the confirmation page."""

    def call(actor: Actor, person: Person) -> None:
        # The person may already have been erased as the match of an earlier row.
        if Person.objects.filter(pk=person.pk).exists():
            ticked = confirmed_matches(request) or []
            also = [each.person.pk for each in matches_of(person) if each.person.pk in ticked]
            service(actor, person, also)

    return call
