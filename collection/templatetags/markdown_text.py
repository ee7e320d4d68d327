"""Filters that keep users' text from being read as Markdown or HTML in a Markdown file."""

import re
import textwrap

from django import template

register = template.Library()
LINE_LENGTH = 100


@register.filter
def literal(text: object) -> str:
    """Text for use within a line. It must not begin one."""
    return re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", " ".join(str(text).split()))


@register.filter
def indented(text: str) -> str:
    """Text as a block of its own, in which Markdown formats nothing."""
    lines = [
        line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, LINE_LENGTH) or [""]
    ]
    return "\n".join(f"    {line}".rstrip() for line in lines)
