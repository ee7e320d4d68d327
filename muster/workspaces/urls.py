from django.contrib.auth import views as auth
from django.urls import path

from muster.workspaces import views
from muster.workspaces.forms import SignInForm

urlpatterns = [
    path("", views.home, name="home"),
    path("workspaces/", views.workspaces, name="workspaces"),
    path("link/<str:token>/", views.access_link, name="access-link"),
    path("sign-in/", auth.LoginView.as_view(form_class=SignInForm), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
]
