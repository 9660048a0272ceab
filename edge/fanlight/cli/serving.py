"""What the commands that run until they are stopped have in common."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from fanlight.cli.output import remark

if TYPE_CHECKING:
    from fanlight.sync.service import Service

DOOR_PORT, HUB_PORT = 8470, 8471


def page_options(command: Callable[..., None]) -> Callable[..., None]:
    host = click.option("--host", help="The address to serve on; beyond this machine, with TLS. [default: 127.0.0.1]")
    port = click.option(
        "--port", type=click.IntRange(0, 65535), help=f"[default: {DOOR_PORT} at a door, {HUB_PORT} at a hub]"
    )
    return host(port(command))


def stop_on_signal(
    stop: threading.Event, then: Callable[[], None] = lambda: None, signalled: threading.Event | None = None
) -> None:
    """Set `stop` on Ctrl-C or SIGTERM. `then` follows whatever sets `stop`; only a signal sets `signalled`."""
    events = [each for each in (signalled, stop) if each]

    def set_all() -> None:
        for event in events:
            event.set()

    def follow() -> None:
        stop.wait()
        then()

    for request in (signal.SIGINT, signal.SIGTERM):
        # On a new thread, since the signal may have come while this one held the event's lock.
        signal.signal(request, lambda *_: threading.Thread(target=set_all).start())
    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def page_of(service: "Service", usual_port: int) -> Iterator[str]:
    from fanlight_web.server import serve

    port = service.settings.page.port
    with serve(service, usual_port if port is None else port) as served:
        if served.first_link:
            remark(f"Nobody can sign in yet. This link to the page works once: {served.first_link}")
        else:
            remark(f"Status page: {served.url}")
        if served.fingerprint:
            remark(f"Its certificate has the SHA-256 fingerprint {served.fingerprint}")
        yield served.url
