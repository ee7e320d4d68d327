"""The languages that a campaign can have. A migration refers to this module by name."""

from django.conf import settings


def language_choices() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)
