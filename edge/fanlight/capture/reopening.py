"""Opens a camera again whenever it fails, for as long as it takes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from fanlight.capture.newest import POLL_SECONDS, Newest
from fanlight.capture.source import Differs, Frame, Source
from fanlight.core.errors import SourceError

FIRST_PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 30


class Reopening(Newest):
    """Keeps a camera going through its failures, and turns its frames upright.

    Only the first opening may raise. Frames are counted and timed on across each gap.
    """

    def __init__(self, open_camera: Callable[[], Source], rotation: int = 0) -> None:
        self._open, self._rotation = open_camera, rotation
        self._index, self._time, self._seen_at = -1, 0.0, time.monotonic()
        super().__init__(open_camera())

    def _read(self) -> None:
        pause, is_open = FIRST_PAUSE_SECONDS, True
        while not self.interrupted:
            began = time.monotonic()
            try:
                if not is_open:
                    self._source = self._open()
                with self._source:
                    self._offer(self._continued())
            except SourceError as error:
                self.last_error = str(error)
            is_open, self._heard_at = False, time.monotonic()
            if self._seen_at - began > MAX_PAUSE_SECONDS:  # a few frames between failures are no recovery
                pause = FIRST_PAUSE_SECONDS
            self._wait(pause)
            pause = min(2 * pause, MAX_PAUSE_SECONDS)

    def _continued(self) -> Iterator[Frame]:
        shift = None
        for frame in self._source.frames():
            now = time.monotonic()
            if shift is None:
                shift = self._time + (now - self._seen_at) - frame.time
            self._index, self._time, self._seen_at = self._index + 1, frame.time + shift, now
            yield replace(frame, index=self._index, time=self._time).turned(self._rotation)

    def rest(self, differs: Differs | None) -> None:
        turn = self._rotation
        super().rest(differs and (lambda first, second: differs(first.turned(turn), second.turned(turn))))

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.interrupted and time.monotonic() < until:
            time.sleep(min(seconds, POLL_SECONDS))
