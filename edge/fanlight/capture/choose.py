"""Opens the source that a user names. Each kind is imported only when it is asked for."""

import importlib.util
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fanlight.capture.reopening import Reopening
from fanlight.capture.source import Source
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings, Settings


def open_source(name: str | None, settings: Settings, loop: bool = False) -> Source:
    """Open the named source; with no name, the Pi camera or else the first webcam.

    With `loop`, a recording acts as a camera.
    """
    opener = _camera(name, settings.camera)
    if not opener:
        from fanlight.capture.looped import Looped

        recording = partial(_recording, name or "", settings)
        if not loop:
            return recording()
        opener = partial(Looped, recording)
    return Reopening(opener, settings.camera.rotation)


def _camera(name: str | None, settings: CameraSettings) -> Callable[[], Source] | None:
    """What opens this camera, or None if the name is not a camera's."""
    if name is None:
        return partial(_any_camera, settings)
    if name == "picamera":
        from fanlight.capture.pi_camera import PiCamera

        return partial(PiCamera, settings)
    if re.fullmatch(r"[0-9]{1,2}|/dev/(video|v4l/).+", name):
        from fanlight.capture.webcam import Webcam

        return partial(Webcam, int(name) if name.isdigit() else name, settings)
    # A mistyped address must not be taken for a file, whose name would be printed with the password in it.
    if re.search(r":/|:.*@|[&?].*=", name) and not os.path.lexists(name):
        from fanlight.capture.stream import Stream

        return partial(Stream, name, settings)
    return None


def _any_camera(settings: CameraSettings) -> Source:
    from fanlight.capture.pi_camera import NoPiCameraError, PiCamera
    from fanlight.capture.webcam import Webcam, first_webcam

    if not importlib.util.find_spec("picamera2"):
        return Webcam(0, settings)
    try:
        return PiCamera(settings)
    except NoPiCameraError as error:
        try:
            return Webcam(first_webcam(), settings)
        except SourceError as second:
            raise SourceError(
                f"{second}; and there is no Pi camera: if you have one, check its ribbon cable"
            ) from error


def _recording(name: str, settings: Settings) -> Source:
    if name and Path(name).is_dir():
        from fanlight.capture.folder import FrameFolder

        return FrameFolder(Path(name), settings)
    from fanlight.capture.video import VideoFile

    return VideoFile(Path(name), settings.camera)
