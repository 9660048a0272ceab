"""Keeps a slow reader level with a live source, by dropping the frames that it has no time for."""

import threading
import time
from collections.abc import Iterable, Iterator

from fanlight.capture.source import STALL_SECONDS, Differs, Frame, Source
from fanlight.core.errors import SourceError

POLL_SECONDS = 0.1  # an interruption wakes nobody, so waits are this short
HUNG_SECONDS = 90  # longer than every time-out of a source together


class Newest(Source):
    """Reads a live source on a thread of its own, and hands on only the latest frame."""

    live = True

    def __init__(self, source: Source) -> None:
        self._source = source
        self._news = threading.Condition()
        self._frame: Frame | None = None
        self._failure: Exception | None = None
        self._ended = False
        self._heard_at = time.monotonic()
        self._reader = threading.Thread(target=self._run, name="capture", daemon=True)
        self._reader.start()

    def _run(self) -> None:
        try:
            self._read()
        except Exception as failure:
            self._failure = failure
        with self._news:
            self._ended = True
            self._news.notify()

    def _read(self) -> None:
        # The source is closed on this thread, because closing a decoder in the middle of a read can crash.
        with self._source:
            self._offer(self._source.frames())

    def _offer(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            if self.interrupted:
                return
            with self._news:
                while frame.is_backlog and self._frame and not self.interrupted:
                    self._news.wait(POLL_SECONDS)
                self._frame, self._heard_at, self.last_error = frame, time.monotonic(), None
                self._news.notify()

    def frames(self) -> Iterator[Frame]:
        while not self.interrupted:
            with self._news:
                if not self._news.wait_for(lambda: self._frame or self._ended, POLL_SECONDS):
                    self._judge_silence()
                    continue
                frame, self._frame = self._frame, None
                self._news.notify()
            if frame:
                yield frame
            elif self._failure:
                raise self._failure
            else:
                return

    def _judge_silence(self) -> None:
        silence = time.monotonic() - self._heard_at
        if silence > HUNG_SECONDS:
            # A thread that hangs in a driver keeps the device, and only the end of the process frees it.
            raise SourceError("The camera's driver has hung, so the camera cannot be reopened: start Fanlight again")
        if silence > STALL_SECONDS and not self.last_error:
            self.last_error = "The camera has stalled: it gives no frames"

    def meter(self, brightness: float) -> None:
        self._source.meter(brightness)

    def rest(self, differs: Differs | None) -> None:
        self._source.rest(differs)

    def close(self) -> None:
        self.interrupt()
        self._reader.join(2)
