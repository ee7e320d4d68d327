"""The forms that add people to a campaign and write to them."""

from django import forms

from collection.forms.widgets import text_input, textarea
from collection.models import Batch
from collection.services.inviting.invitations import Mailing


class ContactsForm(forms.Form):
    text = forms.CharField(
        label="Names and e-mail addresses",
        required=False,
        strip=False,
        widget=forms.Textarea(
            {"rows": 8, "placeholder": "Ana García <ana@example.org>\nBo Lee, bo@example.org"}
        ),
        help_text="Paste them from a spreadsheet or your mail program, or type them. Names are optional.",
    )
    file = forms.FileField(
        label="Or a file of them", required=False, help_text="CSV, xlsx, vCard or plain text."
    )


class WordingForm(forms.Form):
    subject = forms.CharField(required=False, widget=forms.TextInput({"dir": "auto"}))
    body = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 9, "dir": "auto"}),
        help_text="Muster fills in {name}, {reason} (why they are asked), {reward} and {link} (their own). "
        "If you leave out the reason or the link, it is added below. The link to opt out always is. "
        "Empty the box to get the usual text back.",
    )


class OpenLinkForm(forms.Form):
    places = forms.IntegerField(label="Most people who may join", min_value=1, initial=100)
    prolific_code = forms.CharField(
        label="Prolific completion code", required=False, help_text="Only for a study on Prolific."
    )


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
