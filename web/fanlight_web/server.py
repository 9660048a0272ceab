"""Serves the page from the agent's own process."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cheroot.wsgi import Server

from fanlight.agent.agent import Agent
from fanlight.core.errors import FanlightError
from fanlight_web.door import create_app

HOST = "127.0.0.1"


@contextmanager
def serve(agent: Agent, port: int) -> Iterator[str]:
    """Yields the page's address."""
    try:
        socket.create_server((HOST, port)).close()  # cheroot would bury the cause in a message of its own
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise FanlightError(
            f"Cannot serve the status page on port {port}: {cause}; choose another with --port"
        ) from error
    server = Server((HOST, port), create_app(agent), numthreads=4, shutdown_timeout=1)
    server.prepare()
    thread = threading.Thread(target=server.serve, name="web")
    thread.start()
    try:
        yield f"http://{HOST}:{server.bind_addr[1]}/"
    finally:
        server.stop()
        thread.join()
