from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from muster.api.root import api
from muster.monitoring import health
from muster.monitoring.metrics import metrics

admin.autodiscover()

handler500 = "muster.web.outage_page.server_error"
urlpatterns = [
    # First, because workers' pages are asked for most.
    path("", include("collection.worker_urls")),
    path("", include("muster.workspaces.urls")),
    path("w/<slug:workspace>/", include("collection.urls")),
    path("w/<slug:workspace>/", include("recruit.urls")),
    path("w/<slug:workspace>/jobs/", include("muster.jobs.urls")),
    path("w/<slug:workspace>/keys/", include("muster.api.urls")),
    path("w/<slug:workspace>/webhooks/", include("muster.webhooks.urls")),
    path("api/", RedirectView.as_view(pattern_name="api:openapi-view")),
    path("api/", api.urls),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", metrics),
]
