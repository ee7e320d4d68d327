"""Encrypting stored credentials with the site's secret key, so that a copy of the database reveals none."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from muster.errors import MusterError


def cipher() -> Fernet:
    # Stored credentials depend on this salt, so it must never change.
    return Fernet(base64.urlsafe_b64encode(salted_hmac("muster.sealing", "", algorithm="sha256").digest()))


def seal(secret: str) -> str:
    return cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return cipher().decrypt(sealed).decode()
    except InvalidToken:
        raise MusterError("A stored credential was saved under another secret key. Enter it again.") from None
