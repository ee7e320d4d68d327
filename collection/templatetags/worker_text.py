"""Filters for what workers read."""

from django import template

from collection.languages import money_text, number_text
from collection.markdown import markdown_html
from collection.wording import fate_text

register = template.Library()
register.filter("fate_text", fate_text)
register.filter("markdown", markdown_html)
register.filter("money", money_text)
register.filter("number", number_text)
