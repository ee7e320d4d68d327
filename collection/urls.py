from django.urls import path

from collection.views import overview

app_name = "collection"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("campaigns/", overview.overview, name="campaigns"),
    path("campaigns/new/", overview.overview, name="new"),
]
