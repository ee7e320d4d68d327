from django.urls import path, re_path

from collection.views import appearance, own_answers, public, work

app_name = "worker"
urlpatterns = [
    path("answer/<str:token>/", work.page, name="page"),
    path("answer/stop/<str:token>/", work.stop, name="stop"),
    path("answer/<str:token>/answers/", own_answers.page, name="answers"),
    re_path(r"^join/accent/(?P<colour>[0-9a-f]{6})/css$", appearance.accent, name="accent"),
    path("join/logo/<slug:digest>.png", appearance.logo, name="logo"),
    path("join/progress/<str:token>/", public.page, name="public"),
    path("join/<str:token>/", work.join, name="join"),
]
