"""Keeps a slow reader level with a live source, by dropping the frames that it has no time for."""

import threading
from collections.abc import Iterator

from fanlight.capture.source import STALL_SECONDS, Frame, Source
from fanlight.core.errors import SourceError


class Newest(Source):
    live = True

    def __init__(self, source: Source) -> None:
        self._source = source
        self._news = threading.Condition()
        self._frame: Frame | None = None
        self._failure: Exception | None = None
        self._ended = self._closing = False
        self._reader = threading.Thread(target=self._read, name="capture", daemon=True)
        self._reader.start()

    def _read(self) -> None:
        try:
            # The source is closed on this thread, because closing a decoder in the middle of a read can crash.
            with self._source:
                for frame in self._source.frames():
                    if self._closing:
                        break
                    with self._news:
                        self._frame = frame
                        self._news.notify()
        except Exception as failure:
            self._failure = failure
        with self._news:
            self._ended = True
            self._news.notify()

    def frames(self) -> Iterator[Frame]:
        while True:
            with self._news:
                # Longer than the source's own limit, so that its more exact message comes first.
                if not self._news.wait_for(lambda: self._frame or self._ended, STALL_SECONDS + 5):
                    raise SourceError("The camera has stalled: it gives no frames")
                frame, self._frame = self._frame, None
            if frame is None:
                break
            yield frame
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._closing = True
        self._reader.join(2)
