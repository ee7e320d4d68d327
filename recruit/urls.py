from django.urls import path

from recruit.views import graphs

app_name = "recruit"
urlpatterns = [
    path("pools/", graphs.graphs, name="pools"),
    path("pools/<int:pk>/", graphs.graphs, name="pool"),
    path("pools/imports/<int:pk>/", graphs.graphs, name="import"),
    path("pools/people/<int:pk>/", graphs.graphs, name="person"),
    path("crowds/", graphs.graphs, name="crowds"),
    path("crowds/<int:pk>/", graphs.graphs, name="crowd"),
    path("graphs/", graphs.graphs, name="graphs"),
]
