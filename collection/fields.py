"""The fields that are asked with each name, and whether a text suits its field.

A field's content is stored as text, in one spelling for each number, date and choice.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from collection.presentation.formatting import decimal_text
from collection.target import LONGEST_VALUE, MOST_VALUES
from collection.target.bins import read_date, read_number
from muster.errors import MusterError
from muster.text import one_line

# A form's input and its error are named by one of these, followed by the field's or the attribute's name.
DETAIL_PREFIX = "details."
VALUE_PREFIX = "values."
LONGEST_FIELD_NAME = 100


class FieldKind(StrEnum):
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()
    LINK = auto()
    CHOICE = auto()


@dataclass(frozen=True)
class TypedField:
    name: str
    required: bool = True
    kind: str = FieldKind.TEXT.value
    minimum: float | None = None
    maximum: float | None = None
    choices: Sequence[str] = ()

    @property
    def key(self) -> str:
        return DETAIL_PREFIX + self.name

    @property
    def bounds(self) -> dict[str, str]:
        """The ends of a number's range that are set, as text."""
        ends = {"minimum": self.minimum, "maximum": self.maximum}
        return {name: number_text(Decimal(str(end))) for name, end in ends.items() if end is not None}

    @property
    def range_hint(self) -> str:
        ends = {name: decimal_text(end) for name, end in self.bounds.items()}
        if self.minimum is not None and self.maximum is not None:
            return _("Give a number from %(minimum)s to %(maximum)s.") % ends
        if self.minimum is not None:
            return _("Give a number that is at least %(minimum)s.") % ends
        if self.maximum is not None:
            return _("Give a number that is at most %(maximum)s.") % ends
        return ""

    def stored(self) -> dict[str, Any]:
        """The field as the campaign keeps it, with only the parts that it uses. Text needs no kind."""
        kind = None if self.kind == FieldKind.TEXT else str(self.kind)
        parts = asdict(self) | {"kind": kind, "choices": list(self.choices) or None}
        return {name: part for name, part in parts.items() if part is not None}

    def read(self, text: str) -> str:
        """Return one line of typed text as it is stored, or refuse it."""
        if not text:
            if self.required:
                raise MusterError(_("Fill in “%(name)s”.") % {"name": self.name}, field=self.key)
            return ""
        try:
            return self._read(text)
        except MusterError as error:
            message = _("%(field)s: %(problem)s") % {"field": self.name, "problem": error}
            raise MusterError(message, field=self.key) from None

    def fits(self, text: str) -> bool:
        """Whether stored text suits the field as it is now. It may be older than the field's kind."""
        try:
            return not text or self._read(text) == text
        except MusterError:
            return False

    def _read(self, text: str) -> str:
        match self.kind:
            case FieldKind.NUMBER:
                return self._read_number(text)
            case FieldKind.DATE:
                return read_date(text).isoformat()
            case FieldKind.LINK:
                return read_link(text)
            case FieldKind.CHOICE:
                return self._read_choice(text)
        return text

    def _read_number(self, text: str) -> str:
        number = read_number(text)
        is_too_low = self.minimum is not None and number < Decimal(str(self.minimum))
        is_too_high = self.maximum is not None and number > Decimal(str(self.maximum))
        if is_too_low or is_too_high:
            raise MusterError(self.range_hint)
        return number_text(number)

    def _read_choice(self, text: str) -> str:
        for choice in self.choices:
            if choice.casefold() == text.casefold():
                return choice
        raise MusterError(_("“%(text)s” is not one of the choices.") % {"text": text[:100]})

    def fault(self) -> str:
        """What is wrong with the requester's definition of the field, if anything."""
        ends = [end for end in (self.minimum, self.maximum) if end is not None]
        if not 0 < len(self.name.strip()) <= LONGEST_FIELD_NAME:
            return f"Each field needs a name, within {LONGEST_FIELD_NAME} characters."
        if self.kind not in list(FieldKind):
            return f"The type of “{self.name}” must be one of: {', '.join(FieldKind)}."
        if ends and self.kind != FieldKind.NUMBER:
            return f"“{self.name}” is not a number, so it cannot have a range."
        if not all(map(math.isfinite, ends)) or ends != sorted(set(ends)):
            return f"The range of “{self.name}” must run from a lower number to a higher one."
        if self.kind != FieldKind.CHOICE:
            return f"“{self.name}” is not a choice, so it cannot have choices." if self.choices else ""
        if not 0 < len(self.choices) <= MOST_VALUES:
            return f"Give “{self.name}” 1 to {MOST_VALUES} choices."
        if not all(0 < len(each) <= LONGEST_VALUE and each == one_line(each) for each in self.choices):
            return f"Each choice of “{self.name}” is 1 to {LONGEST_VALUE} characters on one line."
        if len({each.casefold() for each in self.choices}) < len(self.choices):
            return f"“{self.name}” has the same choice twice."
        return ""


def number_text(number: Decimal) -> str:
    """Write a number in full, without the zeros that end its decimals."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def read_link(text: str) -> str:
    """Return an http or https address. People often leave out the scheme, which is then https."""
    scheme, separator, rest = text.partition("://")
    if not (separator and scheme.isalpha()):
        scheme, rest = "https", text
    link = f"{scheme.lower()}://{rest}"
    if not is_web_link(link):
        raise MusterError(
            _("“%(text)s” is not a web address. Write it like https://example.org/page.")
            % {"text": text[:100]}
        )
    return link


def is_web_link(text: str) -> bool:
    # A user name before the host, or an invisible character, can make a link seem to lead elsewhere.
    if not text.isprintable() or re.match(r"[^/]*//[^/?#]*[@\\]", text):
        return False
    try:
        URLValidator(schemes=["http", "https"])(text)
    except ValidationError:
        return False
    return True
