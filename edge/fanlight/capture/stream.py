"""Network cameras: RTSP, and MJPEG over HTTP, each with or without TLS."""

import socket
import ssl
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import monotonic

import av

from fanlight.capture.address import USE_SETTINGS, Address
from fanlight.capture.decoders import SkippingDecoder
from fanlight.capture.source import STALL_SECONDS, Differs, Frame
from fanlight.capture.video import Decoded
from fanlight.core.errors import SourceError
from fanlight.core.settings import CameraSettings
from fanlight.core.trust import client_context, distrust

SETTING = "camera.certificate"
NOT_MJPEG = "it is not MJPEG; give the address of the camera's stream, not that of its page, a snapshot or a file"


class Stream(Decoded):
    """One connection to a network camera. Its frames end only in an error, so that it is then opened again."""

    live = True

    def __init__(self, address: str, settings: CameraSettings) -> None:
        self._address = where = Address.parse(address, settings)
        self._is_mjpeg = where.scheme.startswith("http")
        # MJPEG has no timing to find out, and a slow camera would be timed out while FFmpeg tried.
        options = {"probesize": "32", "fpsprobesize": "0"} if self._is_mjpeg else {"rtsp_transport": "tcp"}
        if where.scheme.endswith("s"):
            options |= _tls_options(where, settings.certificate)
        # This demuxer just looks for JPEGs. The one for multipart replies refuses what many cameras put round them.
        super().__init__(where.name, where.url, settings, options, "mjpeg" if self._is_mjpeg else None, STALL_SECONDS)
        if self._is_mjpeg and ((self._container.size or 0) > 0 or not all(self._first_size)):  # a stream has no length
            self.close()
            raise SourceError(f"Cannot open {self._name}: {NOT_MJPEG}")
        if self._video.codec_context.name == "h264" and not settings.decode_every_frame:
            self._decoder = SkippingDecoder(self._video.codec_context)

    def rest(self, differs: Differs | None) -> None:
        if isinstance(self._decoder, SkippingDecoder):
            self._decoder.differs = differs and (lambda first, second: differs(*map(self._frame, (first, second))))

    def _why_not_open(self, error: av.FFmpegError) -> str:
        cause = super()._why_not_open(error)
        if isinstance(error, av.HTTPUnauthorizedError):
            return f"{cause}; {USE_SETTINGS}"
        return cause + self._address.hint

    def frames(self) -> Iterator[Frame]:
        for frame in self._frames():
            # FFmpeg stamps MJPEG at 25 frames a second, whatever the camera's rate is.
            yield replace(frame, time=monotonic()) if self._is_mjpeg else frame
        raise SourceError(f"Cannot go on reading {self._name}: it has ended")


def _tls_options(address: Address, ca_file: str | None) -> dict[str, str]:
    """Have FFmpeg verify the camera, which PyAV 19 does by default and 18 does not.

    FFmpeg reports a refusal only as an I/O error, so Python shakes hands first, to learn the cause.
    """
    from fanlight.core.certificates import name_if_pinned

    context = client_context(ca_file, SETTING)
    try:
        shown = ssl.get_server_certificate((address.host, address.port), timeout=STALL_SECONDS)
        # A camera's own certificate seldom names the address that it was later given.
        name = (ca_file and name_if_pinned(shown, Path(ca_file))) or address.host
        with socket.create_connection((address.host, address.port), STALL_SECONDS) as connection:
            context.wrap_socket(connection, server_hostname=name).close()
    except OSError as error:
        cause = distrust(error, SETTING) or f"no TLS connection ({error.strerror or error}){address.hint}"
        raise SourceError(f"Cannot open {address.name}: {cause}") from None
    # The GnuTLS that comes with PyAV does not know where this system keeps its authorities.
    return {"tls_verify": "1", "ca_file": ca_file or ssl.get_default_verify_paths().cafile or "", "verifyhost": name}
