from django.urls import URLPattern

app_name = "recruit"
urlpatterns: list[URLPattern] = []
