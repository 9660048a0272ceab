"""Turns a video's packets into pictures: all of them, or as few as show that nothing has happened."""

import re
import statistics
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import SupportsFloat, cast

import av

MAX_SKIP_SECONDS = 1.4  # less than anybody takes to cross a doorway's picture
SURGE, SURGE_PACKETS = 2, 5  # a run of packets that is this many times the usual size may hold movement
# H.264's start code, with the header of a sequence parameter set and then of an IDR slice.
RESTART = re.compile(rb"\x00\x00\x01[\x27\x47\x67].*?\x00\x00\x01[\x25\x45\x65]", re.DOTALL)


@dataclass(frozen=True)
class Picture:
    """A decoded picture, with what its `Frame` must know."""

    pixels: av.VideoFrame
    stamp: float | None  # the video's own, in seconds
    pixel_aspect: SupportsFloat | None  # by the codec
    is_repeat: bool = False
    is_backlog: bool = False


class Decoder:
    """Decodes every packet. One that cannot be decoded is counted in `faults` and passed over."""

    def __init__(self, codec: av.VideoCodecContext) -> None:
        codec.thread_count = 1
        self._codec, self.faults = codec, 0

    def feed(self, packet: av.Packet) -> Iterator[Picture]:
        yield from self._decode(self._codec, packet)

    def flush(self) -> Iterator[Picture]:
        """The pictures that were held back."""
        return iter(())

    def _decode(self, codec: av.VideoCodecContext, packet: av.Packet) -> list[Picture]:
        self.faults += packet.is_corrupt
        try:
            return [Picture(pixels, pixels.time, codec.sample_aspect_ratio) for pixels in codec.decode(packet)]
        except av.FFmpegError:
            self.faults += 1
            return []


@dataclass
class _Held:
    """A packet that waits, with its picture once that is known."""

    packet: av.Packet
    stamp: float
    picture: Picture | None = None


class SkippingDecoder(Decoder):
    """Saves most of the work of decoding an H.264 stream while its scene is empty.

    Packets then wait for MAX_SKIP_SECONDS. If a key frame comes meanwhile and shows no change, those before it are
    never decoded: the last picture is repeated in their place. Any others are decoded late, so nothing else is lost.
    """

    def __init__(self, codec: av.VideoCodecContext) -> None:
        super().__init__(codec)
        self.differs: Callable[[Picture, Picture], bool] | None = None  # set only while the scene is empty
        # A key frame goes to a second decoder, since the first may yet be needed for the packets before it.
        self._spare = cast(av.VideoCodecContext, av.CodecContext.create("h264", "r"))
        self._spare.thread_count = 1
        self._held, self._sizes = deque[_Held](), deque[int](maxlen=100)
        self._newest: Picture | None = None  # that was really decoded

    def feed(self, packet: av.Packet) -> Iterator[Picture]:
        self._sizes.append(packet.size)
        differs = self.differs
        if not differs or packet.pts is None or not packet.time_base or self._codec.has_b_frames:
            yield from self.flush()
            yield from self._next_pictures(packet)
            return
        held = _Held(packet, float(packet.pts * packet.time_base))
        if packet.is_keyframe and RESTART.search(bytes(packet)) and (key := self._decode(self._spare, packet)):
            if self._newest and not self._has_surge() and not differs(self._newest, key[0]):
                for each in self._held:
                    each.picture = each.picture or replace(self._newest, stamp=each.stamp, is_repeat=True)
            else:
                yield from self.flush()
            self._codec, self._spare = self._spare, self._codec
            self._newest = held.picture = key[0]
        self._held.append(held)
        while not 0 <= held.stamp - self._held[0].stamp <= MAX_SKIP_SECONDS:
            yield from self._release()

    def flush(self) -> Iterator[Picture]:
        while self._held:
            yield from (replace(picture, is_backlog=True) for picture in self._release())

    def _has_surge(self) -> bool:
        """Whether the packets suddenly grew.

        At a variable bit rate, this tells of somebody who came and went between two decoded pictures.
        """
        sizes = [each.packet.size for each in self._held if not each.picture]
        limit = SURGE * SURGE_PACKETS * statistics.median(self._sizes)
        return any(sum(sizes[first : first + SURGE_PACKETS]) > limit for first in range(len(sizes)))

    def _release(self) -> list[Picture]:
        oldest = self._held.popleft()
        return [oldest.picture] if oldest.picture else self._next_pictures(oldest.packet)

    def _next_pictures(self, packet: av.Packet) -> list[Picture]:
        if pictures := self._decode(self._codec, packet):
            self._newest = pictures[-1]
        return pictures
