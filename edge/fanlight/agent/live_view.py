"""What the pipeline shows to viewers. While there are none, it does nothing for them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from fanlight.agent.doorway import Doorway
from fanlight.core.values import InView
from fanlight.harvest.harvester import HarvestOverlay

APART_SECONDS = 0.15  # between views, unless a name has changed


@dataclass(frozen=True, eq=False)
class LiveFrame:
    """One picture for viewers, with the faces that were found in it."""

    image: np.ndarray
    faces: list[InView]
    overlay: HarvestOverlay | None  # while someone is setting up
    at: float  # by time.monotonic


class LiveView:
    """Hands the pipeline's latest picture to the threads that serve viewers."""

    def __init__(self) -> None:
        self.image: np.ndarray | None = None  # the latest frame that was looked at
        self.view: LiveFrame | None = None
        self._viewers: list[bool] = []  # whether each wants the overlay
        self._news = threading.Condition()

    @property
    def is_watched(self) -> bool:
        return bool(self._viewers)

    @property
    def wants_overlay(self) -> bool:
        """Whether somebody has the Set-up page open."""
        return any(self._viewers)

    @contextmanager
    def watching(self, with_overlay: bool = False) -> Iterator[None]:
        """Count as a viewer meanwhile."""
        self._viewers.append(with_overlay)
        try:
            yield
        finally:
            self._viewers.remove(with_overlay)

    def show(self, image: np.ndarray, doorway: Doorway, frame: int) -> None:
        """Offer the frame that the doorway has just looked at."""
        self.image, last, now = image, self.view, time.monotonic()
        if not self._viewers:
            self.view = None
            return
        faces = doorway.faces_in(frame)
        if (
            last
            and now - last.at < APART_SECONDS
            and {face.person for face in faces} <= {None, *(face.person for face in last.faces)}
        ):
            return
        view = LiveFrame(image, faces, doorway.watcher.overlay(image) if self.wants_overlay else None, now)
        with self._news:
            self.view = view
            self._news.notify_all()

    def next_view(self, after: LiveFrame | None, seconds: float) -> LiveFrame | None:
        """A view other than `after`, or None if none comes in this time."""
        with self._news:
            return self.view if self._news.wait_for(lambda: self.view not in (None, after), seconds) else None
