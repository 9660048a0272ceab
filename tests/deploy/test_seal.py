"""The parts of sealing that need no root. tests/slow/check_sealing.py runs the whole on real file systems."""

import socket

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from fanlight_seal import keys, traces, waiting
from fanlight_seal.system import SealError
from support import eventually

KEY = "0123456789abcdef" * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", [KEY, f"{KEY}\n", f" {KEY.upper()}\r\n\r\n"])
def test_a_key_is_read_however_an_editor_saved_it(text, encoding):
    assert keys.parse(text.encode(encoding)) == KEY


@pytest.mark.parametrize("text", ["", KEY[:-1], KEY * 2, f"$ANSIBLE_VAULT;1.1;AES256\n{KEY}"])
def test_a_file_that_is_no_key_is_refused_without_quoting_it(text):
    with pytest.raises(SealError, match=r"^A key is 32 hexadecimal digits, and nothing else$"):
        keys.parse(text.encode())


def test_overwriting_keeps_the_length_and_leaves_only_zeros(tmp_path):
    (path := tmp_path / "old").write_bytes(b"x" * (length := traces.CHUNK_BYTES + 5))
    with path.open("r+b") as file:
        traces.overwrite(file)
    assert path.read_bytes() == bytes(length)


@pytest.fixture
def pins(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    return factory


def test_the_light_flashes_while_the_door_waits_and_its_pin_is_then_free(pins):
    pin = pins.pin(17)
    with waiting.flashing(17):
        eventually(lambda: [each.state for each in pin.states[:3]] == [False, True, False])
    assert (pin.state, pin.function) == (False, "input")


def test_a_light_that_cannot_be_used_does_not_keep_the_door_shut(pins, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        with waiting.flashing(99):
            assert systemd.recv(1000).startswith(b"STATUS=The light stays dark. Cannot use GPIO 99")
