from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User

from muster.workspaces.models import Role, Workspace


def explain_password(first: forms.Field, second: forms.Field) -> None:
    first.help_text = "At least 8 characters, and not a common one."
    second.help_text = ""


class SignInForm(auth_forms.AuthenticationForm):
    username = auth_forms.UsernameField(label="E-mail", widget=forms.TextInput({"autofocus": True}))
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That e-mail address and password do not match an account.",
    }

    def clean_username(self) -> str:
        """Return the account's stored spelling, so that failed attempts in any letter case count together."""
        typed: str = self.cleaned_data["username"]
        names = User.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return typed if typed in names else next(iter(names), typed.lower())


class AdminSignInForm(AdminAuthenticationForm, SignInForm):
    pass


class AccountForm(auth_forms.BaseUserCreationForm):  # type: ignore[type-arg]
    username = forms.EmailField(label="E-mail", max_length=150)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        explain_password(self.fields["password1"], self.fields["password2"])

    def clean_username(self) -> str:
        email: str = self.cleaned_data["username"].lower()
        if User.objects.filter(username__iexact=email).exists():
            name, _, domain = email.rpartition("@")
            raise forms.ValidationError(
                "This address has an account. If you made it, sign in to join. "
                f"If not, use another address, such as {name}+muster@{domain}."
            )
        self.instance.email = email
        return email


class FirstAccountForm(AccountForm):
    team = forms.CharField(
        label="Your team's name",
        max_length=100,
        required=False,
        help_text="The people whom you invite see it.",
    )


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        explain_password(self.fields["new_password1"], self.fields["new_password2"])


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    pass


class ResetForm(auth_forms.PasswordResetForm):
    email = forms.EmailField(label="E-mail", max_length=254)


class WorkspaceForm(forms.Form):
    name = forms.CharField(max_length=100)


class DeletionForm(forms.Form):
    name = forms.CharField(label="To confirm, type its name", widget=forms.TextInput({"autocomplete": "off"}))
    even_if_owing = forms.BooleanField(label="Even if workers are still owed money", required=False)

    def __init__(self, *args: Any, workspace: Workspace, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.workspace = workspace

    def clean_name(self) -> str:
        if self.cleaned_data["name"].split() != self.workspace.name.split():
            raise forms.ValidationError(f"The name is “{self.workspace}”.")
        return self.workspace.name


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role, initial=Role.EDITOR)


class InvitationForm(RoleForm):
    email = forms.EmailField(label="E-mail", max_length=150)
    field_order = ["email", "role"]
