from django.urls import path

from muster.webhooks import views

app_name = "webhooks"
urlpatterns = [
    path("", views.webhooks, name="list"),
    path("<int:pk>/", views.deliveries, name="deliveries"),
    path("<int:pk>/deliveries/<int:delivery_pk>/resend/", views.resend, name="resend"),
    path("<int:pk>/take-over/", views.take_over, name="take-over"),
    path("<int:pk>/ping/", views.ping, name="ping"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]
