"""Serves the page from the service's own process."""

import logging
import os
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from fanlight.agent.agent import Agent
from fanlight.core.addresses import as_ip, is_loopback
from fanlight.core.errors import FanlightError, SettingsError, StoreError
from fanlight.store import state
from fanlight.sync.service import Service
from fanlight_web.app import create_app
from fanlight_web.live import MAX_VIEWERS

MAX_REPORTED_URL = 300  # as `wire.SentReport` takes it
THREADS = MAX_VIEWERS + 16
IDLE_CONNECTIONS = 500  # so that a hub's doors need not shake hands again for each call


class Served(NamedTuple):
    """Where a page is being served, with its first sign-in link and its certificate's fingerprint."""

    url: str
    first_link: str | None
    fingerprint: str | None


class _Tls(BuiltinSSLAdapter):
    """A TLS adapter that one silent client cannot hold up."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """Wrap a new connection, and leave its handshake to a worker and not to the accepting thread."""
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class _Server(Server):
    """The web server, with its messages sent to Fanlight's log."""

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Log a message. Clients that hang up are no news."""
        logging.getLogger("fanlight").log(level if level > logging.WARNING else logging.DEBUG, msg, exc_info=traceback)


def _check_free(host: str, port: int) -> None:
    """Say so if the port cannot be used. cheroot would bury the cause in a message of its own."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except (socket.gaierror, UnicodeError) as error:
        raise FanlightError(f"Cannot serve the page on {host}: there is no such address") from error
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise FanlightError(f"Cannot serve the page on {host}, port {port}: {cause}; see --host and --port") from error


@contextmanager
def serve(service: Service, port: int) -> Iterator[Served]:
    settings, mark = service.settings.page, None
    _check_free(settings.host, port)
    app: Any = create_app(service)
    server = _Server((settings.host, port), app, THREADS, "Fanlight", request_queue_size=256, shutdown_timeout=1)
    server.keep_alive_conn_limit, server.max_request_header_size = IDLE_CONNECTIONS, 64_000
    if settings.tls or settings.certificate or settings.key or not is_loopback(settings.host):
        from fanlight.core.certificates import fingerprint  # slow to import
        from fanlight.store.certificates import own_certificate

        with service.open() as store:
            certificate, key = own_certificate(store, settings)
        mark = fingerprint(certificate)
        try:
            server.ssl_adapter = _Tls(str(certificate), str(key))
        except OSError as error:
            raise SettingsError(f"Cannot use the key {key}: it is unreadable, or not the certificate's") from error
    server.prepare()
    thread = threading.Thread(target=server.serve, name="web")
    thread.start()
    try:
        url = f"{'https' if mark else 'http'}://{_as_called(service)}:{server.bind_addr[1]}/"
        url = f"{settings.url.rstrip('/')}/" if settings.url else url
        _tell_hub(service, url)
        token = app.extensions["first_link"]
        yield Served(url, token and f"{url}first/{token}", mark)
    finally:
        service.stop.set()  # which ends the live views
        server.stop()
        thread.join()
        _tell_hub(service, None)


def _tell_hub(service: Service, url: str | None) -> None:
    """Store the page's address for a door's next report. A full disk is no reason not to serve the page."""
    if isinstance(service, Agent):
        with suppress(StoreError), service.open() as store:
            state.PAGE_URL.set(store, url if url and len(url) <= MAX_REPORTED_URL else None)


def _as_called(service: Service) -> str:
    settings = service.settings.page
    if (address := as_ip(settings.host)) and address.is_unspecified:
        return settings.names[0] if settings.names else socket.gethostname().lower()
    return f"[{settings.host}]" if ":" in settings.host else settings.host
