import itertools
import sys
import threading
import types
from contextlib import contextmanager

import cv2
import numpy as np
import pytest

from fanlight.capture.choose import open_source
from fanlight.capture.newest import Newest
from fanlight.capture.source import Frame, Source
from fanlight.core.errors import SourceError
from rtsp_camera import rtsp_camera

BLUE = np.full((96, 128, 3), (200, 40, 10), np.uint8)


def frames_until_failure(name, cause):
    images = []
    with open_source(name, 30) as source, pytest.raises(SourceError, match=cause):
        images.extend(frame.load() for frame in source.frames())
    return images


def test_a_slow_reader_gets_the_newest_frame():
    class Burst(Source):
        taken, sent = threading.Event(), threading.Event()

        def frames(self):
            yield Frame.of(0, 0, BLUE)
            self.taken.wait()
            yield from (Frame.of(index, index, BLUE) for index in range(1, 50))
            self.sent.set()

    with Newest(Burst()) as source:
        frames = source.frames()
        assert next(frames).index == 0
        Burst.taken.set()
        Burst.sent.wait()
        assert [frame.index for frame in frames] == [49]


def test_an_rtsp_camera_gives_frames_and_its_end_is_an_error():
    with rtsp_camera([BLUE] * 60) as port:
        images = frames_until_failure(f"rtsp://127.0.0.1:{port}/door", "Cannot go on reading the stream")
    assert images[-1].mean((0, 1)) == pytest.approx((200, 40, 10), abs=4)


def test_a_refused_rtsp_password_is_not_repeated():
    with rtsp_camera([], "401 Unauthorized") as port, pytest.raises(SourceError, match="401") as raised:
        open_source(f"rtsp://porter:hunter@2@127.0.0.1:{port}/door?token=secret", 30)
    assert f"rtsp://127.0.0.1:{port}/door:" in str(raised.value)
    assert "hunter" not in str(raised.value)
    assert "secret" not in str(raised.value)


def test_a_webcam_gives_frames_until_it_is_unplugged(monkeypatch):
    reads = itertools.chain([(True, BLUE)] * 3, itertools.repeat((False, None)))
    camera = types.SimpleNamespace(
        isOpened=lambda: True, set=lambda *_: True, read=lambda: next(reads), release=lambda: 0
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: camera)
    assert frames_until_failure("0", "webcam 0 gives no frames")[-1] is BLUE


class FakePicamera2:
    """Gives three frames and then stalls, in picamera2's byte order and with its errors."""

    calls = []

    def create_video_configuration(self, main):
        return main

    def configure(self, main):
        self.picture = BLUE if main["format"] == "RGB888" else BLUE[..., ::-1]

    def start(self):
        self.left = 3

    @contextmanager
    def captured_request(self, wait):
        if not self.left:
            raise TimeoutError
        self.left -= 1
        yield types.SimpleNamespace(make_array=lambda _: self.picture.copy())

    def cancel_all_and_flush(self):
        self.calls.append("flush")

    def close(self):
        self.calls.append("close")


def test_the_pi_camera_gives_bgr_and_is_flushed_after_a_stall(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=FakePicamera2))
    assert (frames_until_failure("picamera", "stalled")[-1] == BLUE).all()
    assert FakePicamera2.calls == ["flush", "close"]


@pytest.mark.parametrize(("error", "cause"), [(IndexError, "ribbon cable"), (RuntimeError, "another program")])
def test_a_missing_or_busy_pi_camera_is_explained(monkeypatch, error, cause):
    def refuse():
        raise error

    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=refuse))
    with pytest.raises(SourceError, match=cause):
        open_source("picamera", 30)
