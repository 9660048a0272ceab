"""A network camera on loopback: an RTSP server that plays pictures as H.264, over TCP, to one client at a time."""

import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import av

RATE = 20
DESCRIPTION = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=door\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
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


def play(connection, pictures):
    with av.open(Interleaver(connection), "w", "rtp", options={"packetsize": "1400"}) as container:
        stream = container.add_stream(
            "libx264", RATE, options={"tune": "zerolatency", "preset": "ultrafast", "g": "10"}
        )
        for picture in pictures:
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
                stream.codec_context.options["x264-params"] = "repeat-headers=1"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
            time.sleep(1 / RATE)


def answer(connection, pictures, status, silence):
    with suppress(OSError, av.FFmpegError), connection:
        while request := connection.recv(4096).decode():
            method, sequence = request.split()[0], request.split("CSeq: ")[1].split()[0]
            rest = REPLIES.get(method, "\r\n") if status == "200 OK" else "\r\n"
            connection.sendall(f"RTSP/1.0 {status}\r\nCSeq: {sequence}\r\n{rest}".encode())
            if method == "PLAY":
                play(connection, pictures)
                time.sleep(silence)
                return


def serve(listener, films, status, silence):
    with suppress(OSError):
        for pictures in films:
            threading.Thread(target=answer, args=(listener.accept()[0], pictures, status, silence), daemon=True).start()


@contextmanager
def rtsp_camera(*films, status="200 OK", silence=0):
    """Yields its port. Each connection gets the next film, then `silence` seconds of nothing, and is closed."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener, films, status, silence), daemon=True).start()
        yield listener.getsockname()[1]
