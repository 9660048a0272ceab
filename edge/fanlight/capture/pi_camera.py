"""The Raspberry Pi camera, through picamera2."""

import itertools
import time
from collections.abc import Iterator

from fanlight.capture.source import STALL_SECONDS, Frame, Source
from fanlight.core.errors import SourceError

SIZE = 1280, 960


class PiCamera(Source):
    live = True

    def __init__(self) -> None:
        try:
            from picamera2 import Picamera2
        except (ImportError, ValueError) as error:  # ValueError: it was built for another NumPy
            raise SourceError(
                f"Cannot load picamera2 ({error}): install python3-picamera2 with apt, and keep the system's NumPy"
            ) from error
        try:
            self._camera = Picamera2()
        except IndexError as error:
            raise SourceError("No camera: the Pi reports none; check the ribbon cable") from error
        except RuntimeError as error:
            raise SourceError(f"Cannot open the Pi camera; another program may be using it ({error})") from error
        try:
            # picamera2 names formats backwards: RGB888 is B, G, R in memory.
            self._camera.configure(self._camera.create_video_configuration(main={"size": SIZE, "format": "RGB888"}))
            self._camera.start()
        except RuntimeError as error:
            self.close()
            raise SourceError(f"Cannot start the Pi camera: {error}") from error

    def frames(self) -> Iterator[Frame]:
        for index in itertools.count():
            try:
                with self._camera.captured_request(wait=STALL_SECONDS) as request:
                    image = request.make_array("main")
            except TimeoutError as error:
                self._camera.cancel_all_and_flush()  # or closing would wait for the lost frame
                raise SourceError(f"The Pi camera has stalled: no frame in {STALL_SECONDS} seconds") from error
            yield Frame.of(index, time.monotonic(), image)

    def close(self) -> None:
        self._camera.close()
