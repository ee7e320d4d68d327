"""Text that commands print: counts, users' own text, and what an import did."""

from typing import Any

from django.template.defaultfilters import pluralize

from muster.commands import MusterCommand
from muster.files.layouts import summary
from recruit.models import Import

LINES_SHOWN = 10


def counted(number: int, nouns: str) -> str:
    return f"{number:,} {pluralize(number, nouns)}"


def printable(text: str) -> str:
    """Return the text with spaces for a terminal's control characters, which posts and names may hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def report_import(command: MusterCommand, origin: Import, counts: dict[str, Any], as_json: bool) -> None:
    """Print the counts to standard output, and the notes and skipped rows to standard error."""
    for note in (*map(summary, origin.tables), *origin.notes):
        command.stderr.write(note, style_func=str)
    for entry in origin.report:
        lines = ", ".join(map(str, entry["lines"][:LINES_SHOWN]))
        more = " and more" if entry["count"] > LINES_SHOWN else ""
        where = f" ({entry['file']}, line{'s' * (entry['count'] > 1)} {lines}{more})" if lines else ""
        line = f"Skipped {entry['count']:,}, {entry['reason']}{where}. {entry['detail']}"
        command.stderr.write(line.strip(), style_func=str)
    if as_json:
        command.write_json(counts)
    else:
        command.stdout.write(
            f"Added {counted(counts['added'], 'post,posts')} and skipped {counts['skipped']:,}. "
            f"{origin.pool} has {counted(counts['posts'], 'post,posts')} "
            f"by {counted(counts['people'], 'person,people')}."
        )
