"""Decodes video through PyAV: it reports damage as errors, where OpenCV hides it or aborts."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from fanlight.capture.decoders import Decoder, Picture
from fanlight.capture.source import STALL_SECONDS, Frame, Source, reshaped
from fanlight.core.errors import SourceError, reason
from fanlight.core.settings import CameraSettings, Settings, is_a_shape

USUAL_RATE = 25
MAX_GAP_SECONDS = 60  # a longer jump in the timestamps is a splice, not time passing
KEY_FRAME_SECONDS = 30  # a stream shows nothing until its next key frame, which may be this far off
# PyAV 18, the last for Python 3.11, must be told to put up with tags that are not UTF-8. 19 has no such option.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class Decoded(Source):
    """The base of video files and streams: it decodes packets into upright frames with square pixels."""

    def __init__(
        self,
        name: str,
        url: str,
        settings: CameraSettings,
        options: dict[str, str] | None = None,
        demuxer: str | None = None,
        timeout: float | None = None,
    ) -> None:
        self._name, self._aspect_ratio = name, settings.aspect_ratio
        try:
            self._container = av.open(url, format=demuxer, options=options, timeout=timeout, **ANY_TAGS)
        except av.FFmpegError as error:
            raise SourceError(f"Cannot open {name}: {self._why_not_open(error)}") from None  # it holds the password
        videos = self._container.streams.video
        if not videos or not videos[0].codec_context or self._container.format.name == "tty":  # tty plays text
            self.close()
            raise SourceError(f"Cannot open {name}: it holds no video")
        self._video, codec = videos[0], videos[0].codec_context
        self._decoder, self._is_predicted = Decoder(codec), not codec.codec.intra_only
        self._interval = 1 / float(self._video.guessed_rate or USUAL_RATE)
        self._reformatter, self._converting = VideoReformatter(), threading.Lock()
        self._read_until = 0.0
        self._first_size, self._first_aspect = (codec.width, codec.height), self._video.sample_aspect_ratio

    def _why_not_open(self, error: av.FFmpegError) -> str:
        return _cause(error)

    def close(self) -> None:
        self._container.close()

    def _frames(self) -> Iterator[Frame]:
        time, stamp = -self._interval, None
        for index, picture in enumerate(self._pictures()):
            gap = 0 if stamp is None or picture.stamp is None else picture.stamp - stamp
            time, stamp = time + (gap if 0 < gap < MAX_GAP_SECONDS else self._interval), picture.stamp
            yield self._frame(picture, index, time)

    def _frame(self, picture: Picture, index: int = 0, time: float = 0) -> Frame:
        load = partial(self._upright, picture)
        return Frame(index, time, load, None, self._is_predicted, picture.is_repeat, picture.is_backlog)

    def _pictures(self) -> Iterator[Picture]:
        """Every picture that can be decoded."""
        shown_at = monotonic()
        try:
            for packet in self._container.demux():
                if self.live and monotonic() - shown_at > KEY_FRAME_SECONDS:
                    raise SourceError(f"Cannot go on reading {self._name}: it sends data, but no pictures")
                if (stamp := packet.pts or packet.dts) and packet.time_base:
                    self._read_until = max(self._read_until, (stamp + (packet.duration or 0)) * float(packet.time_base))
                if packet.stream is self._video:
                    for picture in self._decoder.feed(packet):
                        yield picture
                        shown_at = monotonic()
        except av.FFmpegError as error:
            yield from self._decoder.flush()
            raise SourceError(f"Cannot go on reading {self._name}: {_cause(error)}") from None

    def _upright(self, picture: Picture) -> np.ndarray:
        pixels = picture.pixels
        with self._converting:
            image: np.ndarray = self._reformatter.reformat(pixels, format="bgr24", threads=1).to_ndarray()
        # The container's word counts for more than the codec's, but it is only about the first size.
        pixel = self._first_aspect if (pixels.width, pixels.height) == self._first_size else picture.pixel_aspect
        if not self._aspect_ratio and pixel and is_a_shape((float(pixel), 1)):
            image = reshaped(image, (pixels.width * float(pixel), pixels.height))
        if turns := round(pixels.rotation / 90):
            image = np.ascontiguousarray(np.rot90(image, turns))
        return reshaped(image, self._aspect_ratio)


def _cause(error: av.FFmpegError) -> str:
    if isinstance(error, av.InvalidDataError | av.EOFError):
        return "it is damaged, or not a video"
    if isinstance(error, av.ExitError):
        return f"no answer in {STALL_SECONDS} seconds"
    return reason(error)


class VideoFile(Decoded):
    """Reads every frame of a video file. Of a damaged one it gives what there is, and then fails."""

    live = False

    def __init__(self, path: Path, settings: CameraSettings = Settings.camera) -> None:
        if path.is_file() and not path.stat().st_size:
            raise SourceError(f"Cannot open the video {path}: the file is empty")
        super().__init__(f"the video {path}", f"file:{path}", settings)

    def frames(self) -> Iterator[Frame]:
        count = 0
        for frame in self._frames():
            if self.interrupted:
                return
            count += 1
            yield frame
        promised = ((self._container.duration or 0) + min(self._container.start_time or 0, 0)) / av.time_base
        if self._decoder.faults or not count or 0 < self._read_until < promised - 1:
            raise SourceError(f"Cannot read all of {self._name}: it is damaged or cut short ({count} frames were read)")
