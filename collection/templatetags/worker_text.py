"""Filters for what workers read."""

from django import template

from collection.languages import count_text, money_text
from collection.markdown import markdown_html
from collection.wording import fate_text

register = template.Library()
register.filter("fate_text", fate_text)
register.filter("markdown", markdown_html)
register.filter("money", money_text)
register.filter("number", count_text)
