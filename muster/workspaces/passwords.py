"""The pages that change and reset passwords."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.functional import SimpleLazyObject

from muster.web.forms import bind
from muster.workspaces import resets
from muster.workspaces.forms import ChangePasswordForm, NewPasswordForm, ResetForm

ASKED = (
    "If that address has an account, Muster will try to mail it a link. "
    "If none comes within a few minutes, ask whoever runs this site for one."
)


class SetsPassword(SuccessMessageMixin):  # type: ignore[type-arg]
    template_name: str | None = "registration/new_password.html"

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        resets.lift_lockout(form.user)
        return response


class ChangePassword(SetsPassword, auth.PasswordChangeView):
    form_class = ChangePasswordForm
    success_url = reverse_lazy("home")
    success_message = "Your password is changed, and you are signed out everywhere else."


class NewPassword(SetsPassword, auth.PasswordResetConfirmView):
    form_class = NewPasswordForm
    success_url = reverse_lazy("sign-in")
    success_message = "Your password is set. Sign in with it."


def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = bind(ResetForm, request)
    if settings.MUSTER_CAN_MAIL and form.is_valid():
        if resets.start_cooldown(email := form.cleaned_data["email"]):
            for user in form.get_users(email):
                resets.request_mail(user)
        messages.success(request, ASKED)
        return redirect("sign-in")
    context = {"form": form, "can_mail": settings.MUSTER_CAN_MAIL}
    return render(request, "registration/forgotten_password.html", context)


def operator_notices(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The database is asked only when a page for an operator shows the notice."""
    return {"unmailed": SimpleLazyObject(resets.unmailed)} if settings.MUSTER_CAN_MAIL else {}
