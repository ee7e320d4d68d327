"""Lists of tables that run to millions of rows."""

from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from muster.admin import ServiceAdmin
from muster.web.listing import by_id_if_few

MOST_COUNTED = 10_000


class CappedPaginator(Paginator):  # type: ignore[type-arg]
    """Pages through the first rows only, and leaves the rest to searching."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return int(rows.order_by()[:MOST_COUNTED].count())


class LargeTableAdmin(ServiceAdmin):
    paginator = CappedPaginator
    ordering = ["-pk"]
    sortable_by = ()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        matches, repeats = super().get_search_results(request, queryset, search_term)
        return by_id_if_few(queryset, matches) if search_term else matches, repeats
