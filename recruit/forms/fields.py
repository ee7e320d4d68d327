"""Fields that several of these forms share."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO


@cache
def languages() -> list[tuple[str, str]]:
    """The languages that spaCy has a tokenizer for, found without the wait of importing it."""
    spec = find_spec("spacy")
    folders = Path(spec.origin).with_name("lang").iterdir() if spec and spec.origin else ()
    names = {code.partition("-")[0]: about.get("name") for code, about in LANG_INFO.items()}
    names |= {code: about["name"] for code, about in LANG_INFO.items() if "name" in about}
    return sorted(
        ((folder.name, str(names[folder.name])) for folder in folders if names.get(folder.name)),
        key=lambda language: language[1],
    )


def language_name(code: str) -> str:
    return dict(languages()).get(code, code)


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class WordsField(forms.CharField):
    """Names with spaces, commas or line breaks between them."""

    def clean(self, value: Any) -> list[str]:
        return str(super().clean(value)).replace(",", " ").split()


def day_field(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))
