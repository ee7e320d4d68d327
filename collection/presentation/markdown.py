"""A requester's Markdown as HTML that is safe on a worker's page: it has no raw HTML and no images."""

from functools import lru_cache

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

LINK_SCHEMES = ("https://", "http://", "mailto:")


class SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(LINK_SCHEMES)


_PARSER = SafeMarkdown("commonmark", {"html": False, "breaks": True}).disable("image")


@lru_cache(maxsize=128)  # Every question of a campaign shows the same instructions.
def markdown_html(text: str) -> SafeString:
    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h2"  # The page's own heading is the question.
        for child in token.children or ():
            if child.type == "link_open":
                # A new tab keeps what the worker has typed, and the address of this page is their credential.
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return SafeString(_PARSER.renderer.render(tokens, _PARSER.options, {}))
