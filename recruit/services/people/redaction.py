"""Taking an erased person's name out of imports' records. Files are often named after their owner."""

import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from muster.jobs.models import Job
from muster.webhooks import services as webhooks
from recruit.models import Import, Person, Repeat
from recruit.services.people.recognition import Author, earlier_details, is_distinctive

SHORTEST_NAME_BYTES = 3
REDACTED = "(erased)"
LABELS = ("title", "error", "notes", "report", "tables")
# The parts of a report's entries, and of a table's layout, that come from the file.
FROM_THE_FILE = ("file", "sheet", "unread_sheets", "header", "kept", "ignored")
_WORD = re.compile(r"[^\W_]+")


def redact(person: Person) -> None:
    """Remove the person's names from imports and their jobs. Call this before their posts are deleted."""
    for origin, names in imports_naming(person):
        labels = {field: _redacted(getattr(origin, field), names) for field in LABELS}
        Import.objects.filter(pk=origin.pk).update(**labels)
        for job in Job.objects.filter(pk=origin.job_id or 0):
            errors = {field: redact_text(getattr(job, field), names) for field in ("error", "traceback")}
            Job.objects.filter(pk=job.pk).update(**errors)
            webhooks.forget_error(job)


def imports_naming(person: Person) -> Iterator[tuple[Import, list[str]]]:
    """Each import whose record names the person, with the names that count there."""
    aliases = {
        alias
        for each in (Author.of(person), *earlier_details(person))
        for alias in (*each.aliases, each.name, each.handle.lstrip("@").partition("@")[0])
    }
    names = [
        alias
        for alias in sorted(aliases, key=len, reverse=True)
        if len("".join(_WORD.findall(alias)).encode()) >= SHORTEST_NAME_BYTES and is_distinctive(alias, "")
    ]
    # One word may be a place or a month as well, so it is their name only on files that had their posts.
    unmistakable = [name for name in names if not name.isalpha()]
    theirs = {
        *person.posts.values_list("origin", flat=True).distinct(),
        *Repeat.objects.filter(post__person=person).values_list("origin", flat=True).distinct(),
    }
    for origin in Import.objects.filter(workspace=person.pool.workspace_id):
        is_in_a_pool = origin.state == Import.State.DONE and origin.pool_id and origin.added
        is_somebody_elses = is_in_a_pool and not person.opted_out and origin.pk not in theirs
        counted = unmistakable if is_somebody_elses else names
        labels = [getattr(origin, field) for field in LABELS]
        if _redacted(labels, counted) != labels:
            yield origin, counted


def redact_text(text: str, names: list[str]) -> str:
    """The text with each name replaced where it stands as whole words, however those are joined."""

    def replace(match: re.Match[str]) -> str:
        whole = _is_word_edge(match.string, match.start()) and _is_word_edge(match.string, match.end())
        return REDACTED if whole else match[0]

    redacted = composed = normalize("NFC", text)
    for name in names:
        words = map(re.escape, _WORD.findall(normalize("NFC", name)))
        redacted = re.sub(r"[\W_]*".join(words), replace, redacted, flags=re.IGNORECASE)
    return text if redacted == composed else redacted


def _is_word_edge(text: str, place: int) -> bool:
    if place in (0, len(text)):
        return True
    before, after = text[place - 1], text[place]
    if before.isdigit() or after.isdigit():
        return before.isdigit() != after.isdigit()
    # Punctuation has no case, and nor have the scripts that put no spaces between words.
    have_case = all(letter.islower() or letter.isupper() for letter in (before, after))
    return not have_case or (before.islower() and after.isupper())


def _redacted(label: Any, names: list[str]) -> Any:
    if isinstance(label, list):
        return [_redacted(each, names) for each in label]
    if isinstance(label, dict):
        return label | {key: _redacted(label[key], names) for key in FROM_THE_FILE if key in label}
    return redact_text(label, names)
