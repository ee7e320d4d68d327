"""Filters for what workers read."""

from django import template

from collection.languages import money_text, number_text

register = template.Library()
register.filter("money", money_text)
register.filter("number", number_text)
