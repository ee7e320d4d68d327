"""JSON objects as the rows of a table, in which a column is a path such as “commit.record.text”."""

from collections.abc import Collection, Iterable
from typing import Any

from recruit.sources.items import Json

# These lists of objects become a column for each key. Others hold replies or media, and are left whole.
LISTS_OF_COLUMNS = {"authors", "author", "authorships", "creators", "referenced_tweets", "labels"}


def flattened(item: Json, chosen: Collection[str] = ()) -> Json:
    """{"user": {"id": 1}} as {"user.id": 1}. A chosen path can lead through a list, as in “parts.0.text”."""
    kinds = set(map(type, item.values()))
    if dict not in kinds and list not in kinds:
        return item
    flat: Json = {}
    _flatten(item.items(), "", chosen, flat)
    return flat


def _flatten(members: Iterable[tuple[Any, Any]], prefix: str, chosen: Collection[str], flat: Json) -> None:
    for key, value in members:
        path = f"{prefix}{key}"
        if type(value) is dict:
            _flatten(value.items(), f"{path}.", chosen, flat)
            continue
        flat[path] = value
        if type(value) is not list:
            continue
        is_chosen = any(name.startswith(f"{path}.") for name in chosen)
        if is_chosen:
            _flatten(enumerate(value), f"{path}.", chosen, flat)
        if is_chosen or key in LISTS_OF_COLUMNS:
            objects = [flattened(each) for each in value if type(each) is dict]
            for inner in dict.fromkeys(inner for each in objects for inner in each):
                flat[f"{path}.{inner}"] = [each.get(inner) for each in objects]


def value_text(value: Any) -> str:
    """A value as a table's cell would hold it. A list's items are set apart by semicolons."""
    if type(value) is str:
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, list):
        return "; ".join(filter(None, map(value_text, value)))
    if isinstance(value, dict):
        full_name = " ".join(filter(None, (value_text(value.get(key)) for key in ("given", "family"))))
        return full_name or value_text(value.get("name") or value.get("val") or value.get("text"))
    # The last digits of so large a float are lost, and must not pass for exact.
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)


def joined_text(parts: Any) -> str:
    """A text that is given in parts, each a string or an object with a `text`. Quotations are left out."""
    if isinstance(parts, dict):
        if parts.get("type") in ("blockquote", "quote", "rich_text_quote"):
            return ""
        return joined_text(next((parts[key] for key in ("text", "content", "value") if key in parts), ""))
    if not isinstance(parts, list):
        return "" if parts is None else str(parts)
    texts = list(filter(None, map(joined_text, parts)))
    # Styled runs carry their own spaces, whereas paragraphs and words have none at their edges.
    has_spaces = any(text != text.strip() for text in texts)
    return ("" if has_spaces else "\n").join(texts)
