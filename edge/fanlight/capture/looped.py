"""Plays a video or a folder of frames as if a camera were filming it, for trying things out."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from fanlight.capture.source import Frame, Source

GAP_SECONDS = 0.04  # between the last frame and the first


class Looped(Source):
    """A recording in real time, over and over."""

    live = True

    def __init__(self, open_recording: Callable[[], Source]) -> None:
        self._open, self._recording = open_recording, open_recording()

    def frames(self) -> Iterator[Frame]:
        indices = itertools.count()
        while True:
            start = time.monotonic() + GAP_SECONDS
            for frame in self._recording.frames():
                time.sleep(max(start + frame.time - time.monotonic(), 0))
                yield replace(frame, index=next(indices), time=start + frame.time)
            self._recording.close()
            self._recording = self._open()

    def close(self) -> None:
        self._recording.close()
