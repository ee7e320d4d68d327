"""The words that a person wrote, without the markup around them."""

import html.entities
import re
from functools import lru_cache

from lxml import etree

BLOCKS = {
    "p",
    "br",
    "div",
    "li",
    "pre",
    "blockquote",
    "tr",
    "td",
    "th",
    "hr",
    *(f"h{n}" for n in range(1, 7)),
}
# Discourse puts quoted posts and link previews in <aside>: they are someone else's words.
UNSAID = {"script", "style", "aside"}

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_HTML = re.compile(r"</(?:p|a|div)>|<br ?/?>", re.IGNORECASE)


def decode_entities(text: str) -> str:
    """Only those that end in a semicolon, so that a link's `&copy=1` survives."""
    return _ENTITY.sub(lambda match: _decoded(match[0]), text) if "&" in text else text


def html_to_text(markup: str) -> str:
    parser = etree.HTMLParser(target=_Words(), encoding="utf-8")
    parser.feed(b"<body>" + markup.encode(errors="replace"))
    text: str = parser.close()
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def any_to_text(text: str) -> str:
    """For text of unknown origin, where `a<b` or a lone `<title>` is meant as written."""
    return html_to_text(text) if "<" in text and _HTML.search(text) else decode_entities(text)


@lru_cache(maxsize=1000)
def _decoded(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" or entity[1:] in html.entities.html5 else entity


class _Words:
    """A parser target that keeps the text."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._unsaid = 0

    def start(self, tag: str, attributes: object) -> None:
        self._unsaid += tag in UNSAID
        if tag in BLOCKS:
            self._parts.append("\n")

    def end(self, tag: str) -> None:
        self._unsaid -= tag in UNSAID
        if tag in BLOCKS:
            self._parts.append("\n")

    def data(self, text: str) -> None:
        if not self._unsaid:
            self._parts.append(text)

    def close(self) -> str:
        return "".join(self._parts)
