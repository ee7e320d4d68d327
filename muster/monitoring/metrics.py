"""Prometheus metrics, for whoever has MUSTER_METRICS_TOKEN."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from django.apps import apps
from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from muster.jobs.models import Job
from muster.jobs.services import runnable
from muster.web.middleware import Handler

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}

requests = Histogram(
    "muster_request_seconds",
    "Time taken to answer requests.",
    ["view", "method", "status"],
    buckets=[0.01, 0.03, 0.1, 0.3, 1, 3, 10],
    registry=None,
)


def time_requests(get_response: Handler) -> Handler:
    if not settings.MUSTER_METRICS_TOKEN:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        # Labels come from fixed sets. A path could hold a token.
        view = request.resolver_match.view_name if request.resolver_match else "none"
        method = request.method if request.method in METHODS else "other"
        with suppress(OSError):  # The counts are kept in files, and a full disk must not fail the request.
            requests.labels(view, method, response.status_code).observe(time.perf_counter() - started)
        return response

    return middleware


class DatabaseCollector(Collector):
    """Gauges that are read from the database at each scrape, so every process gives the same figures."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("muster_jobs", "Jobs on the job table.", labels=["queue", "state"])
        counted = Job.objects.values_list("queue", "state").annotate(Count("pk"))
        counts = {(queue, state): count for queue, state, count in counted}
        ages = GaugeMetricFamily(
            "muster_queue_age_seconds",
            "How long the oldest job that could start has waited.",
            labels=["queue"],
        )
        oldest = dict(runnable().order_by().values_list("queue").annotate(Min("due_at")))
        now = timezone.now()
        for queue in Job.Queue.values:
            ages.add_metric([queue], (now - oldest.get(queue, now)).total_seconds())
            for state in Job.State.values:
                jobs.add_metric([queue, state], counts.get((queue, state), 0))
        yield from (jobs, ages, rows_by_state())


def rows_by_state() -> GaugeMetricFamily:
    rows = GaugeMetricFamily("muster_rows", "Rows of each model that has states.", labels=["model", "state"])
    for model in apps.get_models():
        if model is not Job and any(field.name == "state" for field in model._meta.fields):
            for state, count in model._base_manager.order_by().values_list("state").annotate(Count("pk")):
                rows.add_metric([model._meta.label_lower, str(state)], count)
    return rows


def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := settings.MUSTER_METRICS_TOKEN):
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    registry.register(DatabaseCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(requests)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
