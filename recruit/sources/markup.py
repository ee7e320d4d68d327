"""The words that a person wrote, without the markup around them."""

import html.entities
import re
from functools import lru_cache

from lxml import etree

# Discourse puts quoted posts and link previews in <aside>: they are someone else's words.
UNSAID = ("script", "style", "aside")

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_BLOCK_EDGE = re.compile(r"<(?=/?(?:p|br|div|li|pre|blockquote|t[rdh]|h[r1-6])[\s/>])", re.IGNORECASE)
_PAGE_END = re.compile(r"</(?:body|html)\s*>|\0", re.IGNORECASE)  # The parser would stop there.
_PARSER = etree.HTMLParser(huge_tree=True)
_HTML = re.compile(r"</(?:p|a|div)>|<br ?/?>", re.IGNORECASE)


def decode_entities(text: str) -> str:
    """Only those that end in a semicolon, so that a link's `&copy=1` survives."""
    return _ENTITY.sub(lambda match: _decoded(match[0]), text) if "&" in text else text


def html_to_text(markup: str) -> str:
    markup = _PAGE_END.sub(" ", markup.encode(errors="replace").decode())
    page = etree.HTML("<body>" + _BLOCK_EDGE.sub("\n<", markup), _PARSER)
    etree.strip_elements(page, *UNSAID, with_tail=False)
    text: str = etree.tostring(page, method="text", encoding="unicode")
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def any_to_text(text: str) -> str:
    """For text of unknown origin, where `a<b` or a lone `<title>` is meant as written."""
    return html_to_text(text) if "<" in text and _HTML.search(text) else decode_entities(text)


@lru_cache(maxsize=1000)
def _decoded(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" or entity[1:] in html.entities.html5 else entity
