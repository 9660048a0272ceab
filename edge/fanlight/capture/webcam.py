"""A USB or built-in camera."""

import itertools
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from fanlight.capture.source import Frame, Source, reshaped
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings

WANTED_SIZE = 1280, 720  # the driver gives the nearest that it has
LASTING_NAMES = Path("/dev/v4l/by-id")


def first_webcam() -> int | str:
    """The first webcam, by its lasting name if it has one.

    On a Pi a number may belong to a codec, or change with the socket.
    """
    return min(map(str, LASTING_NAMES.glob("*-video-index0")), default=0)


class Webcam(Source):
    """Films with a webcam, given by its number or its device file, through OpenCV."""

    live = True

    def __init__(self, device: int | str, settings: CameraSettings) -> None:
        self._name, self._aspect_ratio = f"webcam {device}", settings.aspect_ratio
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
            yield Frame(index, time.monotonic(), partial(reshaped, image, self._aspect_ratio))

    def close(self) -> None:
        self._camera.release()
