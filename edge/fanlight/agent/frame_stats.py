"""Whether the camera is watching, and how fast the pipeline moves."""

import time
from collections import deque

from fanlight.agent.picture import DESCRIPTIONS, PictureCheck
from fanlight.capture.source import Source
from fanlight.core.checks import Check
from fanlight.core.clock import in_words

STUCK_SECONDS = 15  # without a frame, before the service counts as failed
RECENT_SECONDS = 5
SLOW_SECONDS = 0.5


class FrameStats:
    """Tells other threads how the camera and the pipeline are doing. The pipeline reports each frame to it."""

    def __init__(self) -> None:
        self.source: Source | None = None
        self.picture = PictureCheck()
        self.frames, self._last = 0, time.monotonic()
        # When a frame was done, and how long it took.
        self._beats = deque[tuple[float, float]](maxlen=120 * RECENT_SECONDS)

    def beat(self, started: float) -> None:
        """Note that the frame which was begun at `started`, by time.monotonic, is done."""
        self.frames, self._last = self.frames + 1, time.monotonic()
        self._beats.append((self._last, self._last - started))

    def _camera_error(self) -> str | None:
        return self.source.last_error if self.source else None

    def is_alive(self) -> bool:
        """Whether the watchdog should be fed. A camera that is being reopened is no reason for a restart."""
        return time.monotonic() - self._last < STUCK_SECONDS or self._camera_error() is not None

    def _no_frames(self, patience: float) -> str | None:
        if error := self._camera_error():
            return error
        if (silence := time.monotonic() - self._last) >= patience:
            return f"No frame has been looked at for {in_words(silence)}"
        return None if self.frames else "Waiting for the first frame"

    def stuck(self) -> str | None:
        """Why frames have stopped passing through the pipeline, if they have."""
        return self._no_frames(STUCK_SECONDS)

    def blind(self) -> str | None:
        """Why somebody who came through the door now would not be seen. None only while the camera is watching."""
        fault = self.picture.fault
        return self._no_frames(RECENT_SECONDS) or (fault and DESCRIPTIONS[fault])

    def rate_and_delay(self) -> tuple[float, float]:
        """Frames a second of late, and the longest that one took."""
        now = time.monotonic()
        recent = [beat for beat in self._beats.copy() if beat[0] > now - RECENT_SECONDS]
        if len(recent) < 2:
            return 0, max((took for _, took in recent), default=0)
        return (len(recent) - 1) / (max(recent[-1][0], now - 0.25) - recent[0][0]), max(took for _, took in recent)

    def checks(self, wanted: float) -> list[Check]:
        """The camera's lines of the health. `wanted` is the rate that frames should be looked at."""
        blind, (rate, delay) = self.blind(), self.rate_and_delay()
        is_slow = rate < 0.4 * wanted
        return [
            Check("Camera", not blind, f"{blind or 'Working'}."),
            Check(
                "Frames",
                not is_slow,
                f"{rate:.0f} a second{', which is few enough to miss people' if is_slow else ''}.",
            ),
            Check("Delay", delay < SLOW_SECONDS, f"At most {delay * 1000:.0f} ms for a frame.")
            if delay
            else Check("Delay", False, "Unknown, as no frames are being looked at."),
        ]
