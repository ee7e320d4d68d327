"""A table of contacts whose header says which columns hold the name and the address."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from muster.files.contacts.entries import Contact, contacts_in_line, has_address, name_among, tidy_name
from muster.text import without_accents

# Headings in the languages of workers' pages, in lower case and without accents.
ADDRESS = re.compile(r"\b(e ?mails?|mail|correo|courriel|mel|emailadresse|mailadresse)\b|بريد")
SURNAME = re.compile(
    r"\b(last ?name|family name|surname|apellidos?|nom de famille|nachname|familienname|sobrenome|apelido)\b"
    r"|العايلة|اللقب"
)
GIVEN_NAME = re.compile(r"\b(first ?name|given name|forename|prenom|vorname)\b")
NAME = re.compile(r"\b(name|fullname|nombres?|nom|nome)\b|اسم")
NOT_THEIR_NAME = re.compile(
    r"\b(user|middle|phonetic|prefix|suffix|company|organi[sz]ation|club|group|file)\b"
)
NOT_THEIR_ADDRESS = re.compile(r"\b(type|label|display name|status|verified|consent)\b")


@dataclass(frozen=True)
class ContactColumns:
    addresses: list[int]
    name_parts: list[int]

    @classmethod
    def named_by(cls, headings: Sequence[str]) -> "ContactColumns | None":
        """Return the columns, or None if this row names neither an address nor a name."""
        plain = list(map(_plain, headings))

        def matching(wanted: re.Pattern[str], unwanted: re.Pattern[str] = NOT_THEIR_NAME) -> list[int]:
            places = [n for n, each in enumerate(plain) if wanted.search(each) and not unwanted.search(each)]
            # "Name" is likelier to be theirs than "Name of the partner".
            return sorted(places, key=lambda place: len(plain[place].split()))

        addresses = matching(ADDRESS, NOT_THEIR_ADDRESS)
        given, surnames = matching(GIVEN_NAME), matching(SURNAME)
        names = [place for place in matching(NAME) if place not in {*addresses, *given, *surnames}]
        # "Nom" beside "Prénom" is the surname, and "Nombre" beside "Apellidos" is the given name.
        parts = given[:1] + (surnames or names)[:1] if given else names[:1] + surnames[:1]
        return cls(addresses, parts) if addresses or parts else None

    def contacts(self, number: int, cells: Sequence[str]) -> list[Contact]:
        """Return the row's entry, with its first address, or nothing if the row is empty."""
        named = [place for place in self.addresses if place < len(cells)]
        place = next((n for n in named or range(len(cells)) if has_address(cells[n])), None)
        if place is None or (found := contacts_in_line(number, cells[place])[0]).address == "":
            text = ", ".join(filter(None, map(str.strip, cells)))
            return [Contact(number, text, "")] if text else []
        parts = dict.fromkeys(tidy_name(cells[n]) for n in self.name_parts if n < len(cells) and n != place)
        name = " ".join(filter(None, parts)) if self.name_parts else name_among(cells[:place])
        return [found._replace(name=name or found.name)]


def _plain(heading: str) -> str:
    letters = without_accents(heading[:200].casefold())
    return " ".join(re.findall(r"[^\W\d_]+", letters))
