"""Confirming or changing how tables are read, for posts and for graphs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from muster.files.layouts import Layout, TableChoices, summary
from muster.files.text import ENCODINGS


class TableForm(forms.Form):
    """Chooses how to read the tables that share a header. `labels` names the fields that take a column."""

    use_required_attribute = False  # The fields may be folded away, where a browser cannot point at one.
    first_row_is_data = forms.BooleanField(label="The first row is data, not headings", required=False)
    encoding = forms.ChoiceField(required=False, help_text="Change it if accented letters look wrong.")

    def __init__(
        self,
        *args: Any,
        layouts: Sequence[Layout],
        choices: TableChoices,
        labels: Mapping[str, str],
        required: Collection[str],
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.layouts, self.layout = layouts, layouts[0]
        self.file_names = list(dict.fromkeys(layout["file"] for layout in layouts))
        self._choices, self._labels = choices, labels
        self.initial = {"first_row_is_data": not choices.has_header, "encoding": choices.encoding}
        self.initial |= self.layout["columns"]
        detected = "" if choices.encoding else self.layout["encoding"]
        automatic = f"Detected: {ENCODINGS.get(detected, detected)}" if detected else "Detect it"
        encodings = {"": automatic} | ENCODINGS
        encodings.setdefault(choices.encoding, choices.encoding)
        self.fields["encoding"].choices = encodings  # type: ignore[attr-defined]
        # Another encoding or header row changes the headings, so the table must then be previewed again.
        self.changes_headings = self.is_bound and any(
            field.has_changed(self.initial[name], self[name].data) for name, field in self.fields.items()
        )
        headings = [(heading, heading[-60:]) for heading in self.layout["header"]]
        for field, label in labels.items():
            is_required = field in required and not self.changes_headings
            self.fields[field] = forms.ChoiceField(
                label=label,
                required=is_required,
                choices=[("", "Choose a column" if field in required else "None"), *headings],
            )
        self.order_fields([*labels, "encoding"])
        self.is_complete = all(field in self.layout["columns"] for field in required)

    @property
    def summary(self) -> str:
        return summary(self.layout)

    @property
    def shown_fields(self) -> dict[str, str]:
        """The labels of the fields that the first rows have."""
        rows = self.layout["read_as"]
        return {field: label for field, label in self._labels.items() if any(row.get(field) for row in rows)}

    @property
    def shown_rows(self) -> list[tuple[str, list[str]]]:
        """Why each row is left out if it is, and its cells under `shown_fields`."""
        fields = self.shown_fields
        return [(row.get("left_out", ""), [row.get(f, "") for f in fields]) for row in self.layout["read_as"]]

    def choices(self) -> dict[str, Any]:
        """Return the choices. Unchanged columns are left out, so that they are still detected."""
        changed = {field: self.cleaned_data[field] for field in self.changed_data if field in self._labels}
        columns = {} if self.changes_headings else {**self._choices.columns, **changed}
        has_header = not self.cleaned_data["first_row_is_data"]
        return asdict(TableChoices(columns, self.cleaned_data["encoding"], has_header))
