from django.urls import path

from muster.api import views

app_name = "keys"
urlpatterns = [path("", views.key_list, name="list"), path("<int:pk>/revoke/", views.revoke, name="revoke")]
