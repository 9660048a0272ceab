"""Tells systemd that the service is ready, and then that it still makes progress. See sd_notify(3)."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def _notify(address: str, message: bytes) -> None:
    # A lost message is no reason to stop the door: if they go on being lost, systemd restarts it.
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.settimeout(1)
        sender.sendto(message, "\0" + address[1:] if address.startswith("@") else address)


@contextmanager
def watchdog(is_alive: Callable[[], bool], goes_on: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Feed systemd's watchdog while the block runs.

    Does nothing outside systemd. `is_alive` is called from another thread.
    If the process `goes_on` afterwards, systemd is not told that it stops: it would be killed for being slow to.
    """
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        yield
        return
    interval, done = int(os.environ.get("WATCHDOG_USEC", 0)) / 2e6, threading.Event()

    def beat() -> None:
        pause = interval
        while not done.wait(pause):
            if is_alive():
                _notify(address, b"WATCHDOG=1")
                pause = interval
            else:
                pause = interval / 10  # the next whole interval would end just too late

    _notify(address, b"READY=1")
    if interval:
        threading.Thread(target=beat, name="watchdog", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        _notify(address, b"WATCHDOG=1" if goes_on() else b"STOPPING=1")
