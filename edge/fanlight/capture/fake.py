"""A camera that films a function of time, for the demo and for tests."""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fanlight.capture.source import Frame, Source


class FakeCamera(Source):
    """Stands in for a camera. Live, it keeps to the clock; otherwise it goes as fast as it is read."""

    def __init__(
        self, scene: Callable[[float], np.ndarray], rate: float = 30, seconds: float | None = None, live: bool = True
    ) -> None:
        self._scene, self._rate, self._seconds, self.live = scene, rate, seconds, live

    def frames(self) -> Iterator[Frame]:
        start = time.monotonic()
        for index in itertools.count() if self._seconds is None else range(round(self._seconds * self._rate)):
            if self.interrupted:
                return
            moment = index / self._rate
            if self.live:
                time.sleep(max(start + moment - time.monotonic(), 0))
            yield Frame(index, moment, partial(self._scene, moment))
