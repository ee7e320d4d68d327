"""The forms that load names into a list, and publish it."""

from django import forms

from collection.services.campaigns.publishing import LICENCES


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
