"""The one interface to cameras, streams and files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

STALL_SECONDS = 10  # a live source that gives nothing for this long has failed


@dataclass(frozen=True)
class Frame:
    index: int
    time: float  # on the source's own clock, which never runs backwards
    load: Callable[[], np.ndarray]  # most frames are never looked at, so pixels are converted on demand

    @classmethod
    def of(cls, index: int, time: float, image: np.ndarray) -> Self:
        return cls(index, time, lambda: image)


class Source(ABC):
    """Opens when it is made. Any failure, then or later, is a SourceError."""

    live: bool

    @abstractmethod
    def frames(self) -> Iterator[Frame]: ...

    def looks(self, per_second: float) -> Iterator[Frame]:
        """The frames, thinned to this rate."""
        interval, due = 1 / per_second, float("-inf")
        for frame in self.frames():
            if frame.time >= due - interval / 10:
                due = (due if frame.time < due + interval else frame.time) + interval
                yield frame

    def close(self) -> None:  # noqa: B027
        """Release the device, if there is one."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
