from django.urls import path

from collection.views import public, work

app_name = "worker"
urlpatterns = [
    path("answer/<str:token>/", work.page, name="page"),
    path("answer/stop/<str:token>/", work.stop, name="stop"),
    path("join/progress/<str:token>/", public.page, name="public"),
    path("join/<str:token>/", work.join, name="join"),
]
