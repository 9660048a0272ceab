"""Opens the source that a user names. Each kind is imported only when it is asked for."""

import importlib.util
import re
from functools import partial
from pathlib import Path

from fanlight.capture.reopening import Reopening
from fanlight.capture.source import Source
from fanlight.core.errors import SourceError
from fanlight.core.settings import Settings


def open_source(name: str | None, settings: Settings) -> Source:
    """With no name: the Pi camera where picamera2 is installed, otherwise the first webcam."""
    reopening = partial(Reopening, rotation=settings.camera.rotation)
    if name is None:
        name = "picamera" if importlib.util.find_spec("picamera2") else "0"
    if name == "picamera":
        from fanlight.capture.pi_camera import PiCamera

        return reopening(partial(PiCamera, settings.camera))
    if re.fullmatch(r"[0-9]{1,2}|/dev/(video|v4l/).+", name):
        from fanlight.capture.webcam import Webcam

        return reopening(partial(Webcam, int(name) if name.isdigit() else name))
    if scheme := re.match(r"(\w+)://", name):
        if scheme[1] not in ("rtsp", "rtsps"):
            raise SourceError(f"Cannot open a {scheme[0]} source: a stream's address starts with rtsp:// or rtsps://")
        from fanlight.capture.video import Stream

        return reopening(partial(Stream, name))
    if name and Path(name).is_dir():
        from fanlight.capture.folder import FrameFolder

        return FrameFolder(Path(name), settings.folder_frame_rate)
    from fanlight.capture.video import VideoFile

    return VideoFile(Path(name))
