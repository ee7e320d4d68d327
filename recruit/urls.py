from django.urls import path

from recruit.forms.imports import BlueskyForm, MastodonForm
from recruit.views import crowds, graphs, imports, people, pools, steering

app_name = "recruit"
urlpatterns = [
    path("pools/", pools.pool_list, name="pools"),
    path("pools/<int:pk>/", pools.pool, name="pool"),
    path("pools/<int:pk>/settings/", pools.settings, name="pool-settings"),
    path("pools/<int:pk>/delete/", pools.delete, name="delete-pool"),
    path("pools/<int:pk>/imports/", imports.import_list, name="imports"),
    path("pools/<int:pk>/people/", people.person_list, name="people"),
    path("pools/<int:pk>/people/addresses/", people.addresses, name="addresses"),
    path("pools/imports/files/", imports.upload, name="upload"),
    path("pools/imports/mastodon/", imports.fetch, {"form_class": MastodonForm}, name="mastodon"),
    path("pools/imports/bluesky/", imports.fetch, {"form_class": BlueskyForm}, name="bluesky"),
    path("pools/imports/<int:pk>/", imports.detail, name="import"),
    path("pools/imports/<int:pk>/undo/", imports.undo, name="undo-import"),
    path("pools/imports/<int:pk>/abandon/", imports.abandon, name="abandon-import"),
    path("pools/imports/<int:pk>/resume/", imports.resume, name="resume-fetch"),
    path("pools/people/<int:pk>/", people.person, name="person"),
    path("pools/people/<int:pk>/export/", people.export, name="export-person"),
    path("pools/people/<int:pk>/opt-out/", people.opt_out, name="opt-out"),
    path("pools/people/<int:pk>/erase/", people.erase, name="erase"),
    path("crowds/", crowds.crowd_list, name="crowds"),
    path("crowds/<int:pk>/", crowds.crowd, name="crowd"),
    path("crowds/<int:pk>/map/", crowds.subtopic_map, name="map"),
    path("crowds/<int:pk>/methods/", crowds.methods, name="methods"),
    path("crowds/<int:pk>/export/", crowds.export, name="export-crowd"),
    path("crowds/<int:pk>/delete/", crowds.delete, name="delete-crowd"),
    path("crowds/<int:pk>/people/<int:person_pk>/", steering.seat, name="seat"),
    path("crowds/<int:pk>/sense/", steering.sense, name="sense"),
    path("crowds/<int:pk>/drop/", steering.drop, name="drop-subtopic"),
    path("crowds/<int:pk>/restore/", steering.restore, name="restore-subtopics"),
    path("crowds/<int:pk>/again/", steering.form_again, name="form-again"),
    path("graphs/", graphs.graphs, name="graphs"),
]
