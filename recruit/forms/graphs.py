from typing import Any

from django import forms

from recruit.forms.fields import languages
from recruit.models import Pool, StoredGraph
from recruit.services.graphs import graphs
from recruit.services.graphs.look_ups import LONGEST_CONTACT
from recruit.services.pools.linkers import WORDNET
from recruit.services.pools.pools import DEFAULT_LANGUAGE

FIELD_LABELS = {
    "name": "Name",
    "aliases": "Other names",
    "types": "Kind of",
    "related": "Related",
    "description": "Description",
    "id": "Id",
}


class GraphForm(forms.Form):
    file = forms.FileField(help_text="Muster tells by itself what kind it is. It may be compressed.")
    name = forms.CharField(
        label="Name (optional)",
        required=False,
        max_length=graphs.LONGEST_NAME,
        help_text="Otherwise it is named after the file.",
    )
    language = forms.ChoiceField(
        choices=languages,
        initial=DEFAULT_LANGUAGE,
        help_text="Names are read in this language, for the pools that have it.",
    )


class PoolGraphsForm(forms.Form):
    graphs = forms.MultipleChoiceField(
        label="Link phrases to", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, pool: Pool, **kwargs: Any) -> None:
        used = [*map(str, pool.graphs.values_list("pk", flat=True)), *[WORDNET] * pool.wordnet]
        super().__init__(*args, **kwargs)
        self.initial = {"graphs": used}
        self.usable = {str(graph.pk): graph for graph in graphs.usable_by(pool)}
        choices = {WORDNET: "WordNet"} if pool.language == "en" else {}
        self.fields["graphs"].choices = choices | {pk: graph.name for pk, graph in self.usable.items()}  # type: ignore[attr-defined]

    def chosen(self) -> tuple[list[StoredGraph], bool]:
        """Return the stored graphs that were ticked, and whether WordNet was."""
        values = self.cleaned_data["graphs"]
        return [self.usable[value] for value in values if value != WORDNET], WORDNET in values


class WikidataForm(forms.Form):
    contact = forms.CharField(
        max_length=LONGEST_CONTACT,
        help_text="Your e-mail address or web page, sent with each call.",
    )


class GoogleForm(forms.Form):
    key = forms.CharField(
        label="API key",
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="For the Knowledge Graph Search API. It is stored encrypted, and never shown again.",
    )
