"""Filters for what workers read."""

from django import template

from collection.presentation.formatting import count_text, money_text
from collection.presentation.markdown import markdown_html
from collection.presentation.status_texts import fate_text

register = template.Library()
register.filter("fate_text", fate_text)
register.filter("markdown", markdown_html)
register.filter("money", money_text)
register.filter("number", count_text)
