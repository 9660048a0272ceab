"""Network cameras on loopback: an RTSP server that plays pictures as H.264 over TCP, and one that sends MJPEG."""

import base64
import io
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial

import av
import cv2

RATE = 20
DESCRIPTION = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=door\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
CHALLENGE = '401 Unauthorized\r\nWWW-Authenticate: Basic realm="door"\r\n'
MULTIPART = "multipart/x-mixed-replace; boundary=frame"
PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: LENGTH\r\n\r\nJPEG\r\n"
REPLIES = {
    "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(DESCRIPTION)}\r\n\r\n{DESCRIPTION}",
    "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
}


class Interleaver:
    """Takes each RTP packet that FFmpeg writes, and frames it for the RTSP connection."""

    def __init__(self, connection):
        self.connection = connection

    def write(self, packet):
        is_report = 200 <= packet[1] <= 204
        self.connection.sendall(b"$" + struct.pack(">BH", is_report, len(packet)) + packet)
        return len(packet)


def replay(connection, recording):
    """Sends a recording in MPEG-TS as it is, in real time."""
    with (
        av.open(io.BytesIO(recording)) as source,
        av.open(Interleaver(connection), "w", "rtp", options={"packetsize": "1400"}) as container,
    ):
        stream, start = container.add_stream_from_template(source.streams.video[0]), time.monotonic()
        for packet in source.demux(video=0):
            if packet.pts is not None:
                time.sleep(max(start + float(packet.pts * packet.time_base) - time.monotonic(), 0))
                packet.stream = stream
                container.mux(packet)


def play(connection, pictures):
    with av.open(Interleaver(connection), "w", "rtp", options={"packetsize": "1400"}) as container:
        stream = container.add_stream(
            "libx264", RATE, options={"tune": "zerolatency", "preset": "ultrafast", "g": "10"}
        )
        for picture in pictures:
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
                stream.codec_context.options["x264-params"] = "repeat-headers=1"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
            time.sleep(1 / RATE)


def is_signed_in(request, sign_in):
    return not sign_in or f"Authorization: Basic {base64.b64encode(sign_in.encode()).decode()}\r\n" in request


def answer_rtsp(connection, films, status, silence, sign_in):
    while films and (request := connection.recv(4096).decode()):
        method, sequence = request.split()[0], request.split("CSeq: ")[1].split()[0]
        if not is_signed_in(request, sign_in):
            connection.sendall(f"RTSP/1.0 {CHALLENGE}CSeq: {sequence}\r\n\r\n".encode())
            continue
        rest = REPLIES.get(method, "\r\n") if status == "200 OK" else "\r\n"
        connection.sendall(f"RTSP/1.0 {status}\r\nCSeq: {sequence}\r\n{rest}".encode())
        if method == "PLAY":
            (replay if isinstance(films[0], bytes) else play)(connection, films.pop(0))
            time.sleep(silence)
            return


def answer_mjpeg(connection, films, rate, part, kind, sign_in):
    if not films or not (request := connection.recv(4096).decode()):
        return
    if not is_signed_in(request, sign_in):
        connection.sendall(f"HTTP/1.0 {CHALLENGE}Connection: close\r\n\r\n".encode())
        return
    connection.sendall(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n".encode())
    for picture in films.pop(0):
        jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
        connection.sendall(part.replace(b"LENGTH", b"%d" % len(jpeg)).replace(b"JPEG", jpeg))
        time.sleep(1 / rate)


@contextmanager
def serving(answer, tls=None):
    """Yields the port of a server that gives each connection to `answer`, on a thread of its own."""

    def talk(plain):
        with (
            suppress(OSError, av.FFmpegError),
            tls.wrap_socket(plain, server_side=True) if tls else plain as connection,
        ):
            answer(connection)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=talk, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


def rtsp_camera(*films, status="200 OK", silence=0, sign_in=None, tls=None):
    """Yields its port. Each viewer gets the next film or recording, `silence` seconds of nothing, and no more."""
    return serving(partial(answer_rtsp, films=list(films), status=status, silence=silence, sign_in=sign_in), tls)


def mjpeg_camera(*films, rate=RATE, part=PART, kind=MULTIPART, sign_in=None, tls=None):
    """Likewise, over HTTP. Each picture is sent as `part`, in place of the word JPEG."""
    return serving(partial(answer_mjpeg, films=list(films), rate=rate, part=part, kind=kind, sign_in=sign_in), tls)
