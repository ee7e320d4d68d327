from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User


class SignInForm(auth_forms.AuthenticationForm):
    username = auth_forms.UsernameField(label="E-mail", widget=forms.TextInput({"autofocus": True}))
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That e-mail address and password do not match an account.",
    }

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        return typed.lower() if "@" in typed else typed


class AccountForm(auth_forms.BaseUserCreationForm):  # type: ignore[type-arg]
    username = forms.EmailField(label="E-mail", max_length=150)

    def __init__(self, *args: Any, email: str, **kwargs: Any) -> None:
        super().__init__(*args, initial={"username": email}, **kwargs)
        self.fields["username"].disabled = bool(email)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        email: str = self.cleaned_data["username"].lower()
        if User.objects.filter(username=email).exists():
            raise forms.ValidationError("This address has an account. Sign in, then open the link again.")
        self.instance.email = email
        return email


class WorkspaceForm(forms.Form):
    name = forms.CharField(max_length=100)
