"""Runs the doorway on a source, and shows other threads what it sees."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fanlight.agent.chores import Chores
from fanlight.agent.doorway import Doorway
from fanlight.capture.source import Source
from fanlight.core.settings import Settings
from fanlight.core.values import Box, Passage
from fanlight.gallery.gallery import Gallery
from fanlight.store import hits
from fanlight.store.database import Store


@dataclass(frozen=True)
class View:
    """The latest frame that was looked at."""

    image: np.ndarray
    faces: list[tuple[Box, str | None]]  # with the person's id, once they are known
    at: float  # by time.monotonic


class Agent:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        with Store(folder) as store:
            hits.expire(store, time.time(), settings.keep_hits_days)
            self.gallery = Gallery(store, settings)
        self.view: View | None = None
        self.stop = threading.Event()

    def run(self, source: Source, report: Callable[[Passage], None]) -> None:
        """Until the source ends or `stop` is set. Each passage is reported, from another thread, once it is stored."""
        doorway, now = Doorway(self.gallery, self.settings), 0.0

        def record(passages: list[Passage]) -> None:
            for passage in passages:
                chores.record(replace(passage, time=time.time() - (now - passage.time)))

        with Chores(self.folder, self.gallery, report, self.stop) as chores:
            try:
                for frame in source.looks(self.settings.looks_per_second):
                    if self.stop.is_set():
                        break
                    image, now = frame.load(), frame.time
                    record(doorway.look(image, frame.index, now))
                    self.view = View(image, doorway.faces_in(frame.index), time.monotonic())
            finally:
                record(doorway.finish())
