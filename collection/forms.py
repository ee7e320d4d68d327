from django import forms

from collection.models import Batch
from collection.services.campaigns.publishing import LICENCES
from collection.services.inviting.invitations import Mailing


def textarea(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder})


def text_input(placeholder: str) -> forms.TextInput:
    return forms.TextInput({"placeholder": placeholder})


class OpenLinkForm(forms.Form):
    places = forms.IntegerField(label="Most people who may join", min_value=1, initial=100)
    prolific_code = forms.CharField(
        label="Prolific completion code", required=False, help_text="Only for a study on Prolific."
    )


class KnownNamesForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or xlsx, with a column headed “name” and, if you like, one headed “value”."
    )
    qualify = forms.BooleanField(
        label="Use them as a warm-up, in which new workers must give their values", required=False
    )


class PublishForm(forms.Form):
    licence = forms.ChoiceField(
        choices=[(each.id, f"{each.id}: {each.summary}") for each in LICENCES.values()],
        widget=forms.RadioSelect,
    )
    credit = forms.CharField(label="Published by", required=False, help_text="Whom its users should credit.")


class MailingForm(forms.Form):
    channel = forms.ChoiceField(label="By", choices=Batch.Channel.choices)
    reminder = forms.BooleanField(
        label="As a reminder, to those who were invited and have not come", required=False
    )
    note = forms.CharField(label="A note of your own", required=False, widget=textarea(2))
    server = forms.CharField(
        label="Your Mastodon server",
        required=False,
        max_length=200,
        widget=text_input("mastodon.social"),
        help_text="Only for direct posts. It sets how long they can be.",
    )

    def mailing(self) -> Mailing:
        return Mailing(**self.cleaned_data)


class SendForm(MailingForm):
    """The previewed mailing again, with the credential that only sending needs."""

    token = forms.CharField(
        label="Access token",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="With the write:statuses scope. It is forgotten when the batch ends.",
    )
