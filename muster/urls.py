from django.contrib import admin
from django.urls import include, path

from muster import health

admin.autodiscover()

urlpatterns = [
    # First, because workers' pages are asked for most.
    path("", include("collection.worker_urls")),
    path("", include("muster.workspaces.urls")),
    path("w/<slug:workspace>/", include("collection.urls")),
    path("w/<slug:workspace>/", include("recruit.urls")),
    path("w/<slug:workspace>/jobs/", include("muster.jobs.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz),
]
