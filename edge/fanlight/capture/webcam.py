"""A USB or built-in camera."""

import itertools
import sys
import time
from collections.abc import Iterator

import cv2

from fanlight.capture.source import Frame, Source
from fanlight.core.errors import SourceError

WANTED_SIZE = 1280, 720  # the driver gives the nearest that it has


class Webcam(Source):
    live = True

    def __init__(self, device: int | str) -> None:
        self._name = f"webcam {device}"
        cv2.setLogLevel(0)  # OpenCV would print its own complaints beside ours
        self._camera = cv2.VideoCapture(device, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
        if not self._camera.isOpened():
            raise SourceError(f"No camera: {self._name} is not connected, is in use, or is closed to this user")
        # Uncompressed, USB 2 carries only a few frames a second of this size.
        self._camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        self._camera.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0])
        self._camera.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])

    def frames(self) -> Iterator[Frame]:
        for index in itertools.count():
            delivered, image = self._camera.read()
            if not delivered:
                raise SourceError(f"The camera has stopped: {self._name} gives no frames")
            yield Frame.of(index, time.monotonic(), image)

    def close(self) -> None:
        self._camera.release()
