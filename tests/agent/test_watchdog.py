import os
import socket
import threading

import pytest

from fanlight.agent.watchdog import watchdog
from support import eventually


@pytest.fixture(params=["path", "abstract"])
def systemd(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # a socket's path has to be short
    address = "notify" if request.param == "path" else f"@fanlight-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    monkeypatch.setenv("WATCHDOG_USEC", "40000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address.replace("@", "\0"))
        listener.settimeout(30)
        yield listener


def test_it_beats_only_while_there_is_progress(systemd):
    alive, asked = threading.Event(), []
    with watchdog(lambda: asked.append(1) or alive.is_set()):
        eventually(lambda: len(asked) > 3)
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"STOPPING=1"]
    with watchdog(alive.is_set):
        assert systemd.recv(99) == b"READY=1"
        alive.set()
        assert [systemd.recv(99), systemd.recv(99)] == [b"WATCHDOG=1"] * 2


def test_with_no_watchdog_it_only_says_ready_and_stopping(systemd, monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC")
    with pytest.raises(KeyError), watchdog(lambda: True):
        raise KeyError
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"STOPPING=1"]


def test_a_door_that_will_start_again_does_not_say_that_it_stops(systemd, monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC")
    with watchdog(lambda: True, goes_on=lambda: True):
        pass
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]


def test_outside_systemd_it_does_nothing(monkeypatch):
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    monkeypatch.setenv("WATCHDOG_USEC", "40000")
    before = set(threading.enumerate())
    with watchdog(lambda: True):
        assert set(threading.enumerate()) <= before
