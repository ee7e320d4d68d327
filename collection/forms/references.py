"""The forms that attach a reference list."""

from typing import Any

from django import forms

from collection.models import ReferenceList
from muster.workspaces.models import Workspace


class OtherNamesForm(forms.Form):
    other_names = forms.ChoiceField(label="Names that it lacks", choices=ReferenceList.OtherNames.choices)


class ReferenceTableForm(OtherNamesForm):
    field_order = ["file"]
    file = forms.FileField(
        help_text="CSV or xlsx, with a column of names. Columns of ids, aliases, attributes and fields "
        "are found by their headings."
    )
    name = forms.CharField(label="Heading of the names", required=False, max_length=200)
    id = forms.CharField(label="Heading of the ids", required=False, max_length=200)
    aliases = forms.CharField(label="Heading of the aliases", required=False, max_length=200)


class ReferenceGraphForm(OtherNamesForm):
    field_order = ["graph", "under"]
    under = forms.CharField(
        label="Only what falls under", required=False, help_text="A concept, such as “bird” or “city”."
    )

    def __init__(self, *args: Any, workspace: Workspace, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        graphs = workspace.graphs.filter(ready=True)
        self.fields["graph"] = forms.ModelChoiceField(graphs, required=False, empty_label="WordNet")
        self.order_fields(self.field_order)
