import itertools
import signal
import threading
import time
import types

import cv2
import numpy as np
import pytest

from fanlight.capture import newest, reopening, stream
from fanlight.capture.choose import open_source
from fanlight.capture.newest import Newest
from fanlight.capture.reopening import Reopening
from fanlight.capture.source import Frame, Source
from fanlight.core.errors import SourceError
from fanlight.core.settings import Settings
from rtsp_camera import rtsp_camera
from support import eventually, write_video

BLUE = np.full((96, 128, 3), (200, 40, 10), np.uint8)
RED = BLUE[..., ::-1].copy()


class Hanging(Source):
    def __init__(self):
        self.freed = threading.Event()

    def frames(self):
        yield Frame.of(0, 0, BLUE)
        self.freed.wait()


def until_red(source):
    seen = []
    for frame in source.frames():
        seen.append(frame)
        if frame.load()[..., 2].mean() > 150:
            break
    return seen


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


def test_frames_that_a_resting_stream_held_back_are_not_dropped():
    class Waking(Source):
        def frames(self):
            return (Frame(index, index, lambda: BLUE, is_backlog=True) for index in range(50))

    with Newest(Waking()) as source:
        assert [frame.index for frame in source.frames()] == list(range(50))


@pytest.mark.parametrize("silence", [0, 600], ids=["hangs up", "stalls"])
def test_an_rtsp_camera_is_reconnected_and_its_clock_runs_on(monkeypatch, silence):
    monkeypatch.setattr(stream, "STALL_SECONDS", 2)
    with (
        rtsp_camera([BLUE] * 50, [RED] * 600, silence=silence) as port,
        open_source(f"rtsp://127.0.0.1:{port}/door", Settings()) as source,
    ):
        seen = until_red(source)
        assert source.last_error is None
    assert seen[0].load().mean((0, 1)) == pytest.approx((200, 40, 10), abs=4)
    assert all(a.index < b.index and a.time < b.time for a, b in itertools.pairwise(seen))


def test_an_unplugged_webcam_is_reported_until_it_is_back(monkeypatch):
    socket = types.SimpleNamespace(picture=BLUE)

    def read():
        time.sleep(0.01)
        return socket.picture is not None, socket.picture

    camera = types.SimpleNamespace(
        isOpened=lambda: socket.picture is not None, set=lambda *_: True, read=read, release=lambda: 0
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: camera)
    with open_source("0", Settings()) as source:
        assert next(source.frames()).load() is BLUE
        socket.picture = None
        eventually(lambda: "webcam 0 is not connected" in (source.last_error or ""))
        socket.picture = RED
        assert until_red(source)[-1].load() is RED
        assert source.last_error is None


def test_pauses_double_up_to_a_limit_while_a_camera_keeps_failing(monkeypatch):
    class Flickering(Source):
        def frames(self):
            yield Frame.of(0, 0, BLUE)
            raise SourceError("gone")

    pauses = []
    monkeypatch.setattr(Reopening, "_wait", lambda _, seconds: pauses.append(seconds) or time.sleep(0.001))
    with Reopening(Flickering):
        eventually(lambda: len(pauses) > 8)
    assert pauses[:8] == [0.5, 1, 2, 4, 8, 16, 30, 30]


@pytest.mark.parametrize("is_pausing", [False, True])
def test_a_signal_ends_the_frames_of_a_camera_that_gives_none(monkeypatch, is_pausing):
    monkeypatch.setattr(reopening, "FIRST_PAUSE_SECONDS", 600)
    camera = Hanging()
    if is_pausing:
        camera.freed.set()
    with Reopening(lambda: camera) as source:
        frames = source.frames()
        next(frames)
        before = signal.signal(signal.SIGALRM, lambda *_: source.interrupt())
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        assert list(frames) == []
        signal.signal(signal.SIGALRM, before)
        camera.freed.set()


def test_a_hung_driver_is_reported_and_then_ends_the_run(monkeypatch):
    monkeypatch.setattr(newest, "STALL_SECONDS", 0)
    monkeypatch.setattr(newest, "HUNG_SECONDS", 2)
    camera = Hanging()
    with Reopening(lambda: camera) as source:
        with pytest.raises(SourceError, match="driver has hung"):
            list(source.frames())
        assert "stalled" in source.last_error
        camera.freed.set()


def test_an_interrupted_video_just_ends(clip):
    with open_source(str(clip), Settings()) as source:
        frames = source.frames()
        next(frames)
        source.interrupt()
        assert list(frames) == []


def test_a_looped_video_keeps_to_the_clock_and_goes_on_past_its_end(tmp_path):
    video, start = write_video(tmp_path / "door.mp4", [BLUE] * 5 + [RED] * 5), time.monotonic()
    with open_source(str(video), Settings(), loop=True) as source:
        seen = list(itertools.takewhile(lambda frame: frame.index < 25, source.frames()))
        assert source.live
        assert time.monotonic() - start >= 25 / 20 - 0.1  # a busy machine can only make it later
    assert all(a.index < b.index and a.time < b.time for a, b in itertools.pairwise(seen))
    assert all((frame.load()[..., 2].mean() > 150) == (frame.index % 10 >= 5) for frame in seen)
