"""The agent's work with the database, on threads of its own so that a slow card never holds up the camera."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from fanlight.core.values import Passage
from fanlight.gallery.gallery import Gallery
from fanlight.store import hits
from fanlight.store.database import Store

REFRESH_SECONDS = 0.5
EXPIRE_SECONDS = 600
MOST_WAITING = 500  # passages; beyond this the door waits for the disk


class Chores:
    """Records passages, drops old hits and keeps the gallery fresh. A failure sets `stop` and is raised on leaving."""

    def __init__(
        self, folder: Path, gallery: Gallery, report: Callable[[Passage], None], stop: threading.Event
    ) -> None:
        self._folder, self._gallery, self._report, self._stop = folder, gallery, report, stop
        self._waiting = queue.Queue[Passage | None](MOST_WAITING)
        self._done = threading.Event()
        self._failures: list[Exception] = []
        self._threads = [threading.Thread(target=self._guarded, args=[job]) for job in (self._record, self._refresh)]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.record(None)
        for thread in self._threads:
            thread.join()
        if self._failures:
            raise self._failures[0]

    def record(self, passage: Passage | None) -> None:
        while self._threads[0].is_alive():
            with suppress(queue.Full):
                self._waiting.put(passage, timeout=1)
                return

    def _guarded(self, job: Callable[[Store], None]) -> None:
        try:
            with Store(self._folder) as store:
                job(store)
        except Exception as failure:
            self._failures.append(failure)
            self._stop.set()

    def _record(self, store: Store) -> None:
        for passage in iter(self._waiting.get, None):
            self._report(passage if hits.record(store, passage) else passage.anonymous())

    def _refresh(self, store: Store) -> None:
        expired_at = time.monotonic()
        while not self._done.wait(REFRESH_SECONDS):
            self._gallery.refresh(store)
            if time.monotonic() - expired_at > EXPIRE_SECONDS:
                hits.expire(store, time.time())
                expired_at = time.monotonic()
