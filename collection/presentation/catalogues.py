"""Keeping the translations in step with the code, without gettext's programs.

Run ``python -m collection.presentation.catalogues``. It adds new strings to each language's .po file,
drops those that are gone, compiles the .mo file that Django reads, and lists what is left to translate.
"""

import io
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import django
from babel.messages import Catalog, Message
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import read_mo, write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.template import Engine
from django.utils.translation import templatize, to_locale

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "collection" / "locale"
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": DEFAULT_KEYWORDS["ngettext"],
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
    "TranslatableError": None,
}
# A translation must keep its placeholders and its tags. A stray percent sign would break the formatting.
MARKUP = re.compile(r"%\(\w+\)s|%%?|</?\w+>")
# One of a language's plural forms may put the number into words, as Arabic does with one and two.
COUNT = "%(count)s"


def translated_languages() -> list[str]:
    return [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]


def po_path(language: str) -> Path:
    return FOLDER / to_locale(language) / "LC_MESSAGES" / "django.po"


@cache
def marked_strings() -> Catalog:
    """Return every string that the code or a template marks for translation."""
    found = Catalog()
    for source in _sources():
        code = io.BytesIO(source.encode())
        for _, text, notes, context in extract("python", code, KEYWORDS, ["Translators:"]):
            found.add(text, auto_comments=notes, context=context)
    return found


def _sources() -> Iterator[str]:
    for package in ("muster", "recruit", "collection"):
        for path in sorted((ROOT / package).rglob("*.py")):
            if re.search("gettext|TranslatableError", code := path.read_text(encoding="utf-8")):
                yield code
    for path in sorted(Path(Engine.get_default().dirs[0]).rglob("*.*")):
        if "translate" in (template := path.read_text(encoding="utf-8")):
            # Django turns a template into gettext calls among filler, whose indentation Python would refuse.
            yield re.sub(r"(?m)^[ \t]+", "", templatize(template))


def stored(language: str) -> Catalog:
    if not po_path(language).exists():
        header = f"# Muster's text for workers in {dict(settings.LANGUAGES)[language]}."
        return Catalog(to_locale(language), header_comment=header, project="Muster", fuzzy=False)
    with po_path(language).open("rb") as file:
        return read_po(file, abort_invalid=True)


def update(language: str) -> None:
    catalogue = stored(language)
    catalogue.update(marked_strings(), no_fuzzy_matching=True, update_creation_date=False)
    save(language, catalogue)


def save(language: str, catalogue: Catalog) -> None:
    path = po_path(language)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)


def faults(language: str) -> Iterator[str]:
    """Say what is untranslated, wrongly translated, no longer used, or not yet compiled."""
    catalogue, marked = stored(language), marked_strings()
    for source in _messages(marked):
        message = catalogue.get(_forms(source.id)[0], source.context)
        if not message or message.id != source.id or message.fuzzy or not all(_forms(message.string)):
            yield f"Not translated: {source.id}"
        elif not all(_keeps_markup(message, form) for form in _forms(message.string)):
            yield f"The placeholders or tags differ: {source.id}"
    for message in _messages(catalogue):
        if not marked.get(_forms(message.id)[0], message.context):
            yield f"No longer used: {message.id}"
    if not _is_compiled(catalogue, po_path(language).with_suffix(".mo")):
        yield "The .mo file is out of date."


def _keeps_markup(message: Message, translation: str) -> bool:
    wanted, kept = (set(MARKUP.findall(text)) for text in (_forms(message.id)[-1], translation))
    return kept == wanted or (message.pluralizable and kept == wanted - {COUNT})


def _is_compiled(catalogue: Catalog, path: Path) -> bool:
    """Compare what the files say, since their bytes also depend on Babel's version."""

    def contents(compiled: bytes) -> object:
        read = read_mo(io.BytesIO(compiled))
        return read.plural_forms, [(each.context, each.id, each.string) for each in _messages(read)]

    write_mo(fresh := io.BytesIO(), catalogue)
    return path.exists() and contents(path.read_bytes()) == contents(fresh.getvalue())


def _messages(catalogue: Catalog) -> list[Message]:
    return [message for message in catalogue if message.id]  # The one without an id is the header.


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")
    django.setup()
    left = []
    for language in translated_languages():
        update(language)
        left += [f"{language}: {fault}" for fault in faults(language)]
    print("\n".join(left) or "Every string is translated.")
    sys.exit(bool(left))


if __name__ == "__main__":
    main()
