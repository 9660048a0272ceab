"""Which frames are worth looking at."""

import math
from dataclasses import replace

import cv2
import numpy as np

from fanlight.capture.source import Frame
from fanlight.core import models
from fanlight.core.settings import Polygon, Settings
from fanlight.harvest.finder import FaceFinder
from fanlight.harvest.harvester import Harvester
from fanlight.harvest.motion import NOISE_LEVELS

MIN_LOOKS = 4  # a second; with fewer, tracks break
IDLE_SECONDS = 1.0  # a still scene is looked at this often, so that its background follows the light
MIN_MOVED = 3  # cells of 4 x 4 small pixels


class Pace:
    """Saves the pipeline work: it skips frames while the machine is hot, and while the scene is still."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self.is_hot = settings, False
        self._paced_at = self._looked_at = -math.inf
        self._scene: np.ndarray | None = None

    @property
    def rate(self) -> float:
        """The looks a second that are wanted now."""
        wanted = self._settings.looks_per_second
        return max(wanted / 2, MIN_LOOKS) if self.is_hot else wanted

    def is_too_soon(self, time: float) -> bool:
        """Whether a hot machine should skip the frame of this time."""
        if self.is_hot and time - self._paced_at < 0.8 / self.rate:
            return True
        self._paced_at = time
        return False

    def is_worth_a_look(self, frame: Frame, is_busy: bool) -> bool:
        """Whether to look at a frame: not if nobody is about and the camera's small picture has not changed.

        Its large picture is then never copied.
        """
        if frame.small is None:
            return not frame.is_repeat
        cells, scene = cv2.resize(frame.small, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), self._scene
        if (
            not is_busy
            and scene is not None
            and scene.shape == cells.shape
            and frame.time - self._looked_at < IDLE_SECONDS
        ):
            threshold = scene * np.float32(self._settings.change_threshold / 2) + NOISE_LEVELS
            if np.count_nonzero(cv2.absdiff(cells, scene) > threshold) < MIN_MOVED:
                return False
        self._scene, self._looked_at = cells, frame.time
        return True

    def differs(self, zone: Polygon | None, first: Frame, second: Frame) -> bool:
        """Whether somebody may have come, gone or moved from one frame to the other. For any thread."""
        scene, image = first.load(), second.load()
        harvester = Harvester(FaceFinder(models.network), replace(self._settings, zone=zone), scene, 0)
        return image.shape != scene.shape or harvester.may_differ_by_a_person(scene, image)
