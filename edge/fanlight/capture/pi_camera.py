"""The Raspberry Pi camera, through picamera2."""

import itertools
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from fanlight.capture.exposure import Exposure
from fanlight.capture.sensor import full_view_mode, max_gain
from fanlight.capture.source import STALL_SECONDS, Frame, Source
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings

BUFFERS = 6
HELD_BUFFERS = 3  # the camera needs the rest to film into


class NoPiCameraError(SourceError):
    """No Pi camera is connected, though there may be a webcam."""


class _MainPicture:
    """Loads a frame's large picture, which stays in the camera's buffer until somebody wants it."""

    def __init__(self, request: Any) -> None:
        self._request, self._lock = request, threading.Lock()
        self._image: np.ndarray | None = None

    def __call__(self) -> np.ndarray:
        with self._lock:
            if self._image is None:
                self._image = self._request.make_array("main")
            return self._image


class PiCamera(Source):
    """Films the sensor's full view as a large colour picture and a small grey one, and steers the exposure."""

    live = True

    def __init__(self, settings: CameraSettings) -> None:
        self._held: deque[tuple[Any, weakref.ref[_MainPicture]]] = deque()
        self._camera = _open(settings.tuning)
        try:
            self._camera.configure(self._configuration(settings))
            self._exposure = Exposure(settings, max_gain(self._camera, settings.tuning))
            self._small_size = self._camera.camera_configuration()["lores"]["size"]
            self._camera.start()
        except (RuntimeError, OSError) as error:  # OSError: no memory for the buffers
            self.close()
            raise SourceError(f"Cannot start the Pi camera: {error}") from error

    def _configuration(self, settings: CameraSettings) -> dict[str, Any]:
        from libcamera import ColorSpace, controls

        wanted: dict[str, Any] = {"FrameDurationLimits": (round(1e6 / settings.frame_rate),) * 2}
        if "AfMode" in self._camera.camera_controls:  # autofocus would hunt each time that somebody walks in
            wanted |= {"AfMode": controls.AfModeEnum.Manual, "LensPosition": 1 / settings.focus_metres}
        mode = full_view_mode(self._camera, settings)
        width, height = mode.picture_size(settings)
        return self._camera.create_video_configuration(
            sensor={"output_size": mode.size, "bit_depth": mode.bit_depth},
            main={"size": (width, height), "format": "RGB888"},  # picamera2 names formats backwards: this is B, G, R
            lores={"size": (width // 4, height // 4), "format": "YUV420"},  # before the Pi 5, it has to be YUV
            colour_space=ColorSpace.Sycc(),  # grey from 0 to 255, where video's runs from 16 to 235
            buffer_count=BUFFERS,
            controls=wanted,
        )

    def frames(self) -> Iterator[Frame]:
        width, height = self._small_size
        for index in itertools.count():
            try:
                request = self._camera.capture_request(wait=STALL_SECONDS)
                now, main = time.monotonic(), _MainPicture(request)
                self._held.append((request, weakref.ref(main)))
                self._give_back(keep=HELD_BUFFERS)
                small = request.make_array("lores")[:height, :width]  # less the colour planes and each row's padding
                if changes := self._exposure.controls(request.get_metadata(), now):
                    self._camera.set_controls(changes)
            except TimeoutError as error:
                self._camera.cancel_all_and_flush()  # or closing would wait for the lost frame
                raise SourceError(f"The Pi camera has stalled: no frame in {STALL_SECONDS} seconds") from error
            except (RuntimeError, OSError) as error:
                raise SourceError(f"The Pi camera has failed: {error}") from error
            yield Frame(index, now, main, np.ascontiguousarray(small))

    def _give_back(self, keep: int) -> None:
        """Return all but the newest `keep` buffers to the camera."""
        while len(self._held) > keep:
            request, reference = self._held.popleft()
            if main := reference():
                main()  # its frame is still in use, and the buffer is about to be filmed over
            request.release()

    def meter(self, brightness: float) -> None:
        self._exposure.meter(brightness)

    def close(self) -> None:
        try:
            try:
                self._give_back(keep=0)
            finally:
                self._camera.close()
        except (RuntimeError, OSError) as error:
            raise SourceError(f"The Pi camera has failed: {error}") from error


def _open(tuning_file: str | None) -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: it was built for another NumPy
        raise SourceError(
            f"Cannot load picamera2 ({error}): install python3-picamera2 with apt, and keep the system's NumPy"
        ) from error
    try:
        tuning = Picamera2.load_tuning_file(tuning_file) if tuning_file else None
    except (RuntimeError, OSError, ValueError) as error:
        raise SourceError(f"Cannot load the camera.tuning file {tuning_file}: {error}") from error
    try:
        # Nothing may list the cameras before this: libcamera reads the tuning only when it starts.
        camera = Picamera2(tuning=tuning)
    except IndexError as error:
        raise NoPiCameraError("No camera: the Pi reports none; check the ribbon cable") from error
    except RuntimeError as error:
        cause = error.__cause__ or error
        raise SourceError(f"Cannot open the Pi camera; another program may be using it ({cause})") from error
    if "ColorFilterArrangement" not in camera.camera_properties:  # libcamera opens webcams too, with one stream
        camera.close()
        raise NoPiCameraError("The Pi has only a USB camera: leave out the source, or give the webcam's number")
    return camera
