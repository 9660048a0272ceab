"""The status light: steady while all is well, blinking while something is wrong, dark when the door is not running."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fanlight.core.settings import LedSettings

if TYPE_CHECKING:
    from gpiozero import LED

BLINK_SECONDS = 0.5


def _claim(pin: int) -> "LED | None":
    """Take the LED's pin, or log why not. A light is no reason to leave the door unwatched."""
    from gpiozero import LED

    try:
        return LED(pin)
    except Exception as error:  # each pin library that gpiozero may pick has errors of its own
        logging.getLogger("fanlight").warning("The light stays dark. Cannot use GPIO %s for led.pin: %s", pin, error)
        return None


@contextmanager
def status_light(settings: LedSettings, is_well: Callable[[], bool]) -> Iterator[None]:
    """Drive the light while the block runs. `is_well` is called from another thread, twice a second."""
    if settings.pin is None or not (light := _claim(settings.pin)):
        yield
        return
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
