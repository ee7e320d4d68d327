"""Numbers, money and lists in the language that is active. docs/languages.md says when each language is."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from babel import Locale
from babel.numbers import format_decimal
from django.conf import settings
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _


def language_choices() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)


def number_text(number: int) -> str:
    return format_decimal(number, locale=_locale(get_language()))


def money_text(amount: Decimal, currency: str) -> str:
    """The currency stands as its code, since a sign such as $ means different money in each country."""
    return f"{format_decimal(amount, '#,##0.00', _locale(get_language()))} {currency}"


def one_of(names: Sequence[str]) -> str:
    # Translators: `others` is one or more names with commas between. Use a word that fits before any name.
    return _listed(names, _("%(others)s or %(last)s"))


def all_of(names: Sequence[str]) -> str:
    # Translators: `others` is one or more names with commas between. Use a word that fits before any name.
    return _listed(names, _("%(others)s and %(last)s"))


def _listed(names: Sequence[str], pattern: str) -> str:
    if len(names) < 2:
        return "".join(names)
    # Translators: This separates the items of a list.
    return pattern % {"others": _(", ").join(names[:-1]), "last": names[-1]}


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(to_locale(language))
