"""The words that a person wrote, without the markup around them or the words of others."""

import html.entities
import re
from functools import lru_cache

from lxml import etree

# Discourse puts quoted posts and link previews in <aside>, and Mastodon links to a quoted post in a class.
_NOT_OWN_WORDS = etree.XPath(
    "//script | //style | //aside | //blockquote | //q"
    " | //*[contains(@class, 'quote-inline') or contains(@class, 'gmail_quote')]"
)

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_BLOCK_EDGE = re.compile(r"<(?=/?(?:p|br|div|li|pre|blockquote|t[rdh]|h[r1-6])[\s/>])", re.IGNORECASE)
_PAGE_END = re.compile(r"</(?:body|html)\s*>|\0", re.IGNORECASE)  # The parser would stop there.
_PARSER = etree.HTMLParser(huge_tree=True)
_HTML = re.compile(
    r"</(?:[pabiusq]|div|span|em|strong|blockquote|code|pre|[ou]l|li|h[1-6]|su[bp]|font|table|del|mark|jats:\w+)>"
    r"|<(?:br|hr|p) ?/?>|<img [^<>]*>",
    re.IGNORECASE,
)
# A line that starts with > is quoted, unless it is a comparison, a face or a Reddit spoiler.
_QUOTED_LINE = r" {0,3}>(?![!=\d$€£]|[._]<|:[()]).*\n?"
_ATTRIBUTION = r".{0,200}(?:wrote|writes|schrieb|a écrit|escribió) ?:\r?\n(?:\r?\n)?"
# Code between fences is kept, prompts and all. Zulip quotes between fences.
_FENCED = r"```quote\n(?s:.*?)(?:^```|\Z)|(?P<code>```\w*\r?\n(?s:.*?)(?:^```|\Z))"
_QUOTED_LINES = re.compile(rf"^(?:{_FENCED}|(?:{_ATTRIBUTION})?{_QUOTED_LINE})", re.MULTILINE)
# People also write >> as an arrow, and > before a mention or a link. Alone, those are no quotation.
_QUOTATION = re.compile(rf"^(?:```quote|{_ATTRIBUTION} {{0,3}}>| {{0,3}}>(?![>@]| ?http))", re.MULTILINE)
# What follows any of these is somebody else's: a retweet by hand, a quoted post or a forwarded mail.
_QUOTED_REST = re.compile(
    r"(?<!\S)[RMQ]T @\w+:|//@[\w-]+[:：]|« @[\w.:-]+ ?:"
    r"|^(?:-{2,20} ?(?i:original message|forwarded message)|Begin forwarded message:|From: .*\nSent: )",
    re.MULTILINE,
)
_QUOTED_TWEET = re.compile(r'["“]@\w+: [^"“”]*["”]')
_FORUM_QUOTE = re.compile(r"\[(/?)quote(?:[= ][^\[\]]*)?\]", re.IGNORECASE)
_REMOVED = re.compile(
    r"\[ ?(?:deleted|removed|flagged|dead)(?: by [^\]]+| in response to [^\]]+)? ?\]"
    r"|(?:this |the )?(?:message|post|comment) (?:was |has been )?(?:deleted|removed)"
    r"(?: by (?:\w+ )?(?:author|user|moderator|admin)s?)?\.?",
    re.IGNORECASE,
)


def decode_entities(text: str) -> str:
    """Decode HTML entities, but only those that end in a semicolon, so that a link's `&copy=1` survives."""
    return _ENTITY.sub(lambda match: _decoded(match[0]), text) if "&" in text else text


def html_to_text(markup: str) -> str:
    markup = _PAGE_END.sub(" ", markup.encode(errors="replace").decode())
    page = etree.HTML("<body>" + _BLOCK_EDGE.sub("\n<", markup), _PARSER)
    for element in _NOT_OWN_WORDS(page):
        element.clear(keep_tail=True)
    text: str = etree.tostring(page, method="text", encoding="unicode")
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def any_to_text(text: str) -> str:
    """Convert text that may or may not be HTML. In plain text, `a<b` or a lone `<title>` is kept."""
    return html_to_text(text) if "<" in text and _HTML.search(text) else decode_entities(text)


def own_words(text: str) -> str:
    """Return the text without its quotations. Substring tests guard the patterns, which are far slower."""
    if (">" in text or "```" in text) and _QUOTATION.search(text):
        text = _QUOTED_LINES.sub(r"\g<code>", text)
    if '"@' in text or "“@" in text:
        text = _QUOTED_TWEET.sub("", text)
    has_handle = "@" in text and ("T @" in text or "/@" in text or "« @" in text)
    may_quote = has_handle or "essage" in text or "\nSent: " in text
    if may_quote and (mark := _QUOTED_REST.search(text)):
        text = text[: mark.start()]
    return _without_forum_quotes(text) if "[/" in text else text


def without_chat_quote(text: str) -> str:
    """Cut the text at >>>, which in Discord and Slack quotes all that follows it."""
    return re.split(r"^>>>", text, maxsplit=1, flags=re.MULTILINE)[0]


def is_removed(text: str) -> bool:
    """Whether this is the notice that a site leaves in a removed post's place."""
    return len(text) < 100 and bool(_REMOVED.fullmatch(text))


def _without_forum_quotes(text: str) -> str:
    """Remove BBCode's [quote]…[/quote], which may be nested."""
    first, *rest = _FORUM_QUOTE.split(text)
    kept, depth = [first], 0
    for closes, following in zip(rest[::2], rest[1::2], strict=True):
        depth = max(depth - 1, 0) if closes else depth + 1
        if not depth:
            kept.append(following)
    return " ".join(kept)


@lru_cache(maxsize=1000)
def _decoded(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" or entity[1:] in html.entities.html5 else entity
