"""Stores passages on a thread of its own, so that a slow or full card never holds up the camera."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace

from fanlight.core.errors import FullError
from fanlight.core.settings import Settings
from fanlight.core.values import Passage
from fanlight.store import hits, upkeep
from fanlight.store.database import Store
from fanlight.store.workers import Worker

WITH_THUMBNAILS, MAX_WAITING = 200, 50_000  # passages that are held in memory while they cannot be stored

log = logging.getLogger("fanlight")


class Recorder:
    """Queues passages, stores them in order, and reports each once it is on the disk."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._settings, self._stop = settings, stop
        self._waiting, self._busy = deque[Passage](), threading.Lock()
        self._failure: OSError | None = None
        self.report: Callable[[Passage], None] = lambda _: None
        self.totals = Counter[str]()
        self.worker = Worker("Recording", self._store_waiting, 0.1, 5)

    def add(self, passage: Passage) -> None:
        if len(self._waiting) >= MAX_WAITING:
            log.error("A passage is lost, since none can be stored")
        else:
            self._waiting.append(passage if len(self._waiting) < WITH_THUMBNAILS else replace(passage, thumbnail=None))

    def finish(self, store: Store) -> None:
        self._store_waiting(store)
        if self._failure:
            raise self._failure

    def _store_waiting(self, store: Store) -> None:
        with self._busy:
            while self._waiting:
                kept = self._store(store, passage := self._waiting[0])
                self._waiting.popleft()
                passage = passage if kept else passage.anonymous()
                self.totals["named" if passage.person else "held" if passage.held else "stranger"] += 1
                try:
                    self.report(passage)
                except OSError as error:  # whoever was reading has gone
                    self._failure = error
                    self._stop.set()

    def _store(self, store: Store, passage: Passage) -> bool:
        try:
            return hits.record(store, passage, self._settings)
        except FullError:
            upkeep.make_room(store)
            return hits.record(store, passage, self._settings)
