"""Django's password pages, with links that come from MUSTER_URL."""

from typing import Any

from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from muster.errors import MusterError
from muster.web.addresses import site_url
from muster.workspaces.forms import ChangePasswordForm, NewPasswordForm, ResetForm


def reset_link(email: str) -> str:
    user = User.objects.filter(username__iexact=email).first()
    if user is None:
        raise MusterError(f"There is no account for {email}.")
    if not user.is_active:
        raise MusterError(
            f"The account {user} is switched off. An operator can undo that in the admin console."
        )
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return site_url(reverse("new-password", args=arguments))


class ChangePassword(SuccessMessageMixin, auth.PasswordChangeView):  # type: ignore[type-arg]
    form_class = ChangePasswordForm
    template_name = "registration/new_password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed, and you are signed out everywhere else."


class ForgottenPassword(SuccessMessageMixin, auth.PasswordResetView):  # type: ignore[type-arg]
    form_class = ResetForm
    template_name = "registration/forgotten_password.html"
    subject_template_name = "registration/reset_subject.txt"
    email_template_name = "registration/reset.txt"
    success_url = reverse_lazy("sign-in")
    success_message = "If that address has an account, a link is on its way to it."

    def setup(self, *args: Any, **kwargs: Any) -> None:
        super().setup(*args, **kwargs)
        self.extra_context = {"can_mail": settings.MUSTER_CAN_MAIL}
        self.extra_email_context = {"site_url": settings.MUSTER_URL}


class NewPassword(SuccessMessageMixin, auth.PasswordResetConfirmView):  # type: ignore[type-arg]
    form_class = NewPasswordForm
    template_name = "registration/new_password.html"
    success_url = reverse_lazy("sign-in")
    success_message = "Your password is set. Sign in with it."
