from typing import Any

from django import forms

from recruit.forms.fields import language_name, languages
from recruit.models import Pool
from recruit.services.pools import pools


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=pools.LONGEST_NAME)
    language = forms.ChoiceField(
        help_text="WordNet knows English. In other languages, Muster uses the posts and your own graphs."
    )
    pipeline = forms.CharField(
        label="spaCy pipeline (optional)",
        required=False,
        max_length=100,
        help_text="One installed on the server, such as en_core_web_sm. It adds noun chunks and names.",
    )
    embedding_model = forms.ChoiceField(
        label="Embedding model (optional)",
        required=False,
        help_text="Also matches posts by meaning. Indexing slows to minutes for every 10,000 posts.",
    )

    def __init__(self, *args: Any, pool: Pool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {name: getattr(pool, name) for name in self.fields}
        choices = dict(languages()) | {pool.language: language_name(pool.language)}
        self.fields["language"].choices = choices  # type: ignore[attr-defined]
        models = {model: model or "None" for model in ["", *pools.embedding_models(), pool.embedding_model]}
        self.fields["embedding_model"].choices = models  # type: ignore[attr-defined]


class AddressesForm(forms.Form):
    table = forms.FileField(
        label="Table of addresses",
        help_text="CSV or Excel, with an “author” column of author ids or handles, and an “email” column.",
    )


class AddressForm(forms.Form):
    email = forms.EmailField(label="E-mail address", required=False)
