"""Author ids, handles and addresses in the form in which they are compared."""

from unicodedata import normalize

from recruit.sources.records import MAX_NAME_CHARACTERS


def fold_id(text: str) -> str:
    """The same for every letter case and Unicode spelling of an id, with or without a leading @."""
    # Folding the case can undo a normal form, so the text is normalised before and after.
    folded = text.lower() if text.isascii() else normalize("NFKC", normalize("NFKC", text).casefold())
    return (folded.lstrip("@") or folded)[:MAX_NAME_CHARACTERS]
