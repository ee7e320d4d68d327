"""The forms for adding people to a campaign and for wording their invitation."""

from django import forms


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
