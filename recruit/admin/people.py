from collections.abc import Callable, Sequence

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from muster.admin import MAX_CONFIRMED_ROWS, ServiceAdmin, service_action
from recruit.admin.actions import confirmation_page, with_ticked_matches, workspace_of
from recruit.admin.large import MOST_COUNTED, LargeTableAdmin
from recruit.models import Exclusion, ExclusionKey, Person, PersonAttribute, Pool, Post, StatedDetails
from recruit.models.people import in_pool_unindexed
from recruit.services.people import people


class PoolFilter(admin.RelatedFieldListFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet[Person]) -> QuerySet[Person] | None:
        """Hide a large pool from the planner, which would sort all its people to show the newest."""
        in_pool = super().queryset(request, queryset)
        if self.lookup_val and (pool := self._large_pool(self.lookup_val)):
            return queryset.filter(in_pool_unindexed(pool))
        return in_pool

    def _large_pool(self, ids: Sequence[str]) -> Pool | None:
        return (
            Pool.objects.filter(pk=ids[0], person_count__gt=MOST_COUNTED).first() if len(ids) == 1 else None
        )


@admin.register(Person)
class PersonAdmin(LargeTableAdmin):
    list_display = ["__str__", "pool", "source", "author_id", "email", "post_count", "opted_out"]
    list_filter = ["opted_out", ("pool", PoolFilter)]
    search_fields = ["name", "handle", "email", "author_id__exact", "pseudonym__exact"]
    readonly_fields = ["pseudonym"]
    actions = ["opt_out", "erase"]

    @admin.action(description="Opt out", permissions=["operate"])
    def opt_out(self, request: HttpRequest, rows: QuerySet[Person]) -> TemplateResponse | None:
        return self._confirm_then_run(request, rows, people.opt_out, "Opt out")

    @admin.action(description="Erase", permissions=["operate"])
    def erase(self, request: HttpRequest, rows: QuerySet[Person]) -> TemplateResponse | None:
        return self._confirm_then_run(request, rows, people.erase, "Erase")

    def _confirm_then_run(
        self, request: HttpRequest, rows: QuerySet[Person], service: Callable[..., object], description: str
    ) -> TemplateResponse | None:
        if request.POST.get("confirmed"):
            action = service_action(with_ticked_matches(service, request), description, workspace_of)
            action(self, request, rows)
            return None
        persons = {person: person for person in rows[:MAX_CONFIRMED_ROWS]}
        return confirmation_page(request, description, service, persons)


@admin.register(Post)
class PostAdmin(LargeTableAdmin):
    list_display = ["__str__", "person", "origin", "posted_at"]
    search_fields = ["person__author_id"]
    search_help_text = "Give an author id, to see that person’s posts."

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Post], search_term: str
    ) -> tuple[QuerySet[Post], bool]:
        """Search by exact author id, which is indexed. Reading every post's text would take seconds."""
        if author_id := search_term.strip():
            authors = Person.objects.filter(pool__in=Pool.objects.values("pk"), author_id=author_id)
            queryset = queryset.filter(person__in=authors)
        return queryset, False


@admin.register(StatedDetails)
class StatedDetailsAdmin(LargeTableAdmin):
    list_display = ["person", "origin", "name", "handle", "email"]
    search_fields = ["person__author_id__exact"]


@admin.register(PersonAttribute)
class PersonAttributeAdmin(LargeTableAdmin):
    list_display = ["person", "origin", "name", "value"]
    list_select_related = ["person", "origin"]
    search_fields = ["person__author_id__exact"]


@admin.register(Exclusion)
class ExclusionAdmin(ServiceAdmin):
    list_display = ["__str__", "workspace", "reason", "created_at"]
    list_filter = ["reason", "workspace"]


@admin.register(ExclusionKey)
class ExclusionKeyAdmin(ServiceAdmin):
    list_display = ["__str__", "workspace"]
