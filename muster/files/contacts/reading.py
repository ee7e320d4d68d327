"""Telling a table with a header from address cards and from free text, and reading each."""

import io
import quopri
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path

from muster.errors import MusterError
from muster.files.contacts.columns import ContactColumns
from muster.files.contacts.entries import Contact, contacts_in_line, has_address, tidy_name
from muster.files.delimited import SEPARATORS, Cells, MalformedRow, delimited_rows
from muster.files.streams import open_file
from muster.files.text import text_lines
from muster.files.workbooks import open_sheets

MOST_LINES = 200_000
HEAD_LINES = 50
# Copying from a page or a chat brings along marks of direction and of line breaks, which nobody sees.
INVISIBLE = dict.fromkeys([0, 0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x206A)])
REPLACED = INVISIBLE | {0xFEFF: None, ord("＠"): "@"}
CARD_FIELD = re.compile(r"(?:\w+\.)?(FN|EMAIL|END)(;[^:]*)?:(.*)", re.IGNORECASE)


def contacts_in_text(text: str) -> list[Contact]:
    return _contacts_in_lines("The list", io.StringIO(text, newline=""))


def contacts_in_file(path: Path) -> list[Contact]:
    """Read text, CSV, vCards or a workbook, of which only the first sheet with an address counts."""
    with open_file(path) as file:
        if not file.is_workbook:
            return _contacts_in_lines(file.name, text_lines(file))
        with open_sheets(file) as sheets:
            for sheet in sheets.values():
                rows = [(n, [cell.translate(REPLACED) for cell in cells]) for n, cells in sheet]
                if any(has_address(cell) for _, cells in rows for cell in cells):
                    return _from_table(rows) or _from_free_text((n, "\t".join(cells)) for n, cells in rows)
    return []


def _contacts_in_lines(name: str, source: Iterable[str]) -> list[Contact]:
    lines = [line.translate(REPLACED) or "\n" for line in islice(source, MOST_LINES + 1)]
    if len(lines) > MOST_LINES:
        raise MusterError(f"{name} has more than {MOST_LINES:,} lines. Split it.")
    if any(line.strip().upper() == "BEGIN:VCARD" for line in lines[:HEAD_LINES]):
        return list(_from_cards(lines))
    head = list(takewhile(lambda line: not has_address(line), lines[:HEAD_LINES]))
    headers = [line for line in head if ContactColumns.named_by(re.split(f"[{SEPARATORS}]", line))]
    if headers:
        separator = max(SEPARATORS, key=lambda each: max(line.count(each) for line in headers))
        rows = [
            (number, lines[number - 1].split(separator) if isinstance(cells, MalformedRow) else cells)
            for number, cells in delimited_rows(name, lines, separator)
        ]
        if contacts := _from_table(rows):
            return contacts
    return _from_free_text((n, line) for n, line in enumerate(lines, 1) if line not in headers)


def _from_table(rows: list[Cells]) -> list[Contact]:
    """Return the entries under the header, or none if no row above the first address names columns."""
    above = list(takewhile(lambda row: not any(map(has_address, row[1])), rows[:HEAD_LINES]))
    named = [
        (columns, row) for row in above if len(row[1]) > 1 and (columns := ContactColumns.named_by(row[1]))
    ]
    if not named:
        return []
    columns, (header_line, headings) = max(
        reversed(named), key=lambda each: len(each[0].addresses) + len(each[0].name_parts)
    )
    contacts = []
    for number, cells in rows:
        if number <= header_line or cells == headings:
            continue
        if any(map(has_address, cells[len(headings) :])):
            # The row does not follow the header, perhaps because a name has a comma and no quotation marks.
            contacts += contacts_in_line(number, "\t".join(cells))
        else:
            contacts += columns.contacts(number, cells)
    return contacts


def _from_free_text(lines: Iterable[tuple[int, str]]) -> list[Contact]:
    contacts = [each for number, line in _unwrapped(lines) for each in contacts_in_line(number, line)]
    names, addresses = contacts[::2], contacts[1::2]
    pairs = list(zip(names, addresses, strict=False))
    is_paired = all(not above.address and each.address and not each.name for above, each in pairs)
    if is_paired and len(names) == len(addresses) > 1:
        # Every name stands on a line of its own, above its address.
        return [each._replace(name=tidy_name(above.name)) for above, each in pairs]
    return contacts


def _unwrapped(lines: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """Join the lines that a mail program has wrapped in the middle of "Ann Lee <ann@example.org>"."""
    joined: list[tuple[int, str]] = []
    for number, line in lines:
        earlier_number, earlier = joined[-1] if joined else (0, "")
        listed, bracket, rest = earlier.rpartition(">")
        is_name = bool(rest.strip(" \t\r\n,;")) and not has_address(rest)
        if is_name and (line.lstrip().startswith("<") or (bracket and rest[0] in ",;" and "<" in line)):
            joined[-1:] = [(earlier_number, listed + bracket), (number, f"{rest.rstrip()} {line.lstrip()}")]
        else:
            joined.append((number, line))
    return joined


def _from_cards(lines: list[str]) -> Iterator[Contact]:
    """Yield the name and the first address of each vCard (RFC 6350)."""
    name, address = "", ""
    for number, line in enumerate(lines, 1):
        if not (match := CARD_FIELD.match(line.rstrip("\r\n"))):
            continue
        folded = takewhile(lambda each: each[0] in " \t", (lines[n] for n in range(number, len(lines))))
        field, text = match[1].upper(), match[3] + "".join(each[1:].rstrip("\r\n") for each in folded)
        if "QUOTED-PRINTABLE" in (match[2] or "").upper():
            text = quopri.decodestring(text.encode()).decode(errors="replace")
        if field == "FN":
            name = tidy_name(re.sub(r"\\(.)", r"\1", text))
        elif field == "EMAIL":
            address = address or text.strip()
        else:
            yield Contact(number, name, address)
            name, address = "", ""
