"""Numbers, money, dates and lists, written as the active language writes them."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache

from babel import Locale
from babel.numbers import format_decimal, get_decimal_symbol
from django.conf import settings
from django.utils.formats import date_format
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _


def count_text(number: int) -> str:
    return format_decimal(number, locale=_locale(get_language()))


def money_text(amount: Decimal, currency: str) -> str:
    """The currency stands as its code, since a sign such as $ means different money in each country."""
    return f"{format_decimal(amount, '#,##0.00', _locale(get_language()))} {currency}"


def decimal_text(plain: str) -> str:
    """Give "2.5" the language's decimal mark. Thousands are not marked, since the number may be a year."""
    return plain.replace(".", get_decimal_symbol(_locale(get_language())))


def date_text(iso: str) -> str:
    """English keeps the form 2024-03-31, which is how requesters' pages and exports write a date."""
    return iso if get_language() == settings.LANGUAGE_CODE else date_format(date.fromisoformat(iso))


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
