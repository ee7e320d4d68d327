"""Where the site is, and where a request comes from."""

import ipaddress
import re
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def site_url(path: str) -> str:
    """Return an absolute link. It never comes from the Host header, which a sender can forge."""
    return f"{settings.MUSTER_URL}{path}"


def site_is_local() -> bool:
    """Whether the site's links work on this machine alone."""
    host = urlsplit(settings.MUSTER_URL).hostname or "localhost"
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def client_address(request: HttpRequest) -> str:
    """Return the sender's IP address, trusting only what the operator's own proxies added to the header."""
    forwarded = [hop.strip() for hop in request.headers.get("X-Forwarded-For", "").split(",") if hop.strip()]
    hops: list[str] = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    sender = hops[max(len(hops) - 1 - settings.MUSTER_PROXIES, 0)]
    # Some proxies add the port, which is new with each connection.
    with_port = re.fullmatch(r"([\d.]+):\d+|\[(.+)\](?::\d+)?", sender)
    return (with_port[1] or with_port[2]) if with_port else sender
