"""E-mail addresses: whether some text is one, and when two lead to the same person."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

LONGEST_ADDRESS = 254


def is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= LONGEST_ADDRESS


def mailbox(address: str) -> str:
    """Return the address without the case, +tag and Gmail's dots that lead to the same person."""
    name, at, domain = address.strip().casefold().partition("@")
    if not at:
        return name
    name, domain = name.partition("+")[0], domain.rstrip(".")
    if domain in ("gmail.com", "googlemail.com"):
        name, domain = name.replace(".", ""), "gmail.com"
    return f"{name}@{domain}"
