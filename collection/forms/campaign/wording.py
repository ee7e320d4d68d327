"""The inputs of the campaign form that set its language, its own words and its look."""

from django import forms

from collection.languages import language_choices


class WordingFields(forms.Form):
    language = forms.ChoiceField(
        label="Workers' language",
        choices=language_choices,
        required=False,
        initial="en",
        help_text="For their pages, the consent and the messages. Write your own words in it too.",
    )
    question = forms.CharField(
        label="Your own question",
        required=False,
        widget=forms.TextInput({"dir": "auto", "placeholder": "Which bird have you seen this winter?"}),
        help_text="Empty for “Name …”. The values that are wanted follow it in brackets.",
    )
    name_label = forms.CharField(
        label="Label of the name box",
        required=False,
        widget=forms.TextInput({"dir": "auto", "placeholder": "Name"}),
    )
    extra_consent = forms.CharField(
        label="Extra consent text",
        required=False,
        widget=forms.Textarea({"dir": "auto", "rows": 2}),
        help_text="It follows Muster's own terms, and is kept with each person's consent.",
    )
    thanks = forms.CharField(
        required=False,
        widget=forms.Textarea({"dir": "auto", "rows": 2}),
        help_text="Shown to those who have finished. It can use Markdown.",
    )
    accent = forms.CharField(
        label="Accent colour",
        required=False,
        widget=forms.TextInput({"placeholder": "#1a7f5a"}),
        help_text="For workers' buttons and links. It is darkened or lightened as far as reading needs.",
    )
