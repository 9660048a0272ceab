"""The status light: steady while all is well, blinking while something is wrong, dark when the door is not running."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fanlight.core.errors import SettingsError
from fanlight.core.sections.device import LedSettings

BLINK_SECONDS = 0.5


@contextmanager
def status_light(settings: LedSettings, is_well: Callable[[], bool]) -> Iterator[None]:
    """`is_well` is called from another thread, twice a second."""
    if settings.pin is None:
        yield
        return
    from gpiozero import LED

    try:
        light = LED(settings.pin)
    except Exception as error:  # each pin library that gpiozero may pick has errors of its own
        raise SettingsError(f"Cannot use GPIO {settings.pin} for led.pin: {error}") from error
    done = threading.Event()

    def show() -> None:
        while not done.is_set():
            light.value = is_well() or not light.value
            done.wait(BLINK_SECONDS)

    thread = threading.Thread(target=show, name="light", daemon=True)
    with light:
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            light.off()
