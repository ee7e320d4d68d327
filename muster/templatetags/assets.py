from functools import cache

from django import template
from django.templatetags import static as django_static

register = template.Library()


@register.simple_tag
@cache
def static(path: str) -> str:
    """Django's tag, with each address worked out once instead of on every page."""
    return django_static.static(path)
