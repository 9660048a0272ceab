"""Network addresses. Names and faces cross a network only under TLS."""

import ipaddress
import socket
from urllib.parse import urlsplit

from fanlight.core.settings import PageSettings


def as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := as_ip(host)) and address.is_loopback)


def is_safe_url(url: str) -> bool:
    """HTTPS, or HTTP to this machine itself."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or not url.isprintable() or " " in url:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))


def own_names(settings: PageSettings) -> list[str]:
    machine = socket.gethostname().lower()
    names = ["localhost", machine, f"{machine.partition('.')[0]}.local", settings.host, *settings.names]
    names += [urlsplit(settings.url).hostname or ""] if settings.url else []
    return list(dict.fromkeys(name.lower() for name in names))


def is_proxy(url: str, settings: PageSettings) -> bool:
    """Whether an address of the page is that of a reverse proxy, which shows a certificate of its own."""
    return bool(settings.proxies) and urlsplit(url).netloc.lower() == urlsplit(settings.url or "").netloc.lower()
