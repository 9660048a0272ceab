"""Serving behind a reverse proxy. Forwarded headers count only when they come from one of `page.proxies`."""

import ipaddress
import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import BadRequest
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.wrappers import Request

from fanlight.core.addresses import as_ip, is_safe_url

PREFIX = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)
NOT_HTTPS = "The proxy must serve this page over HTTPS, and say so in X-Forwarded-Proto."


class BehindProxy:
    """Gives a request the client's address, scheme, host and path, as a trusted proxy reports them."""

    def __init__(self, app: WSGIApplication, proxies: Iterable[str]) -> None:
        self._app, self._networks = app, [ipaddress.ip_network(proxy) for proxy in proxies]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._trusts(environ.get("REMOTE_ADDR", "")):
            return self._app(environ, start_response)
        # Each proxy adds whoever called it. Left of the first who is no proxy of ours, the client wrote what it liked.
        callers = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[::-1]
        hops = next((hop for hop, caller in enumerate(callers, 1) if not self._trusts(caller.strip())), len(callers))
        fixed = ProxyFix(self._checked, x_for=hops, x_proto=1, x_host=1, x_port=1, x_prefix=1)
        return fixed(environ, start_response)

    def _trusts(self, address: str) -> bool:
        found = as_ip(address.removeprefix("::ffff:"))  # which is how a socket on :: shows an IPv4 caller
        return found is not None and any(found in network for network in self._networks)

    def _checked(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["SCRIPT_NAME"] = environ.get("SCRIPT_NAME", "").rstrip("/")
        if not PREFIX.fullmatch(environ["SCRIPT_NAME"]):
            return BadRequest("X-Forwarded-Prefix must be a path, such as /fanlight.")(environ, start_response)
        if not is_safe_url(Request(environ, populate_request=False).host_url):
            return BadRequest(NOT_HTTPS)(environ, start_response)
        return self._app(environ, start_response)
