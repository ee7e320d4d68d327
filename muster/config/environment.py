"""Reading settings from environment variables."""

import os
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ

IMPLICIT_TLS_PORT = 465
STARTTLS_PORTS = (25, 587)


class Environment(environ.Env):  # type: ignore[misc]
    def get_value(self, var: str, cast: Any = None, default: Any = None, parse_default: bool = False) -> Any:
        """Return the value literally. django-environ would read $NAME as a reference to another variable."""
        if var not in os.environ:
            return default
        try:
            return self.parse_value(os.environ[var], cast)
        except ValueError:
            raise SystemExit(f"{var} must be a number. It is “{os.environ[var]}”.") from None


def email_settings(url: str) -> dict[str, Any]:
    """Django's EMAIL_ settings. django-environ reads smtps:// as STARTTLS, which port 465 does not speak."""
    config: dict[str, Any] = environ.Env.email_url_config(url)
    scheme, port = urlsplit(url).scheme, config["EMAIL_PORT"]
    if port == IMPLICIT_TLS_PORT or (scheme == "smtps" and port not in STARTTLS_PORTS):
        config |= {"EMAIL_USE_SSL": True, "EMAIL_USE_TLS": False}
    return config


def with_certificate_checks(redis_url: str) -> str:
    """Add the options that verify a rediss:// server. Without them, Celery accepts any certificate."""
    parts = urlsplit(redis_url)
    if parts.scheme != "rediss":
        return redis_url
    options = dict(parse_qsl(parts.query))
    # Celery also takes CERT_REQUIRED and the like, but the cache's client does not.
    options["ssl_cert_reqs"] = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    options.setdefault("ssl_check_hostname", "false" if options["ssl_cert_reqs"] == "none" else "true")
    return parts._replace(query=urlencode(options, safe="/")).geturl()
