from django.contrib.auth import views as auth
from django.urls import include, path

from muster.workspaces import passwords, team_views, views
from muster.workspaces.forms import SignInForm

team = [
    path("members/", team_views.members, name="members"),
    path("members/leave/", team_views.leave, name="leave"),
    path("members/<int:pk>/role/", team_views.change_role, name="change-role"),
    path("members/<int:pk>/remove/", team_views.remove, name="remove"),
    path("members/invitations/<int:pk>/withdraw/", team_views.withdraw, name="withdraw"),
    path("name/", team_views.rename, name="rename"),
    path("delete/", team_views.delete, name="delete"),
    path("audit/", team_views.audit_trail, name="audit"),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("workspaces/", views.workspaces, name="workspaces"),
    path("link/<str:token>/", views.access_link, name="access-link"),
    path("sign-in/", auth.LoginView.as_view(form_class=SignInForm), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("password/", passwords.ChangePassword.as_view(), name="change-password"),
    path("password/forgotten/", passwords.forgotten_password, name="forgotten-password"),
    path("reset/<uidb64>/<token>/", passwords.NewPassword.as_view(), name="new-password"),
    path("w/<slug:workspace>/", include((team, "team"))),
]
