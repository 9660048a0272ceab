"""The calls to the operating system that the other modules share."""

import os
import socket
import subprocess
from pathlib import Path


class SealError(Exception):
    """A failure whose message is fit for the log."""


def run(*command: str | Path, given: str = "") -> str:
    """Run a program with `given` as its input, and return its output."""
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode:
        raise SealError(" ".join(done.stderr.split()) or f"{command[0]} failed with status {done.returncode}")
    return done.stdout


def sync() -> None:
    """Put all that has been written on the card. Unlike os.sync, it fails if the card does."""
    run("sync", "--file-system", "/")


def tell_systemd(*lines: str) -> None:
    """Report the service's state, such as READY=1."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.sendto("\n".join(lines).encode(), os.environ["NOTIFY_SOCKET"])


def say(words: str) -> None:
    """Put a line in the log and in `systemctl status`."""
    print(words, flush=True)
    tell_systemd(f"STATUS={words}")
