from django.urls import path

from muster.webhooks import views

app_name = "webhooks"
urlpatterns = [
    path("", views.webhooks, name="list"),
    path("<int:pk>/ping/", views.ping, name="ping"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]
