"""The one interface to cameras, streams and files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

STALL_SECONDS = 10  # a live source that gives nothing for this long has failed


@dataclass(frozen=True)
class Frame:
    """One moment of a source. `load()` stays valid for as long as the frame is kept.

    `small` is the same view in full-range grey (2-D, uint8), upright, at about a quarter of the width and height:
    320 x 240 for 1280 x 960, which is finer than the harvester's cells. Only the Pi camera has one, made by its image
    processor. It is for telling whether anything moves without calling `load()`; skin and faces need colour.
    """

    index: int
    time: float  # on the source's own clock, which never runs backwards
    load: Callable[[], np.ndarray]  # most frames are never looked at, so pixels are converted on demand
    small: np.ndarray | None = None
    is_predicted: bool = False  # its codec builds frames from earlier ones, so a still scene may repeat exactly
    is_repeat: bool = False  # it stands in for a frame of an empty scene that was not decoded
    is_backlog: bool = False  # it was held back and comes in a burst, which must not be dropped for lateness

    @classmethod
    def of(cls, index: int, time: float, image: np.ndarray) -> Self:
        return cls(index, time, lambda: image)

    def turned(self, degrees: int) -> Self:
        """The frame turned clockwise, by a multiple of 90 degrees."""
        if not degrees:
            return self
        turn = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}[degrees]
        small = None if self.small is None else cv2.rotate(self.small, turn)
        return replace(self, load=lambda: cv2.rotate(self.load(), turn), small=small)


Differs = Callable[[Frame, Frame], bool]  # whether something has changed from one frame to the other


def reshaped(image: np.ndarray, aspect_ratio: Sequence[float] | None) -> np.ndarray:
    """The picture with its width and height in this proportion. A side is stretched, so that no detail is lost."""
    if not aspect_ratio:
        return image
    (height, width), shape = image.shape[:2], aspect_ratio[0] / aspect_ratio[1]
    size = max(width, round(height * shape)), max(height, round(width / shape))
    return image if size == (width, height) else cv2.resize(image, size)


class Source(ABC):
    """Gives the frames of a camera, a stream or a recording.

    It opens when it is made. A failure that it cannot mend, then or later, is a SourceError.
    """

    live: bool  # whether frames come in real time, and are dropped when the reader is late
    last_error: str | None = None  # why a live source gives no frames just now, fit to show to anyone
    interrupted = False

    @abstractmethod
    def frames(self) -> Iterator[Frame]:
        """The frames in order, until the source ends or is interrupted."""

    def looks(self, per_second: float) -> Iterator[Frame]:
        """The frames, thinned to this rate."""
        interval, due = 1 / per_second, float("-inf")
        for frame in self.frames():
            if frame.time >= due - interval / 10:
                due = (due if frame.time < due + interval else frame.time) + interval
                yield frame

    def meter(self, brightness: float) -> None:  # noqa: B027
        """Hear the mean grey level of a face, 0 to 255. A camera that can, steers its exposure by it."""

    def rest(self, differs: Differs | None) -> None:  # noqa: B027
        """Hear that the scene is empty, or with None that it is not.

        Meanwhile a source may come late, and may skip what lies between two frames that do not differ.
        """

    def interrupt(self) -> None:
        """Make `frames` end. It takes no lock, so a signal handler may call it."""
        self.interrupted = True

    def close(self) -> None:  # noqa: B027
        """Release the device, if there is one."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
