"""What a sealed door does from its boot until it has its key."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from fanlight_seal import folders, keys
from fanlight_seal.system import SealError, say

RETRY_SECONDS = 5
FLASH_SECONDS, DARK_SECONDS = 0.1, 1.9  # unlike the even blink of a running door's fault


@contextmanager
def flashing(pin: int | None) -> Iterator[None]:
    """Flash the status light, if there is one, and let go of its pin afterwards."""
    light = None
    if pin is not None:
        try:
            from gpiozero import LED

            light = LED(pin)
            light.blink(FLASH_SECONDS, DARK_SECONDS)
        except Exception as error:  # each pin library has errors of its own, and none may keep the door shut
            say(f"The light stays dark. Cannot use GPIO {pin}: {error}")
    try:
        yield
    finally:
        if light:
            light.close()


def try_keys(stick_file: str) -> list[str]:
    """Try each stick, and then the hub. Returns why those that were tried did not open the door."""
    reasons = []
    for content in keys.stick_files(stick_file):
        try:
            folders.unlock(keys.parse(content))
            return []
        except SealError as error:
            reasons.append(f"The {stick_file} on the stick does not open it: {error}.")
    if url := keys.bound_url():
        try:
            folders.unlock(keys.from_hub())
        except SealError:
            reasons.append(f"The hub at {url} is out of reach, or has no key for this door.")
    return reasons


def wait_for_key(stick_file: str, pin: int | None) -> None:
    """Returns once the folders are open, whoever opened them. Each new reason to wait is logged once."""
    said = None
    with flashing(pin):
        while not folders.is_open():
            reasons = try_keys(stick_file)
            if folders.is_open():
                break
            if reasons != said:
                advice = f"A USB stick with {stick_file} opens it."
                say(" ".join(["The door is sealed, and waits for its key.", *reasons, advice]))
                said = reasons
            time.sleep(RETRY_SECONDS)
