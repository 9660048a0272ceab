"""Video files and network streams, through PyAV: it reports damage as errors, where OpenCV hides it or aborts."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from fanlight.capture.source import STALL_SECONDS, Frame, Source
from fanlight.core.errors import SourceError, reason

USUAL_RATE = 25
MAX_GAP_SECONDS = 60  # a longer jump in the timestamps is a splice, not time passing
KEY_FRAME_SECONDS = 30  # a stream shows nothing until its next key frame, which may be this far off
# PyAV 18, the last for Python 3.11, must be told to put up with tags that are not UTF-8. 19 has no such option.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class _Decoded(Source):
    def __init__(self, name: str, address: str, options: dict[str, str], timeout: float | None = None) -> None:
        self._name, self._faults = name, 0
        try:
            self._container = av.open(address, options=options, timeout=timeout, **ANY_TAGS)
        except av.FFmpegError as error:
            raise SourceError(f"Cannot open {name}: {_cause(error)}") from None  # the error holds the password
        videos = self._container.streams.video
        if not videos or not videos[0].codec_context or self._container.format.name == "tty":  # tty plays text
            self.close()
            raise SourceError(f"Cannot open {name}: it holds no video")
        self._video = videos[0]
        self._video.codec_context.thread_count = 1
        self._interval = 1 / float(self._video.guessed_rate or USUAL_RATE)
        self._reformatter = VideoReformatter()
        self._read_until = 0.0

    def close(self) -> None:
        self._container.close()

    def _frames(self) -> Iterator[Frame]:
        time, stamp = -self._interval, None
        for index, picture in enumerate(self._pictures()):
            gap = 0 if stamp is None or picture.time is None else picture.time - stamp
            time, stamp = time + (gap if 0 < gap < MAX_GAP_SECONDS else self._interval), picture.time
            yield Frame(index, time, partial(self._upright, picture))

    def _pictures(self) -> Iterator[av.VideoFrame]:
        """Every picture that can be decoded. Those that cannot are counted and passed over."""
        shown_at = monotonic()
        try:
            for packet in self._container.demux():
                if self.live and monotonic() - shown_at > KEY_FRAME_SECONDS:
                    raise SourceError(f"Cannot go on reading {self._name}: it sends data, but no pictures")
                if (stamp := packet.pts or packet.dts) and packet.time_base:
                    self._read_until = max(self._read_until, (stamp + (packet.duration or 0)) * float(packet.time_base))
                if packet.stream is self._video:
                    self._faults += packet.is_corrupt
                    try:
                        for picture in self._video.decode(packet):
                            yield picture
                            shown_at = monotonic()
                    except av.FFmpegError:
                        self._faults += 1
        except av.FFmpegError as error:
            raise SourceError(f"Cannot go on reading {self._name}: {_cause(error)}") from None

    def _upright(self, picture: av.VideoFrame) -> np.ndarray:
        image = self._reformatter.reformat(picture, format="bgr24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)))


def _cause(error: av.FFmpegError) -> str:
    if isinstance(error, av.InvalidDataError | av.EOFError):
        return "it is damaged, or not a video"
    if isinstance(error, av.ExitError):
        return f"no answer in {STALL_SECONDS} seconds"
    return reason(error)


class VideoFile(_Decoded):
    live = False

    def __init__(self, path: Path) -> None:
        if path.is_file() and not path.stat().st_size:
            raise SourceError(f"Cannot open the video {path}: the file is empty")
        super().__init__(f"the video {path}", f"file:{path}", {})

    def frames(self) -> Iterator[Frame]:
        count = 0
        for frame in self._frames():
            if self.interrupted:
                return
            count += 1
            yield frame
        promised = ((self._container.duration or 0) + min(self._container.start_time or 0, 0)) / av.time_base
        if self._faults or not count or 0 < self._read_until < promised - 1:
            raise SourceError(f"Cannot read all of {self._name}: it is damaged or cut short ({count} frames were read)")


class Stream(_Decoded):
    live = True

    def __init__(self, address: str) -> None:
        # Only the host belongs in a message: some cameras take their password in the path or the query.
        name = re.sub(r"(?<=://)(?:.*@)?([\w.:\[\]-]*).*", r"\1", address, count=1)
        super().__init__(f"the stream {name}", address, {"rtsp_transport": "tcp"}, STALL_SECONDS)

    def frames(self) -> Iterator[Frame]:
        yield from self._frames()
        raise SourceError(f"Cannot go on reading {self._name}: it has ended")
