import sys
import threading

import pytest
from gpiozero import LED, Device
from gpiozero.pins.mock import MockFactory

from fanlight.agent import led
from fanlight.core.settings import LedSettings
from support import eventually


@pytest.fixture
def pin(monkeypatch):
    monkeypatch.setattr(led, "BLINK_SECONDS", 0.01)
    with MockFactory() as factory:
        monkeypatch.setattr(Device, "pin_factory", factory)
        yield factory.pin(17)


def test_the_light_is_steady_then_blinks_then_goes_out(pin):
    last_error, asked = threading.Event(), []
    with led.status_light(LedSettings(pin=17), lambda: asked.append(1) or not last_error.is_set()):
        eventually(lambda: len(asked) > 5)
        assert [change.state for change in pin.states] == [False, True]
        last_error.set()
        eventually(lambda: len(pin.states) > 6)
    assert not pin.state


def test_a_pin_in_use_is_logged_and_stops_nothing(pin, caplog):
    with LED(17), led.status_light(LedSettings(pin=17), lambda: True):
        assert "GPIO 17 for led.pin" in caplog.text


def test_with_no_pin_gpiozero_is_not_needed(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    asked = []
    with led.status_light(LedSettings(), lambda: asked.append(1)):
        pass
    assert not asked
