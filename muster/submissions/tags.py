"""Template tags that give each rendering of a form its own id."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

FIELD = "submission"

register = template.Library()


@register.simple_tag
def submission_id() -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, secrets.token_urlsafe(16))


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's tag with an id added, so that no form can be written without one."""
    return format_html("{}{}", CsrfTokenNode().render(context), submission_id())
